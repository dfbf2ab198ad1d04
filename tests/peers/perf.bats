#!/usr/bin/env bats
# cstat beside perf stat.
load ../helpers

@test "a single run counts the faults that perf counts" {
    needs_perf_events
    run -0 perf stat -x, -e faults:u work faults 4000
    perfs=$(count_of faults:u)
    run -0 cstat -x, -e faults:u work faults 4000
    assert_between $((perfs - 3)) "$(count_of faults:u)" $((perfs + 3))
}

@test "CSV has perf's fields, with the same units" {
    needs_root
    run -0 perf stat -x, -r 2 -e task-clock,faults,duration_time true
    perfs=$(awk -F, '{ print NF, $2, $3 }' <<<"$output")
    run -0 cstat -x, -r 2 -e task-clock,faults,duration_time true
    assert_equal "$(awk -F, '{ print NF, $2, $3 }' <<<"$output")" "$perfs"
}
