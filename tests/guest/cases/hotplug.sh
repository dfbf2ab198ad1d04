# CPUs that are offline, or go offline during a run.
# machines: eight newer
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

ONLINE=/sys/devices/system/cpu/cpu1/online
LOST="# cstat: CPU 1 went offline"

test_an_offline_cpu_has_no_row_and_cannot_be_chosen() {
    set_cpu_online 1 0
    run 0 cstat -x, -a -A -e cycles true
    assert_equal "$(from_csv 'END { print NR }')" "$(nproc)"
    assert_lacks "$output" CPU1
    run 0 cstat -x, -a --per-node -e cycles true
    assert_equal "$(from_csv '{ cpus += $2 } END { print cpus }')" "$(nproc)"
    run 125 cstat -C 0-1 true
    assert_contains "$output" "CPU 1 is offline"
}

test_a_cpu_that_goes_offline_keeps_its_counts_and_is_reported() {
    run 0 cstat -x, -A -C 0-1 -e cs,cpu-clock,faults,'{cycles,instructions}' \
        sh -c "taskset -c 1 work faults 5000; sleep 1; echo 0 >$ONLINE; sleep 5"
    assert_contains "$output" "$LOST"
    assert_between 1000 "$(from_csv '$1 == "CPU1" && $4 == "cpu-clock" { print $2 }')" 2000
    assert_between 5000 "$(from_csv '$1 == "CPU1" && $4 == "faults" { print $2 }')" 5600
    assert_between 1000000 "$(from_csv '$1 == "CPU1" && $4 == "instructions" { print $2 }')" 500000000
}

test_later_intervals_are_not_counted_even_after_its_return() {
    run 0 cstat -x, -I 1000 -A -C 1 -e cycles sh -c "sleep 1.2; echo 0 >$ONLINE; sleep 1; echo 1 >$ONLINE; sleep 1"
    assert_matches "$(from_csv '{ print $3 }')" '^[0-9]+ [0-9]+ <not counted> <not counted>$'
    assert_equal "$(echo "$output" | grep -c "$LOST")" 1
}

test_its_socket_goes_on_with_the_other_cpus() {
    run 0 cstat -x, -I 1000 --per-socket -C 0-1 -e cpu-clock sh -c "echo 0 >$ONLINE; sleep 3"
    assert_between 990 "$(from_csv 'NR == 3 { print $4 }')" 1010
    assert_contains "$output" "$LOST"
}

test_a_short_absence_is_reported_for_cgroups_and_under_control() {
    run 0 cstat -x, -a -e cycles -G / sh -c "echo 0 >$ONLINE; echo 1 >$ONLINE; sleep 1"
    assert_contains "$output" "$LOST"
    mkfifo control ack
    run 0 cstat -x, -a -e cycles --control fifo:control,ack \
        sh -c "echo 0 >$ONLINE; echo 1 >$ONLINE; sleep 1; echo disable >control; read -r line <ack"
    assert_contains "$output" "$LOST"
}

test_a_cpu_that_comes_online_is_reported() {
    set_cpu_online 1 0
    run 0 cstat -a -e cycles sh -c "echo 1 >$ONLINE"
    assert_contains "$output" "CPU 1 came online during the run and is not counted"
}

test_a_pinned_event_that_loses_one_cpu_is_reported() {
    mkfifo control ack
    start cstat -C 1 -e '{r8,r8,r8,r8,r8,r8}:D' --control fifo:control,ack 2>/dev/null
    echo ping >control
    read -r _ <ack
    run 0 cstat -x, -C 0-1 -e r8:D sleep 0.1
    assert_contains "$output" "# cstat: r8:D is pinned"
}
