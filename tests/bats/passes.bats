#!/usr/bin/env bats
# --no-multiplex and --drilldown, which rerun the command. Exact counts are checked in the guest.
# shellcheck disable=SC2154,SC2016 # bats sets $output; scripts for sh

load ../helpers
load ../sim/sim

LOGGED=(sh -c 'echo >>runs')
EIGHT=rc1,r76,r7aa,rc3,r96,r2d6,ra2d6,r1000000c2

# How often LOGGED has run since the last call.
runs() { wc -l <runs && rm runs; }

strict_copy() {
    rm -rf machine
    copy_machine "$1"
    printf '%s\n' 'strict 1' "${@:2}" >>machine/rules
}

percentages() { awk -F, '!/^#/ { print $5 }' <<<"$output" | sort -u | paste -sd' '; }

# Three levels over the events of sapphirerapids-guest. The machine has no event 0xff.
write_tree() {
    mkdir tables
    python3 - >tables/tree.json <<'END'
import json
nodes = {"front": ("TopdownL1", "r19c"), "back": ("TopdownL1", "r2a4"),
         "fetch": ("front_group", "r1ff"),
         "memory": ("back_group", "r10a4"), "core": ("back_group", "r1c2"),
         "ports": ("core_group", "r2ff"),
         "dram": ("memory_group", "r8a4 * 2"), "l1": ("memory_group", "r10ad")}
print(json.dumps([{"MetricName": name, "MetricGroup": group, "MetricExpr": f"{events} / r1a4",
                   "ScaleUnit": "100%"} for name, (group, events) in nodes.items()]))
END
}

@test "events that would take turns are counted whole, in the fewest passes" {
    strict_copy amdzen4
    run -0 on_machine ./machine cstat -x, -e task-clock,$EIGHT true
    assert_equal "$(percentages)" "100.00 75.00"
    run -0 on_machine amdzen4 cstat -x, -e task-clock,$EIGHT true
    local whole=$output
    run -0 on_machine ./machine cstat -x, --no-multiplex -e task-clock,$EIGHT "${LOGGED[@]}"
    assert_equal "$(cut -d, -f1-5 <<<"$output") $(runs)" "$(cut -d, -f1-5 <<<"$whole") 2"
    run -0 on_machine ./machine cstat --no-multiplex -e rc1,r76,r7aa,rc3,r96,r2d6 "${LOGGED[@]}"
    assert_equal "$(runs)" 1
    assert_lacks "$output" passes
}

@test "a small PMU keeps its counters for the user's events" {
    run -0 on_machine neoverse-v2-small cstat --no-multiplex -e r23,r24,r23,r24 "${LOGGED[@]}"
    assert_equal "$(runs)" 2
    assert_contains "$output" "counted in 2 passes"
}

@test "passes allow for the watchdog, for constraints and for groups" {
    strict_copy amdzen4
    echo 1 >machine/proc/sys/kernel/nmi_watchdog
    run -0 on_machine ./machine cstat -x, --no-multiplex -e '{rc1,r76,r7aa},{rc3,r96,r2d6}' \
        "${LOGGED[@]}"
    assert_equal "$(percentages) $(runs)" "100.00 2"
    run -0 on_machine sapphirerapids-guest cstat -x, --no-multiplex -e r8a4,r1a4,r8a4,r8a4 \
        "${LOGGED[@]}"
    assert_equal "$(percentages) $(runs)" "100.00 3"
}

@test "counters that another program holds are told of" {
    strict_copy amdzen4 'held 2'
    run -0 on_machine ./machine cstat -x, --no-multiplex -e $EIGHT true
    assert_contains "$output" "# cstat: some events took turns all the same"
}

