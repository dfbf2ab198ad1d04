#!/usr/bin/env bats
# Topdown, -T and --smi-cost from the built-in tables, on simulated machines.
# shellcheck disable=SC2154 # bats sets $output

load ../helpers
load ../sim/sim

check_oracle() { CSTAT_BUILD=$CSTAT_BUILD python3 -B "$ROOT/tests/sim/check_oracle.py" "$@"; }

# assert_shares MACHINE VALUES [OPTION...]
assert_shares() {
    run -0 on_machine "$1" cstat --topdown -x, "${@:3}" true
    assert_equal "$1 ${lines[-1]}" "$1 $2"
}

@test "Skylake agrees with perf" { check_oracle commands skylakex; }
@test "Sapphire Rapids agrees with perf" { check_oracle commands sapphirerapids; }
@test "Alder Lake agrees with perf" { check_oracle commands alderlake; }
@test "Zen 4 agrees with perf's pipeline groups" { check_oracle commands amdzen4; }

@test "both levels agree with perf for the whole machine" {
    check_oracle levels skylakex sapphirerapids alderlake amdzen4
}

@test "the colours are perf's" { check_oracle colours skylakex sapphirerapids; }

@test "other Intel models have the shares that their counts mean" {
    assert_shares haswell 40.0,10.0,20.0,30.0,
    assert_shares icelake 40.0,10.0,19.0,31.0,
    assert_shares lunarlake 40.0,10.0,20.0,30.0, --cputype atom
    assert_shares meteorlake 40.0,10.0,20.0,30.0, --cputype atom
    assert_shares future-intel 37.3,8.8,22.1,31.8,
}

@test "Zen 5 has both levels" {
    assert_shares amdzen5 40.0,10.0,20.0,25.0,5.0,
    assert_shares amdzen5 4.0,36.0,7.5,2.5,12.0,8.0,15.0,10.0, --td-level 2
}

@test "Neoverse N2, V1 and V2 have level 1" {
    assert_shares neoverse-n2 40.0,12.0,19.5,28.5,
    assert_shares neoverse-n2-r0p0 40.0,12.0,19.5,28.5,
    assert_shares neoverse-v1 40.0,13.2,16.8,30.0,
    assert_shares neoverse-v2 40.0,13.2,19.2,27.6,
    assert_equal "${lines[0]}" "%  retiring,%  bad_speculation,%  frontend_bound,%  backend_bound,"
}

@test "CPUs without slot events get stalled cycles, labelled as such" {
    assert_shares amdzen1 15.8,25.4,
    assert_shares amdzen3 15.0,
    assert_shares neoverse-n1 20.0,30.0,
    run -0 on_machine amdzen1 cstat --topdown true
    assert_contains "$output" "% of cycles  frontend_stalled_cycles"
    assert_contains "$output" "do not add up to 100%"
}

@test "the columns have one order, and on a hybrid CPU name their PMU" {
    local machine pmu heading=""
    for machine in skylakex icelake sapphirerapids; do
        run -0 on_machine "$machine" cstat --topdown -x, true
        assert_equal "${lines[0]//%  tma_/}" retiring,bad_speculation,frontend_bound,backend_bound,
    done
    for pmu in cpu_core cpu_atom; do heading+=${lines[0]//,/ [$pmu],}; done
    run -0 on_machine alderlake cstat --topdown -x, true
    assert_equal "${lines[0]}" "$heading"
    assert_shares alderlake 37.3,8.8,22.1,31.8, --cputype core
}

@test "on a hybrid CPU a formula is for each kind of core, or with --hybrid-merge for all" {
    run -0 on_machine alderlake cstat -j --metric-only --define-metric 'c=cycles / 1e9' \
        --define-metric 'r=100 * tma_retiring' true
    check "$output" 'assert objects() == [{"c [cpu_core]": "4.20", "c [cpu_atom]": "1.26",
                                          "r [cpu_core]": "37.25", "r [cpu_atom]": "26.40"}]'
    run -0 on_machine alderlake cstat -x, --metric-only --define-metric 'c=cycles / 1e9' \
        --hybrid-merge true
    assert_equal "${lines[*]}" "c, 5.46,"
}

@test "the last line names the bottleneck and what looks deeper" {
    run -0 on_machine sapphirerapids cstat --topdown -a --per-core true
    assert_matches "${lines[-1]}" 'bottleneck is tma_backend_bound \(41%\); .* --td-level 2$'
    run -0 on_machine amdzen4 cstat --topdown --td-level 2 true
    assert_matches "${lines[-1]}" 'bottleneck is backend_bound_memory \(18%\); .* -M Cache,TLB$'
    run -0 on_machine alderlake cstat --topdown true
    assert_contains "${lines[-1]}" "(32%) on cpu_core and tma_backend_bound (35%) on cpu_atom"
}

@test "--topdown on 256 CPUs has a row for each in each interval" {
    (($(ulimit -Hn) >= 2048)) || skip "too few file descriptors"
    run -0 on_machine sapphirerapids-256 cstat --topdown -a -A -x, -I 10 --interval-count 2
    check "$output" '
shares = [row[2:6] for row in rows()[1:]]
assert len(shares) == 512 and shares == shares[:8] * 64
assert all(abs(sum(map(float, row)) - 100) < 0.3 for row in shares)'
}

