#!/usr/bin/env bats
# --td-tree and compare --topdown with the built-in levels, on simulated machines.
# shellcheck disable=SC2154 # bats sets $output
load ../helpers
load ../sim/sim

@test "the tree nests the shares over their thresholds, and marks and explains the bottleneck" {
    run -0 on_machine sapphirerapids cstat --td-tree true
    assert_contains "$output" "
   tma_retiring         37.3% of slots  #######.............
   tma_bad_speculation   8.8% of slots  ##..................
   tma_frontend_bound   22.1% of slots  ####................
     tma_fetch_latency  13.5% of slots  ###.................
   tma_backend_bound    31.8% of slots  ######..............
     tma_memory_bound   21.6% of slots  ####................ <- bottleneck
     tma_core_bound     10.2% of slots  ##..................

 Means:  The core waited for loads and stores.
 Try:    Touch less memory"
    assert_lacks "$output" topdown-retiring
    run -0 on_machine sapphirerapids cstat --td-tree --no-metric-only true
    assert_contains "$output" topdown-retiring
}

@test "-v shows every node, and --td-level cuts the tree" {
    run -0 on_machine sapphirerapids cstat --td-tree -v true
    assert_equal "$(grep -c '% of slots' <<<"$output")" 12
    run -0 on_machine sapphirerapids cstat --td-tree --td-level 1 true
    assert_matches "$output" "tma_backend_bound [^<]*<- bottleneck.*--td-level.2"
    assert_lacks "$output" tma_memory_bound
    run -125 on_machine sapphirerapids cstat --td-tree --td-level 3 true
    assert_contains "$output" "cstat doctor --fetch-tables"
    run -125 on_machine no-pmu cstat --td-tree true
    assert_contains "$output" "this machine offers none"
}

@test "children add up to their parent in every built-in tree" {
    for machine in skylakex sapphirerapids alderlake amdzen4 amdzen5; do
        run -0 on_machine $machine cstat --td-tree -v -j true
        check "$(grep '^{' <<<"$output")" '
inner = 0
for node in objects():
    parts = [child["share"] for child in objects()
             if (child["parent"], child["pmu"]) == (node["node"], node["pmu"])]
    inner += bool(parts)
    assert not parts or len(parts) == 2 and abs(sum(parts) - node["share"]) < 0.01, node
assert inner >= 4'
    done
}

@test "a hybrid CPU has a tree for each kind of core, within 80 columns" {
    run -0 on_machine alderlake cstat --td-tree true
    assert_matches "$output" "tree of cpu_core:.*memory_bound[^<]*<- bottleneck.*tree of cpu_atom:.*resource_bound[^<]*<- bottleneck"
    assert_contains "$output" "Counters ran for 30% of the time: on this kind of core alone"
    assert_between 60 "$(sed "/time elapsed/q" <<<"$output" | wc -L)" 80
    run -0 on_machine alderlake cstat --td-tree -a -A -j true
    check "$output" 'assert len({(row["place"], row["pmu"]) for row in objects()}) == 8'
}

@test "no bottleneck is named where a root is missing" {
    run -0 on_machine amdzen3 cstat --td-tree true
    assert_contains "$output" "No node is marked"
    assert_lacks "$output" "<- bottleneck"
}

@test "each place and interval has its tree, and other events keep their rows" {
    run -0 on_machine amdzen4 cstat --td-tree -j -a --per-socket -I 10 --interval-count 2
    check "$output" '
found = [(row["place"], row["time"]) for row in objects() if row["bottleneck"]]
assert len(set(found)) == 4 and {place for place, _ in found} == {"S0", "S1"}'
    run -0 on_machine sapphirerapids cstat --td-tree -e faults -M tma_retiring true
    assert_matches "$output" "faults.*37.3 %  tma_retiring.*Topdown tree"
    assert_lacks "$output" "%  tma_backend_bound"
}

@test "--top cuts the trees of many rows, and the rest are summed" {
    start sleep 300
    first=$PID
    start sleep 300
    run -0 on_machine sapphirerapids cstat --td-tree --per-thread -p "$first,$PID" \
        --sort tma_backend_bound --top 1 true
    assert_matches "$(sed -n 's/ Topdown tree of \(.*\):/\1/p' <<<"$output" | xargs)" \
        '^sleep-[0-9]+ \(others\) \(total\)$'
    assert_equal "$(grep -c 'tma_backend_bound  *31.8%' <<<"$output")" 3
}

@test "every writer gets the tree" {
    for format in csv json ndjson sheet markdown openmetrics; do
        run -0 on_machine sapphirerapids cstat --td-tree --format $format true
        assert_matches "$output" "bottleneck"
        assert_matches "$output" "tma_memory_bound"
    done
    run -0 on_machine alderlake cstat --td-tree --format html true
    assert_equal "$(grep -c '<mark>bottleneck' <<<"$output")" 2
    assert_contains "$output" '<b>tma_memory_bound</b></span><div class="bar"><i class=c0 style="width:21.6%">'
}

@test "a report shows the recorded tree, or makes one of recorded shares" {
    run -0 on_machine alderlake cstat record -o tree.data --td-tree true
    live=$output
    run -0 cstat report -i tree.data
    assert_equal "$output" "$live"
    run -0 cstat report -i tree.data --td-level 1 --td-tree
    assert_lacks "$output" tma_memory_bound
    on_machine sapphirerapids cstat record --quiet -o columns.data --topdown true
    run -0 cstat report -i columns.data --td-tree
    assert_matches "$output" "tma_backend_bound [^<]*<- bottleneck"
}

@test "compare --topdown tells which share moved" {
    on_machine icelake cstat record --quiet -o a.data -r 3 --topdown true
    on_machine sapphirerapids cstat record --quiet -o b.data -r 3 --td-tree true
    run -0 cstat compare --topdown -i a.data -i b.data
    assert_contains "$output" "tma_frontend_bound   19.0%  22.1%    +3.1  +3.1 to +3.1  <- moved most"
    assert_lacks "$output" topdown-fe-bound
    on_machine skylakex cstat record --quiet -o c.data -r 3 --td-tree true
    run -0 cstat compare -j -i b.data -i c.data
    check "$output" '
shares = [row for row in objects() if row["table"] == "compare_topdown"]
[mover] = [row for row in shares if row["moved_most"]]
assert len(shares) == 12 and mover["level"] == 2
assert all(abs(row["share"] - row["baseline"] - row["difference"]) < 1e-6 for row in shares)'
    run -0 on_machine alderlake cstat compare --td-level 2 -r 2 true 'sleep 0'
    assert_matches "$output" "tma_resource_bound \[cpu_atom\] +26.4%  26.4%.*No share clearly moved"
    run -125 on_machine no-pmu cstat compare --topdown true true
}
