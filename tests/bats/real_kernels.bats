#!/usr/bin/env bats
# Simulated kernels that refuse and starve counters as real ones do: guests, odd hybrids, watchdogs.
# shellcheck disable=SC2154 # bats sets $output

load ../helpers
load ../sim/sim

# assert_shares MACHINE VALUES [OPTION...]
assert_shares() {
    run -0 on_machine "$1" cstat --topdown -x, "${@:3}" true
    assert_equal "$1 $(grep -v '^#' <<<"$output" | tail -n 1)" "$1 $2"
}

# strict_copy MACHINE [RULE...]
strict_copy() {
    rm -rf machine
    copy_machine "$1"
    printf '%s\n' 'strict 1' "${@:2}" >>machine/rules
}

set_sysctl() { echo "$2" >"machine/proc/sys/kernel/$1"; }

# The sizes of the command's kernel groups.
group_sizes() {
    on_machine "$1" cstat -vv "${@:2}" true 2>&1 | awk '/^perf_event_open.* pid [1-9].*: ok/ {
        size[groups += / group_fd -1/]++ }
        END { for (i = 1; i <= groups; i++) printf "%s%d", (i > 1 ? " " : ""), size[i] }'
}

@test "an Arm group that is one event too large is caught for every kind of target" {
    local target
    for target in "" -a "-D 1" "-p $$"; do
        # shellcheck disable=SC2086
        run -0 on_machine neoverse-v2-guest cstat $target -e '{r3a,r3a,r3a,r3a,r3a,r3a,r3b}' true
        assert_contains "$output" "does not fit the PMU: r3b is one too many"
    done
}

@test "a Skylake guest has no AnyThread, and gets each thread's own formulas" {
    assert_shares skylakex-guest 40.0,10.0,20.0,30.0,
    assert_shares skylakex-guest 40.0,10.0,20.0,30.0, -a
    assert_contains "$output" "# cstat: the other thread of a core cannot be counted"
    run -0 on_machine skylakex-guest cstat --topdown true
    assert_contains "$output" "estimated from each thread's own events"
    copy_machine skylakex-guest
    rm machine/sys/bus/event_source/devices/cpu/events/topdown-*
    assert_shares ./machine 40.0,10.0,20.0,30.0,
}

@test "AnyThread goes by the kernel's answer, not by the user id" {
    copy_machine skylakex
    run -0 on_machine ./machine cstat -M TopdownL1 true
    assert_contains "$output" RECOVERY_CYCLES_ANY
    set_sysctl perf_event_paranoid 1
    run -0 on_machine ./machine cstat -M TopdownL1 true
    assert_matches "$output" '[0-9] %  tma_bad_speculation'
    assert_lacks "$output" _ANY
}

@test "guests without slots take ordinary events, whatever their sysfs lists" {
    local machine
    assert_shares icelake-guest 40.0,9.0,20.0,31.0,
    for machine in sapphirerapids-guest sapphirerapids-guest-6.1; do
        assert_shares $machine 40.0,10.0,20.0,30.0,
        assert_shares $machine 5.0,35.0,8.0,2.0,14.0,6.0,22.0,8.0, --td-level 2
        assert_equal "$(group_sizes $machine --topdown)" 5
    done
    run -0 on_machine sapphirerapids-guest cstat -M TopdownL1 true
    assert_contains "$output" TOPDOWN.SLOTS_P
    assert_contains "$output" "offers no slots counter"
}

@test "the stand-ins serve any table's formulas, without privilege and in a recording" {
    cat >m.json <<'END'
[{"MetricName": "m", "MetricExpr": "cpu@topdown\\-be\\-bound@ / TOPDOWN.SLOTS", "ScaleUnit": "100%"}]
END
    mkdir tables && mv m.json tables
    strict_copy sapphirerapids-guest
    set_sysctl perf_event_paranoid 2
    run -0 on_machine ./machine cstat record -o r.data --pmu-events tables -M m true
    assert_matches "$output" '30\.0 %  m'
    run -0 cstat report -i r.data
    assert_matches "$output" '30\.0 %  m'
}

@test "a table that must stay empty is an error, before the command runs" {
    strict_copy sapphirerapids-guest-6.1
    echo GenuineIntel-19-1-0 >machine/cpuid
    assert_shares ./machine 40.0,10.0,20.0,30.0,
    set_sysctl perf_event_paranoid 3
    run -125 on_machine ./machine cstat --topdown touch ran
    assert_contains "$output" "no topdown share can be computed"
    run -125 on_machine no-pmu cstat --metric-only --define-metric 'x=r1234 / r4321' touch ran
    assert_contains "$output" "no metric can be computed without r1234"
    [[ ! -e ran ]]
}

@test "a table that turns out empty is an error too" {
    strict_copy amdzen4 'held 6'
    run -125 on_machine ./machine cstat --topdown true
    assert_contains "$output" "never had a turn on the PMU"
    assert_contains "$output" "no topdown share could be computed"
    run -125 on_machine ./machine cstat compare --topdown -r 2 true true
    assert_contains "$output" "A and B have no topdown share in common"
}