@test "each metric stays in one pass, and one that cannot is named" {
    local machine expected
    for machine in amdzen4 sapphirerapids alderlake; do
        strict_copy $machine 'general 5'
        expected=$(on_machine $machine cstat -x, --metric-only -M TopdownL1,TopdownL2 true 2>&1)
        run -0 on_machine ./machine cstat -x, --metric-only --no-multiplex -M TopdownL1,TopdownL2 true
        assert_equal "$output" "$expected"
        run -0 on_machine ./machine cstat --no-multiplex -M TopdownL1,TopdownL2 true
        assert_lacks "$output" "several passes"
    done
    run -0 on_machine skylakex-guest cstat --no-multiplex --topdown true
    assert_matches "$output" '40\.0 +10\.0 +20\.0 +30\.0'
    assert_contains "$output" "do not fit in one: tma_bad_speculation, tma_backend_bound"
}

@test "CPUs, uncore PMUs and both kinds of core are counted in passes" {
    local imc=uncore_imc/cas_count_read_sch0/
    run -0 on_machine graniterapids cstat -x, -a --no-multiplex \
        -e $imc,$imc,$imc,$imc,$imc,cycles "${LOGGED[@]}"
    assert_equal "$(percentages) $(count_of $imc | sort -u) $(runs)" "100.00 12000000 2"
    run -0 on_machine big-little cstat -x, -a --no-multiplex \
        -e "cycles$(printf ',branches%.0s' {1..8})" "${LOGGED[@]}"
    assert_equal "$(percentages) $(runs)" "100.00 2"
    assert_equal "$(count_of armv8_cortex_a76/branches/ | sort -u)" 1200000000
}

@test "more breakpoints than the CPU has are exact in passes, with or without privilege" {
    [[ $(cstat -x, -e mem:0x1000:w:u true 2>&1) == 0,* ]] || skip "no hardware breakpoints"
    local user events
    events=mem:step:u$(printf ',mem:tally:w:u%.0s' {1..19})
    run -125 cstat -e "$events" watched 50
    assert_contains "$output" --no-multiplex
    for user in env as_nobody; do
        run -0 $user cstat -x, --no-multiplex --per-thread -e "$events" watched 50
        assert_equal "$(grep -c '^watched-\*,50,' <<<"$output")" 20
    done
    # With a PMU the instructions show it, and without one the CPU time.
    run -0 cstat --no-multiplex -e "mem:0x1000:w:u$(printf ',mem:0x1000:w:u%.0s' {1..19})" sh -c \
        'mkdir once 2>/dev/null || exit 0; i=0; while [ $((i += 1)) -lt 200000 ]; do :; done'
    assert_matches "$output" 'unequal work.*and pass 1 (took|ran) [0-9]+'
}

@test "-r repeats every pass, and --pre comes before each" {
    run -0 on_machine amdzen4 cstat --no-multiplex -r 3 --warmup 1 --pre 'echo >>pres' -e $EIGHT \
        "${LOGGED[@]}"
    assert_equal "$(runs) $(wc -l <pres)" "7 7"
    assert_contains "$output" "(3 runs)"
    run -1 on_machine amdzen4 cstat --no-multiplex -r 3 -e $EIGHT false
    assert_contains "$output" "3 of 3 runs failed"
}

@test "passes that end differently are unequal, also beside CSV" {
    run -1 on_machine amdzen4 cstat -x, --no-multiplex -e $EIGHT sh -c 'mkdir once 2>/dev/null'
    assert_matches "${lines[-1]}" '^# cstat: .*unequal work.*pass 1 ended with status 0 and pass 2 with 1'
}

@test "without a counter for instructions, time tells of unequal work" {
    run -0 on_machine neoverse-v2-small cstat --no-multiplex -a -e r23,r24,r23,r24 \
        sh -c 'mkdir once 2>/dev/null || exit 0; sleep 1'
    assert_matches "$output" 'unequal work.*pass 2 took [0-9]+ ms and pass 1 took'
}

@test "the events of a pass that never ran are not counted, rather than 0" {
    run -125 on_machine amdzen4 cstat record -o r.data -x, --no-multiplex -e $EIGHT \
        --pre 'mkdir once 2>/dev/null' true
    assert_matches "$(count_of rc1)" '^[1-9]'
    assert_equal "$(count_of ra2d6)" "<not counted>"
    assert_contains "$output" "stopped after pass 1"
    run cstat report -x, -i r.data
    assert_equal "$(count_of ra2d6)" "<not counted>"
}

