# Metrics over a real PMU driver, on a CPU that takes two cycles for each instruction.
# machines: one
# workloads: loop
# shellcheck shell=dash disable=SC2154 # $output

test_a_metric_over_a_group_is_exact() {
    run 0 cstat -x, --metric-only -M insn_per_cycle:u \
        --define-metric 'rest=cycles:u - 2 * instructions:u' loop
    assert_matches "$output" '^0\.50,0\.00,$'
}

test_a_metric_without_privilege_is_for_user_space() {
    run 0 as_nobody cstat -x, --define-metric 'half=instructions / 2 + 0 * cycles' loop
    assert_matches "$output" '^2000008,,instructions:u,.*,1000004\.00,half$'
}

test_a_metric_survives_an_event_that_the_pmu_lacks() {
    run 0 cstat -x, --metric-only -M insn_per_cycle:u,branch_mpki:u loop
    assert_matches "$output" '^0\.50,,$'
}
