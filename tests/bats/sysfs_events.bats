#!/usr/bin/env bats
# Events that sysfs describes, on a made-up PMU that has the software PMU's type.
load ../helpers

setup() {
    common_setup
    needs_perf_events
    pmu=sys/bus/event_source/devices/toy
    mkdir -p $pmu/{format,events}
    echo 1 >$pmu/type
    echo config:1,8-11 >$pmu/format/event
    echo config1:0-7 >$pmu/format/mask
    echo event=0x1 >$pmu/events/pages
    echo 0.5 >$pmu/events/pages.scale
    echo pairs >$pmu/events/pages.unit
    export SYSFS_PATH=$PWD/sys
}

@test "an alias brings its fields, scale and unit, bare or on its PMU, in any case" {
    run -0 cstat -x, -e toy/event=1/u,toy/pages/u,PAGES:u work faults 1000
    assert_between 1000 "$(count_of toy/event=1/u)" 1100
    check "$output" 'assert [(float(r[0]) * 2, r[1]) for r in rows()[1:]] == [(int(rows()[0][0]), "pairs")] * 2'
}

@test "an alias that reads like a raw code is the alias" {
    echo event=0x1 >"$pmu"/events/read
    run -0 cstat -vv -e read:u,toy/read/u,toy/rbad/u true
    assert_contains "$output" "read:u: type 1 config 0x2 "
    assert_contains "$output" "toy/read/u: type 1 config 0x2 "
    assert_contains "$output" "toy/rbad/u: type 1 config 0xbad "
}

@test "a value is spread over its format's bits, and must fit them" {
    run -0 cstat -vv -e toy/event=0x1f,mask=3/u,r1a8:u,LLC-store-misses:u true
    assert_contains "$output" "type 1 config 0xf02 config1 0x3"
    assert_contains "$output" "type 4 config 0x1a8"
    assert_contains "$output" "type 3 config 0x10102"
    assert_refused "too large for the term 'event', which has 5 bits" -e toy/event=32/ true
}

@test "without a PMU, hardware rows are not supported and std says why, once" {
    [[ ! $(cstat -x, -e cycles:u true 2>&1) =~ ^([0-9]|'<not counted>') ]] || skip "this machine has a PMU"
    run -0 cstat true
    check "$output" 'assert re.search("<not supported> +cycles", text) and text.count("sees no PMU") == 1'
}

@test "an event that is a level has a value for a run, and none for an interval" {
    echo 1 >"$pmu"/events/pages.snapshot
    run -0 cstat -x, -e pages:u work faults 1000
    assert_matches "$output" '^5[0-9][0-9]\.'
    run -0 cstat -e pages:u -I 10 true
    assert_matches "$output" "<not supported>.*pages:u is a level"
}
