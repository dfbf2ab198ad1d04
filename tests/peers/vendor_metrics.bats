#!/usr/bin/env bats
# Metrics from the vendors' full tables, against what perf 6.12 made of the same counts.
# shellcheck disable=SC2154 # bats sets $output

load ../helpers
load ../sim/sim

check_oracle() { CSTAT_BUILD=$CSTAT_BUILD python3 -B "$ROOT/tests/sim/check_oracle.py" "$@"; }
with_tables() { CSTAT_PMU_EVENTS=$CORPUS/pmu-events "$@"; }

@test "every Skylake metric is perf's" { with_tables check_oracle all-metrics skylakex; }
@test "every Sapphire Rapids metric is perf's" { with_tables check_oracle all-metrics sapphirerapids; }
@test "every Alder Lake metric is perf's" { with_tables check_oracle all-metrics alderlake; }
@test "every Zen metric is perf's" { with_tables check_oracle all-metrics amdzen1 amdzen4; }

@test "perf's command lines and colours hold with the vendors' tables too" {
    with_tables check_oracle commands skylakex sapphirerapids alderlake amdzen4
    with_tables check_oracle colours skylakex sapphirerapids
}

@test "the built-in shares are the vendors' in every kind of row" {
    check_oracle as-vendor {skylakex,sapphirerapids,alderlake}:TopdownL1,TopdownL2 \
        {amdzen4,amdzen5}:PipelineL1,PipelineL2 {icelake,neoverse-n2,neoverse-n2-r0p0,neoverse-v2}:TopdownL1
}

@test "every arm64 metric compiles and has a value" {
    local machine names
    for machine in n1:n1 n2:n2-v2 n2-r0p0:n2-v2 v2:n2-v2; do
        names=$(python3 -c 'import json, sys
print(*{m.get("MetricName") or m["ArchStdEvent"] for m in json.load(sys.stdin)}, sep=",")' \
            <"$CORPUS/pmu-events/arm64/arm/neoverse-${machine#*:}/metrics.json")
        SIM_ANY_EVENT=1 run -0 with_tables on_machine "neoverse-${machine%:*}" \
            cstat -j --metric-only -M "$names" true
        check "$output" "
values = {title.split()[-1]: value for title, value in objects()[0].items()}
assert values.keys() == set('$names'.split(',')) and all(values.values()) and len(values) > 30"
    done
}

@test "with the vendor's tables topdown goes deeper" {
    run -0 with_tables on_machine sapphirerapids cstat --topdown --td-level 2 true
    assert_contains "${lines[-1]}" "look deeper with -M tma_memory_bound_group"
    run -0 with_tables on_machine sapphirerapids cstat -M tma_memory_bound_group true
    assert_contains "$output" tma_dram_bound
    run -0 with_tables on_machine sapphirerapids cstat --topdown --td-level 3 true
    assert_contains "$output" tma_l1_bound
}

@test "the vendor's tables do not hide that there is no PMU" {
    copy_machine sapphirerapids
    rm -r machine/sys/bus/event_source/devices/cpu
    run -125 with_tables on_machine ./machine cstat --topdown true
    assert_contains "$output" "this machine offers none"
}
