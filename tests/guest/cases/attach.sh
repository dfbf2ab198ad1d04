# Attaching groups of hardware events while threads are born and die.
# machines: eight newer
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs and inner shells

test_attaching_survives_churn_without_privilege() {
    run 0 as_nobody sh -ec 'work churn 2 >/dev/null 2>&1 & sleep 0.01
        for turn in $(seq 20); do cstat -x, -e "{cycles,instructions,faults}" -p $! true; done'
    assert_equal "$(from_csv '$1 ~ /^[0-9]+$/ { n++ } END { print n }')" 60
}

test_threads_born_meanwhile_are_counted_once() {
    start work births 40 cue
    sleep 0.005
    run 0 cstat -x, -e '{instructions,faults:u}' -p "$PID" sh -c ': >cue; exec sleep 9'
    assert_lacks "$output" "# cstat"
    assert_between 4000 "$(count_of faults:u)" 4200
}

test_a_setuid_exec_is_reported_without_privilege() {
    cp /bin/work suid
    chown 1 suid
    chmod 4755 suid
    run 0 as_nobody sh -c '(until test -e cue; do sleep 0.01; done; exec ./suid spin 50) &
        cstat -x, -e instructions -p $! sh -c ": >cue; exec sleep 9"'
    assert_contains "$output" "# cstat: the kernel detached the counters from"
}
