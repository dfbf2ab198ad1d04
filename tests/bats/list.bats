#!/usr/bin/env bats
# cstat list.
load ../helpers
load ../sim/sim

setup() {
    common_setup
    mkdir -p tables fake/events/sched/sched_switch
    echo 1 >fake/events/sched/sched_switch/id
    cat >tables/toy-things.json <<'END'
[{"EventName": "TOY.A", "EventCode": "0x12", "BriefDescription": "A \"toy\"\u001b[0m",
  "PublicDescription": "At length"},
 {"EventName": "TOY.OLD", "EventCode": "0x13", "Deprecated": "1"},
 {"EventName": "TOY.ABSENT", "EventCode": "0x14", "Unit": "Toy"},
 {"MetricName": "toy_rate", "MetricExpr": "TOY.A / cycles", "MetricGroup": "Toys"}]
END
    echo '{"Toys": "Things to play with"}' >tables/metricgroups.json
    export CSTAT_PMU_EVENTS=tables TRACEFS_PATH=fake
}

list() { on_machine sapphirerapids cstat list "$@"; }

@test "each kind is listed in perf's shape" {
    run -0 list --no-desc
    for line in 'cpu-cycles OR cycles +\[Hardware event' 'page-faults OR faults +\[Software event' \
        'syscall.read +\[Software event' 'max_rss +\[Tool event' 'LLC-loads +\[Hardware cache event' \
        'slots OR cpu/slots/ +\[Kernel PMU event' 'msr/tsc/ +\[Kernel PMU event' \
        'toy.a +\[Kernel PMU event' 'sched:sched_switch +\[Tracepoint event' 'Toys$' 'toy_rate$' \
        'tma_retiring$'; do
        grep -Eq "^  $line" <<<"$output" || fail "no line /$line/"
    done
    check "$output" 'assert not re.search(r"^ *\[|toy.old|toy.absent", text, re.M)'
}

@test "a kind or a pattern narrows the list" {
    assert_equal "$(list --raw-dump tracepoint)" "sched:sched_switch "
    assert_equal "$(list --raw-dump 'TOY.*' --deprecated)" "toy.a toy.old "
    assert_equal "$(list --raw-dump toys)" "Toys toy_rate "
    assert_equal "$(list --raw-dump major sched:)" "major-faults sched:sched_switch "
    assert_equal "$(list --raw-dump --unit power)" "power/energy-pkg/ "
    assert_equal "$(list nothing-like-it)" ""
    run -0 on_machine alderlake cstat list pmu --cputype atom
    assert_contains "$output" cpu_atom/topdown-retiring/
    assert_lacks "$output" cpu_core
}

@test "only the hardware events that open are listed, also under the name perf" {
    ln -s "$CSTAT" perf
    run -0 on_machine sapphirerapids ./perf list hardware cache
    assert_contains "$output" "LLC-loads"
    assert_lacks "$output" "node-prefetches"
    assert_equal "$(on_machine no-pmu ./perf list hardware cache)" ""
}

@test "every listed name is one that -e takes" {
    names=$(list --raw-dump hw cache pmu tool 'task-clock' 'syscall.openat')
    run -0 on_machine sapphirerapids cstat -x, -e "$(xargs <<<"$names" | tr ' ' ,)" true
    assert_equal "${#lines[@]}" "$(wc -w <<<"$names")"
}

@test "descriptions are shown as text, and JSON has perf's keys" {
    run -0 list toy
    assert_contains "$output" $'toy things:\n  toy.a '
    assert_contains "$output" '[A "toy"\x1b[0m]'
    assert_contains "$output" "[Things to play with]"
    assert_contains "$(list -v --details toy.a)" $'[At length]\n       [cpu/event=0x12/]'
    check "$(list --json)" '
items = {item.get("EventName") or item.get("MetricName"): item for item in json.loads(text)}
assert items["toy.a"] == {
    "Unit": "cpu", "Topic": "toy things", "EventName": "toy.a", "EventType": "Kernel PMU event",
    "Encoding": "cpu/event=0x12/", "BriefDescription": "A \"toy\"\x1b[0m",
    "PublicDescription": "At length"}
assert items["page-faults"]["EventAlias"] == "faults"
assert items["toy_rate"] == {
    "MetricGroup": "Toys", "MetricName": "toy_rate", "MetricExpr": "TOY.A / cycles"}'
    assert_equal "$(list --json nothing-like-it)" $'[\n]'
}

@test "missing tracefs fails only a list of tracepoints; a faulty table fails any that needs it" {
    export TRACEFS_PATH=nowhere
    run -0 list
    assert_lacks "$output" tracefs
    assert_refused "not mounted" list tracepoint
    echo '[{' >tables/bad.json
    assert_refused "bad.json:" list
    run -0 list sw
}

@test "the shell completes an event of any kind, also in the middle of a list" {
    for pair in page-f:page-faults max_r:max_rss syscall.umas:syscall.umask toy:toy.a \
        sched:sched:sched_switch; do
        run -0 on_machine sapphirerapids cstat --complete -e "cs,${pair%%:*}"
        assert_equal "$output" "cs,${pair#*:}"
    done
}

@test "simulated counters are listed apart, as one of them puts a whole run under valgrind" {
    run -0 cstat list --raw-dump sw tool
    assert_lacks "$output" sim.
    run -0 cstat list --raw-dump sim.
    assert_contains "$output" sim.instructions
}
