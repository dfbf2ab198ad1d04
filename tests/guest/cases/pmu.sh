# Hardware counters, on a PMU with a cycle counter and six others. With one CPU they are exact.
# machines: one
# workloads: loop
# shellcheck shell=dash disable=SC2154,SC2016,SC2046 # $output; awk programs; words for `loop`

SEVEN=cycles:u,instructions:u,r8:u,r8:u,r8:u,r8:u,r8:u
LONG=200000008 # instructions of `loop` with 99 arguments: 400 ms

assert_within_one_percent() {
    for count in $(count_of instructions:u) $(count_of r8:u); do
        assert_between $((LONG * 99 / 100)) "$count" $((LONG * 101 / 100))
    done
}

test_instructions_are_exact() {
    run 0 cstat -x, -e instructions:u,cycles:u loop
    assert_equal "$(count_of instructions:u)" 2000008
    assert_equal "$(count_of cycles:u)" 4000016
    run 0 cstat -x, -e r8:u,armv8_pmuv3/inst_retired/u loop 2 3
    assert_equal "$(from_csv '{ print $1 }')" "6000008 6000008"
}

test_repeats_are_exact() {
    run 0 cstat -x, -r 3 -e instructions:u loop
    assert_equal "$(from_csv '{ print $1, $4 }')" "2000008 0.00%"
}

test_intervals_add_up_exactly() {
    run 0 cstat -x, -I 10 --summary -e instructions:u loop $(seq 9)
    assert_between 4 "$(from_csv '$1 != "summary" { n++ } END { print n }')" 6
    assert_equal "$(from_csv '$1 != "summary" { sum += $2 } END { print sum }')" 20000008
    assert_equal "$(from_csv '$1 == "summary" { print $2 }')" 20000008
}

test_ipc_and_ghz() {
    run 0 cstat -x, loop $(seq 9)
    assert_equal "$(from_csv '$3 == "instructions" { print $6, $7 }')" "0.50 insn per cycle"
    assert_between 0.99 "$(from_csv '$7 == "GHz" { print $6 }')" 1.01
    assert_equal "$(count_of branch-misses)" "<not supported>"
    run 0 cstat -x, --metric-only -e instructions:u,cycles:u loop
    assert_matches "$output" '^0\.50,$'
}

test_multiplexed_counts_are_scaled_to_within_one_percent() {
    run 0 cstat -x, -e "$SEVEN,r8:u,r8:u,r8:u,r8:u" loop $(seq 99)
    assert_equal "$(from_csv '$3 != "cycles:u" && $5 > 30 && $5 < 80 { n++ } END { print n }')" 10
    assert_within_one_percent
}

test_no_scale_shows_what_was_seen() {
    run 0 cstat -x, --no-scale -e "$SEVEN,r8:u,r8:u,r8:u,r8:u" loop $(seq 24)
    assert_between 0.98 "$(from_csv '$3 == "instructions:u" { print $1 / 500000 / $5 }')" 1.02
    assert_between 30 "$(from_csv '$3 == "instructions:u" { print $5 }')" 80
}

test_a_group_that_fills_the_pmu_is_exact() {
    run 0 cstat -x, -e "{$SEVEN}" loop
    assert_equal "$(from_csv '$1 == 2000008 && $5 == 100 { n++ } END { print n }')" 6
}

test_a_group_too_large_is_explained() {
    run 0 cstat -e "{$SEVEN,armv8_pmuv3/inst_retired/u},faults" loop
    assert_equal "$(echo "$output" | grep -c '<not counted>')" 8
    assert_contains "$output" "does not fit the PMU"
    assert_contains "$output" ":W"
    assert_matches "$output" '[1-9][0-9]* +faults'
    run 125 cstat --require -e "{$SEVEN,r8:u}" loop
}

# The driver skips a leader that no exec will enable. Such a group would open, and fail each fork.
test_a_group_too_large_leaves_forks_alone() {
    local group=instructions:u,r8:u,r8:u,r8:u,r8:u,r8:u,r8:u
    run 0 cstat -D 1 -e "{$group}" sh -c 'sleep 0.01; loop && loop && echo forked'
    assert_contains "$output" forked
    assert_contains "$output" "does not fit the PMU"
    run 0 cstat -a -e "{$group}" loop
    assert_contains "$output" "does not fit the PMU"
    mkfifo go
    start sh -c 'read -r line <go; loop && loop && echo forked >result'
    run 0 cstat -x, -p "$PID" -e "{$group}:W" sh -c 'echo >go; sleep 5'
    assert_equal "$(cat result)" forked
    assert_matches "$(count_of instructions:u)" '^[1-9]'
}

# QEMU has no event 0x21, and lists the stall events but never counts them.
test_an_event_that_the_core_does_not_count_is_no_zero() {
    run 0 cstat -x, -e r21,r8:u loop
    assert_equal "$(count_of r21) $(count_of r8:u)" "<not counted> 2000008"
    run 125 cstat --topdown loop
    assert_lacks "$output" " 0.0 "
}

test_a_weak_group_too_large_takes_turns() {
    run 0 cstat -x, -e "{$SEVEN,r8:u}:W" loop $(seq 99)
    assert_equal "$(from_csv '$3 != "cycles:u" && $5 < 100 { n++ } END { print n }')" 7
    assert_within_one_percent
}

test_an_event_that_never_had_a_turn_is_no_zero() {
    run 0 cstat -e '{r8:u,r8:u,r8:u,r8:u,r8:u,r8:u}:D,instructions:u' loop
    assert_matches "$output" '<not counted> +instructions:u'
    assert_contains "$output" "never had a turn on the PMU"
}

test_twenty_events_are_exact_in_passes() {
    run 0 cstat -x, --no-multiplex -e "cycles:u$(printf ',r8:u%.0s' $(seq 19))" loop
    assert_equal "$(from_csv '$1 == 2000008 && $5 == "100.00" { n++ } END { print n }')" 19
    assert_equal "$(count_of cycles:u)" 4000016
    assert_lacks "$output" "# cstat"
    run 0 cstat record -o r.data --no-multiplex -r 2 -e "$SEVEN,$SEVEN" -M insn_per_cycle:u loop
    run 0 cstat report -x, -i r.data
    assert_equal "$(count_of r8:u | sort -u)" 2000008
    assert_matches "$output" '0\.50,insn_per_cycle:u'
}

test_passes_on_cpus_do_not_take_turns() {
    run 0 cstat -x, -a --no-multiplex -e "$SEVEN,$SEVEN" loop
    assert_equal "$(from_csv '$1 > 2000000 && $5 == "100.00" { n++ } END { print n }')" 14
}

test_passes_of_unequal_work_are_told_of() {
    run 0 cstat -x, --no-multiplex -e "$SEVEN,r8:u" sh -c 'echo x >>words; exec loop $(cat words)'
    assert_matches "$output" 'unequal work.*pass 1 ran 4[0-9]{6} instructions and pass 2 ran 6'
}

test_an_attached_process_is_exact() {
    mkfifo go control ack
    start sh -c 'read -r line <go; exec loop'
    start cstat -x, -o counts -D -1 --control fifo:control,ack -e instructions:u -p "$PID"
    echo enable >control
    read -r _ <ack
    echo >go
    wait "$PID"
    # The shell runs a little before its exec.
    assert_between 2000008 "$(count_of instructions:u "$(cat counts)")" 2050000
}