@test "an Arm guest's width comes from its model" {
    assert_shares neoverse-v2-guest 40.0,13.2,19.2,27.6,
    assert_shares neoverse-v3-guest 40.0,12.0,18.0,30.0,
    strict_copy neoverse-v2-guest
    echo 0x00000000410fd0b0 >machine/cpuid
    run -0 on_machine ./machine cstat --define-metric 'w=#slots' true
    assert_contains "$output" "does not tell #slots"
}

@test "a small Arm instance gets stalled cycles" {
    assert_shares neoverse-v2-small 20.0,30.0,
    assert_equal "$(group_sizes neoverse-v2-small --topdown)" 3
}

@test "a filtered event is not shown as 0% stalled" {
    run -125 on_machine neoverse-n1-filtered cstat --topdown true
    assert_lacks "$output" " 0.0 "
    assert_contains "$output" "STALL_FRONTEND opened and stayed at 0"
    # Here sysfs still lists the event.
    strict_copy neoverse-n1 'filtered 0x24'
    run -0 on_machine ./machine cstat --topdown -x, true
    assert_equal "${lines[1]}" "20.0,,"
    assert_contains "${lines[2]}" "# cstat: STALL_BACKEND opened and stayed at 0"
    strict_copy sapphirerapids-guest 'filtered 0x2a4'
    run -0 on_machine ./machine cstat --topdown -x, true
    assert_equal "${lines[1]}" "40.0,,20.0,,"
    strict_copy sapphirerapids-guest 'filtered 0x10a4'
    run -0 on_machine ./machine cstat --td-tree true
    assert_contains "$output" "TOPDOWN.MEMORY_BOUND_SLOTS opened and stayed at 0"
    assert_matches "$output" 'tma_core_bound +<not counted>'
}

@test "shares of user space alone say so, where no event's name can" {
    copy_machine sapphirerapids
    set_sysctl perf_event_paranoid 2
    for option in --topdown --td-tree; do
        run -0 on_machine ./machine cstat "$option" -x, true
        assert_contains "$output" "# cstat: these metrics are of user space only"
    done
    run -0 on_machine sapphirerapids cstat --topdown -x, true
    assert_lacks "$output" "user space"
}

@test "a node whose formula fails is named, with the cause" {
    run -0 on_machine skylakex-guest cstat --td-tree -x, true
    assert_contains "$output" "cannot compute tma_memory_bound, tma_core_bound: a division by 0"
}

@test "the vendors' tables are not promised for a CPU that they lack" {
    run -125 on_machine apple-m1 cstat --topdown true
    assert_lacks "$output" fetch-tables
}

@test "a 0 stays a 0 where the core lists the event, or cannot list it" {
    strict_copy neoverse-v2-guest 'filtered 0x10'
    run -0 on_machine ./machine cstat -x, -e br_mis_pred,r70,r21 true
    assert_equal "$(count_of br_mis_pred) $(count_of r70) $(count_of r21)" "0 0 <not counted>"
    run -0 on_machine ./machine cstat -e br_mis_pred,r70,r21,r11 true
    assert_contains "$output" "Note: br_mis_pred, r70 stayed at 0; an event that the CPU lacks"
    run -0 on_machine ./machine cstat -e r11,cycles true
    assert_lacks "$output" "stayed at 0"
}

@test "Alder Lake without small cores is no hybrid" {
    assert_shares alderlake-no-atom 37.3,8.8,22.1,31.8,
    run -0 on_machine alderlake-no-atom cstat -x, -a -e cycles,cpu_atom/cycles/ true
    assert_matches "$(count_of cycles)" '^[1-9][0-9]+$'
    assert_equal "$(count_of cpu_atom/cycles/)" "<not supported>"
    run -0 on_machine alderlake-no-atom cstat true
    assert_lacks "$output" cpu_atom
    run -125 on_machine alderlake-no-atom cstat --cputype atom true
    assert_contains "$output" "its core PMUs: cpu_core"
}

@test "big.LITTLE on Linux 6.1 has its hardware rows" {
    run -0 on_machine big-little cstat -x, true
    assert_equal "$(count_of armv8_cortex_a55/cycles/)" 500000000
    assert_equal "$(count_of armv8_cortex_a76/instructions/)" 3000000000
    assert_equal "$(count_of armv8_cortex_a76/branch-misses/)" 6000000
    assert_contains "$output" "2.00,insn per cycle"
    run -0 on_machine big-little cstat -x, -a --hybrid-merge -e cycles,cache-misses true
    assert_equal "$(count_of cycles) $(count_of cache-misses)" "8000000000 <not supported>"
    run -0 on_machine big-little cstat list hw
    assert_contains "$output" branch-misses
}