@test "what a CPU lacks is one clear error" {
    run -125 on_machine no-pmu cstat --topdown touch ran
    assert_contains "$output" "cstat doctor"
    [[ ! -e ran ]]
    run -125 on_machine icelake cstat --topdown --td-level 2 true
    assert_contains "$output" "down to level 1 on this CPU, not 2"
    run -125 on_machine alderlake cstat -T true
    assert_contains "$output" "transactional memory"
    run -125 on_machine amdzen4 cstat --smi-cost true
    assert_contains "$output" freeze_on_smi
}

@test "--smi-cost sets freeze_on_smi for the run only" {
    local flag=machine/sys/bus/event_source/devices/cpu/freeze_on_smi
    copy_machine skylakex
    echo 0 >$flag
    run -0 on_machine ./machine cstat --smi-cost -x, cat $flag
    assert_equal "${lines[0]} ${lines[-1]} $(cat $flag)" "1 3.0,2.2, 0"
}

@test "on a hybrid CPU the clock rate is over the time on that kind of core" {
    run -0 on_machine alderlake cstat -x, -e task-clock,cycles true
    check "$output" 'assert {row[2]: row[5] for row in rows()[1:]} == {
    "cpu_core/cycles/": "3.429", "cpu_atom/cycles/": "2.400"}'
}

@test "without the right to count whole CPUs, Skylake's topdown leaves the other thread alone" {
    copy_machine skylakex
    cp "$CSTAT_BUILD/tests/sim/kernel.so" .
    echo 2 >machine/proc/sys/kernel/perf_event_paranoid
    run -0 as_nobody env LD_PRELOAD="$PWD/kernel.so" SIM_MACHINE="$PWD/machine" \
        SYSFS_PATH="$PWD/machine/sys" cstat -M TopdownL1 true
    assert_matches "$output" '[0-9] %  tma_bad_speculation'
    assert_lacks "$output" _ANY
}

@test "an unknown Arm core gets stalled cycles only if the kernel lists their events" {
    copy_machine neoverse-n1
    echo 0x00000000410fd0b0 >machine/cpuid
    rm machine/sys/bus/event_source/devices/armv8_neoverse_n1/events/stall_*
    run -125 on_machine ./machine cstat --topdown true
    assert_contains "$output" "no topdown events for this CPU"
    echo event=0x0023 >machine/sys/bus/event_source/devices/armv8_neoverse_n1/events/stall_frontend
    assert_shares ./machine 20.0,30.0,
}

@test "no bottleneck is named while a share is missing" {
    copy_machine sapphirerapids
    echo event=0xff >machine/sys/bus/event_source/devices/cpu/events/topdown-mem-bound
    run -0 on_machine ./machine cstat --topdown --td-level 2 true
    assert_contains "$output" 13.5
    assert_lacks "$output" bottleneck
    rm machine/sys/bus/event_source/devices/cpu/events/topdown-mem-bound
    run -0 on_machine ./machine cstat --topdown --td-level 2 true
    assert_contains "$output" "for want of events: tma_memory_bound, tma_core_bound"
    assert_lacks "$output" bottleneck
}

@test "shares that were left out are told of beside CSV and JSON too" {
    copy_machine sapphirerapids
    rm machine/sys/bus/event_source/devices/cpu/events/topdown-mem-bound
    for format in -j '-x,'; do
        run -0 on_machine ./machine cstat --td-level 2 "$format" true
        assert_contains "${lines[-1]}" "# cstat: left out of TopdownL2"
    done
}

@test "front-end stalls are no bottleneck where nothing else can be counted" {
    run -0 on_machine amdzen3 cstat --topdown true
    assert_matches "${lines[-1]}" 'bottleneck is unknown, .* -M Cache,TLB,Branch$'
}

@test "Lion Cove takes no dropped operations off its front end" {
    run -0 on_machine lunarlake cstat -x, -e cpu_core/topdown-fe-bound/,slots true
    local share
    share=$(awk -F, '{ n[NR] = $1 } END { printf "%.1f", 100 * n[1] / n[2] }' <<<"$output")
    assert_shares lunarlake "37.3,8.2,$share,31.8," --cputype core
}

@test "models keep their topdown with a kind of core less or more" {
    local devices=machine/sys/bus/event_source/devices
    copy_machine alderlake
    cp -r $devices/cpu_atom $devices/cpu_lowpower
    run -0 on_machine ./machine cstat --topdown -x, true
    assert_contains "${lines[0]}" "tma_backend_bound [cpu_lowpower]"
    assert_matches "${lines[1]}" '^([0-9.]+,){12}$'
    rm -r $devices/cpu_atom $devices/cpu_lowpower
    assert_shares ./machine 37.3,8.8,22.1,31.8,
}

@test "--no-metric-only shows the counts of --topdown, in whichever order they come" {
    run -0 on_machine sapphirerapids cstat -x, --topdown --no-metric-only true
    assert_matches "$output" '[0-9],,topdown-retiring,'
    run -0 on_machine sapphirerapids cstat -x, --no-metric-only --topdown true
    assert_matches "$output" '[0-9],,topdown-retiring,'
    run -0 on_machine sapphirerapids cstat -x, --no-metric-only --metric-only --topdown true
    assert_lacks "$output" topdown-retiring
}
