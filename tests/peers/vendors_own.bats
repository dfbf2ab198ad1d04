#!/usr/bin/env bats
# The vendors' own files from the corpus: read, fetched from a mirror on loopback, and installed.
# shellcheck disable=SC2154 # bats sets $output
load ../helpers
load ../sim/sim
load ../bats/tables_mirror

setup_file() {
    export TABLES=$BATS_FILE_TMPDIR/tables
    [[ ! -d $CORPUS/vendor ]] || "$ROOT/scripts/install-vendor-tables" "$CORPUS/vendor" "$TABLES"
}

setup() {
    common_setup
    [[ -d $CORPUS/vendor ]] || skip "needs the corpus"
}

verify() { CSTAT_BUILD=$CSTAT_BUILD python3 -B "$ROOT/tests/peers/vendors_own.py" "$1" "$TABLES" "${@:2}"; }

@test "every node of every model's tree is planned" { verify trees; }
@test "every metric of every model compiles" { verify metrics; }
@test "Intel's nodes have the values of their formulas" { verify formulas; }
@test "the nodes with perf's formulas have perf's values" { verify oracle skylakex sapphirerapids alderlake; }
@test "the core events have perf's encodings" { verify events skylakex sapphirerapids alderlake amdzen4; }
@test "the uncore events have the kernel's fields" { verify kernel GenuineIntel-6-{55-4,6A-6,8F-8,AD-1}; }

@test "Arm's and AMD's first level is the built-in one" {
    for machine in neoverse-{n1,n2,n2-r0p0,v1,v2} amdzen5; do
        run -0 on_machine "$machine" cstat --topdown -x, true
        built_in=$output
        run -0 on_machine "$machine" cstat --pmu-events "$TABLES" --topdown -x, true
        assert_equal "$machine $output" "$machine $built_in"
    done
}

@test "a small Arm instance keeps its stalled cycles" {
    run -0 on_machine neoverse-v2-small cstat --pmu-events "$TABLES" --topdown -x, true
    assert_contains "$output" "20.0,30.0,"
}

@test "an event that the kernel cannot encode costs only its node" {
    SIM_ANY_EVENT=1 run -0 on_machine lunarlake cstat --pmu-events "$TABLES" --td-tree --td-level 3 true
    assert_matches "$output" "for want of events: .*tma_cond_tk_fwd_mispredicts"
    assert_contains "$output" "<- bottleneck"
}

@test "a directory without this CPU's tables is not passed over in silence" {
    run -0 on_machine sapphirerapids cstat --pmu-events "$TABLES/arm-telemetry" --td-tree true
    assert_contains "$output" "has no tables for this CPU"
}

@test "the pinned sums are those of the corpus" {
    diff <("$ROOT/scripts/pin-vendor-tables" "$TABLES") "$ROOT/pmu-events/vendors/pinned.def"
}

@test "--fetch-tables brings each vendor's names, and then needs no network" {
    start_mirror "$TABLES"
    for wanted in sapphirerapids:tma_l1_bound alderlake:tma_l1_bound amdzen4:l2_dtlb_misses_pti \
        neoverse-v2:Operation_Mix; do
        run -125 on_machine "${wanted%:*}" cstat -M "${wanted#*:}" true
        run -0 fetch good "${wanted%:*}"
        assert_contains "$output" LICENSE
        SIM_ANY_EVENT=1 on_machine "${wanted%:*}" cstat -M "${wanted#*:}" true
    done
    fetch good big-little
    SIM_ANY_EVENT=1 on_machine big-little cstat -e l2d_cache_refill true
    assert_equal "$(grep -c 'SKX\|GNR\|turin\|neoverse_n1' mirror.log)" 0
    rm mirror.log
    run -0 fetch absent sapphirerapids -j
    check "$output" 'assert {row["state"] for row in objects()} == {"up to date"}'
    [[ ! -e mirror.log ]]
}

@test "one bad file installs nothing, and spoils nothing that was there" {
    start_mirror "$TABLES"
    echo _metrics.json >mirror.bad
    for mode in cut altered absent; do
        run -125 fetch $mode sapphirerapids
        assert_contains "$output" sapphirerapids_metrics.json
        assert_nothing_installed
    done
    fetch good sapphirerapids
    echo >>"$(find "$INSTALLED" -name '*_metrics.json')"
    cp -r "$INSTALLED" before
    run -125 fetch altered sapphirerapids
    diff -r before "$INSTALLED"
    run -0 fetch good sapphirerapids
    assert_equal "$(grep -c 'fetched$' <<<"$output")" 1
}