@test "Apple's PMUs are found by the probes too" {
    run -0 on_machine apple-m1 cstat list hw
    assert_contains "$output" instructions
    run -0 on_machine apple-m1 cstat -x, --metric-only -M insn_per_cycle true
    assert_equal "${lines[1]}" 2.00,2.00,
}

@test "on a hybrid CPU, -a divides by the time of that kind's CPUs" {
    run -0 on_machine big-little cstat record -o r.data -x, -a -e cpu-clock,cycles true
    check "$output" '
clock, little, big = rows()
assert abs(float(little[5]) - float(little[0]) / (float(clock[0]) * 1e6 / 2)) < 0.001
assert abs(float(big[5]) - 3 * float(little[5])) < 0.003'
    assert_equal "$(cstat report -x, -i r.data 2>&1)" "$output"
}

@test "Granite Rapids' memory traffic is the sum of its sub-channels" {
    # 8 and 3 million lines on each of two controllers of two sockets, in two seconds.
    SIM_FIXED_TIMES=1 run -0 on_machine graniterapids cstat -M Memory --metric-only -x, true
    assert_equal "${lines[-1]}" 1024.0,384.0,
}

@test "level 1 takes one counter for each event, and leaves the watchdog its own" {
    local machine sizes shares
    while read -r machine sizes; do
        strict_copy "$machine"
        assert_equal "$(group_sizes ./machine --topdown)" "${sizes%|*}"
        shares=$(on_machine ./machine cstat --topdown -x, true 2>&1 | tail -n 1)
        set_sysctl nmi_watchdog 1
        assert_equal "$(group_sizes ./machine --topdown)" "${sizes#*|}"
        assert_shares ./machine "$shares"
    done <<'END'
amdzen4 6|5 2
neoverse-v2 7|6 3
END
}

@test "events that need the same counter go to different groups" {
    local metrics=(--define-metric 'a=r8a4 / r1a4' --define-metric 'b=r10a4 / r1a4')
    assert_equal "$(group_sizes sapphirerapids-guest "${metrics[@]}")" 3
    strict_copy sapphirerapids-guest 'constraint 0x10a4 0x1'
    assert_equal "$(group_sizes ./machine "${metrics[@]}")" "2 2"
    run -0 on_machine ./machine cstat -x, --metric-only "${metrics[@]}" true
    assert_equal "${lines[1]}" 0.08,0.22,
}

@test "the columns are in the order asked for, however the events are grouped" {
    export SIM_ANY_EVENT=1
    local counters
    for counters in 3 8; do
        strict_copy alderlake "general $counters"
        run -0 on_machine ./machine cstat -x, --metric-only -M TLB true
        assert_equal "${lines[0]//\[cpu_/[}" "$(printf '%s [atom],%s [core],' \
            '%  dtlb_miss_rate'{,} dtlb_mpki{,} itlb_mpki{,})"
    done
}

@test "topdown needs no more than two counters" {
    strict_copy neoverse-v2-guest 'general 2'
    assert_shares ./machine 40.0,13.2,19.2,27.6,
}

@test "a weak group gives way to the watchdog, and another is told of it" {
    local group='{rc1,rc1,rc1,rc1,rc1,r76}'
    strict_copy amdzen4
    set_sysctl nmi_watchdog 1
    run -0 on_machine ./machine cstat -x, -e "$group:W" true
    assert_matches "$(count_of r76)" '^[1-9][0-9]+$'
    run -0 on_machine ./machine cstat -e "$group" true
    assert_matches "$output" '<not counted> +r76.*kernel.nmi_watchdog=0'
}

@test "a command shorter than the rotation leaves events uncounted, and says what helps" {
    strict_copy neoverse-v2-small 'ticks 1'
    run -0 on_machine ./machine cstat -e r23,r24,r23 true
    assert_matches "$output" '<not counted> +r23.*--no-multiplex'
}

@test "a retirement latency is the table's mean, the formula's fallback, or unknown" {
    mkdir tables
    cat >tables/t.json <<'END'
[{"EventName": "KNOWN", "EventCode": "0xa4", "UMask": "0x2", "RetirementLatencyMean": 2.5},
 {"EventName": "OTHER", "EventCode": "0xa4", "UMask": "0x1"},
 {"MetricName": "mean", "MetricGroup": "G", "MetricExpr": "KNOWN * KNOWN:R / OTHER"},
 {"MetricName": "fallback", "MetricGroup": "G",
  "MetricExpr": "(OTHER * min(cpu@OTHER@R, 9) if 0 < cpu@OTHER@R else OTHER * 7) / OTHER"},
 {"MetricName": "unknown", "MetricGroup": "G", "MetricExpr": "KNOWN * OTHER:R / OTHER"}]
END
    run -0 on_machine sapphirerapids-guest cstat record -o r.data --pmu-events tables -M G \
        --metric-only -x, true
    assert_equal "${lines[1]}" 0.75,7.00,,
    run -0 cstat report -i r.data
    assert_matches "$output" "0\.75 +mean.*estimates from the vendor's means"
}