@test "a recording of passes reports as the run did" {
    run -0 on_machine amdzen4 cstat record -o r.data --no-multiplex -a --per-socket -r 2 \
        -e $EIGHT -M TopdownL2 true
    assert_contains "$output" "counted in"
    assert_equal "$(cstat report -i r.data 2>&1)" "$output"
}

@test "what cannot be rerun is refused" {
    local option
    for option in --no-multiplex --drilldown; do
        run -125 cstat $option -a
        assert_contains "$output" "$option needs a command to rerun"
        run -125 cstat $option -p $$ touch ran
        assert_contains "$output" "cannot rerun the tasks of -p or -t"
        run -125 cstat $option -I 100 touch ran
        assert_contains "$output" "$option and -I exclude each other"
    done
    run -125 on_machine amdzen4 cstat --drilldown -a --for-each-cgroup / touch ran
    assert_contains "$output" "follows one bottleneck"
    run -125 on_machine no-pmu cstat --drilldown touch ran
    [[ ! -e ran ]]
}

@test "--drilldown counts the bottleneck's children only, down to a leaf" {
    write_tree
    run -0 on_machine sapphirerapids-guest cstat -vv --pmu-events tables --drilldown "${LOGGED[@]}"
    assert_equal "$(runs)" 3
    assert_matches "$output" 'front +21\.0%.*back +30\.0%.*memory +22\.0%.*dram +16\.0%[^(]*bottleneck.*core +5\.0%'
    assert_lacks "$output" r1ff
    assert_lacks "$output" r2ff
    run -0 on_machine sapphirerapids-guest cstat --pmu-events tables --drilldown --td-level 2 -r 2 \
        "${LOGGED[@]}"
    assert_equal "$(runs)" 4
    assert_matches "$output" 'memory +22\.0%[^(]*bottleneck'
}

@test "--drilldown agrees with the whole tree, on each kind of core" {
    local machine whole
    for machine in amdzen4 skylakex sapphirerapids alderlake sapphirerapids-guest neoverse-v2; do
        whole=$(on_machine $machine cstat --td-tree true 2>&1 | awk '/<- bottleneck/ { print $1, $2 }')
        run -0 on_machine $machine cstat --drilldown true
        assert_matches "$whole" '%'
        assert_equal "$(awk '/<- bottleneck/ { print $1, $2 }' <<<"$output")" "$whole"
    done
}

@test "a drilldown without privilege is of user space, in every format" {
    strict_copy sapphirerapids
    echo 2 >machine/proc/sys/kernel/perf_event_paranoid
    run -0 on_machine ./machine cstat record -o r.data --drilldown --export ndjson:out.ndjson true
    assert_matches "$output" 'tma_memory_bound +21\.6%[^(]*bottleneck.*leave out the kernel'
    assert_equal "$(cstat report -i r.data 2>&1)" "$output"
    assert_contains "$(cat out.ndjson)" tma_memory_bound
}

@test "an interrupt ends the passes, and keeps those that are done" {
    run on_machine amdzen4 cstat -x, --no-multiplex -e $EIGHT \
        sh -c 'mkdir once 2>/dev/null || { kill -TERM $PPID; exec sleep 60; }'
    assert_equal "$status $(count_of ra2d6)" "143 <not counted>"
    assert_matches "$(count_of rc1)" '^[1-9]'
    assert_contains "$output" "stopped after pass 1"
}

@test "a drilldown is recorded, and reports as it ran" {
    write_tree
    run -0 on_machine sapphirerapids-guest cstat record -o r.data --pmu-events tables --drilldown true
    assert_matches "$output" 'dram.*bottleneck'
    assert_equal "$(cstat report -i r.data 2>&1)" "$output"
}

@test "a metric beside --drilldown stands in the row of its own event" {
    run -0 on_machine sapphirerapids cstat --drilldown -M IPC -x, true
    assert_matches "${lines[0]}" '^[0-9]+,,instructions,.*,IPC$'
    assert_lacks "$output" topdown-be-bound
}
