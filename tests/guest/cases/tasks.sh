# Rows by process with a real PMU, on the whole machine, and the causes that --explain names.
# machines: one newer
# workloads: loop waits
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

value_of() { from_csv '$1 ~ /^'"$1"'$/ && $4 == "'"$2"'" { print $2 }'; }

test_each_process_has_its_exact_instructions() {
    for user in env as_nobody; do
        run 0 "$user" cstat -x, --per-process -e instructions:u,cycles:u sh -c 'loop; loop; exit'
        assert_lacks "$output" "# cstat"
        assert_equal "$(value_of 'loop-[0-9]+' instructions:u | wc -w)" 2
        for count in $(value_of 'loop-[0-9]+' instructions:u); do
            assert_between 2000008 "$count" $(($(nproc) == 1 ? 2000008 : 2100000))
        done
    done
}

test_root_uses_bpf_and_counts_what_a_running_thread_did_in_each_interval() {
    run 0 cstat --per-comm --waits -e instructions:u true
    assert_lacks "$output" ptrace
    run 0 cstat -x, --per-comm -e instructions:u -I 10 waits spin 40
    assert_between 3 "$(from_csv '$2 == "waits" && $5 == "instructions:u" && $3 > 100000 { n++ }
        END { print n }')" 9
}

test_all_processes_of_the_machine_have_rows() {
    start waits spin 5000
    run 0 cstat -x, -a --per-process --waits -e instructions:u,task-clock sh -c 'loop; sleep 0.03'
    assert_between 2000008 "$(value_of 'loop-[0-9]+' instructions:u)" 2200000
    assert_between 15 "$(value_of "waits-$PID" task-clock)" 500
    run 125 as_nobody cstat -a --per-process true
}

test_a_setuid_program_keeps_its_privilege() {
    cp /bin/waits suid
    chown 1 suid
    chmod 4755 suid
    run 0 as_nobody cstat --per-comm -e task-clock sh -c './suid sleep 300 & sleep 0.15
        grep Uid /proc/$!/status; wait $!'
    assert_matches "$output" 'Uid:.65534.1.1.1'
    assert_contains "$output" "did not follow suid"
}

assert_cause() {
    local cause="$1" user
    shift
    for user in env as_nobody; do
        run 0 "$user" cstat -x, --explain waits "$@"
        assert_matches "$output" "(^|,)$cause,"
    done
}

test_explain_names_the_cause() {
    assert_cause cpu spin 100
    assert_cause cpu_wait share 60
    assert_cause sleep sleep 500
    [ "$(nproc)" = 1 ] || assert_cause turns lock 80
    [ "$(nproc)" = 1 ] || assert_cause serial tail 70
}
