#!/usr/bin/env bats
# Percentiles and histograms. `regions sleeps` prints each sleep's time from inside and from outside.
# shellcheck disable=SC2154,SC2030,SC2031 # bats shares $output

load ../helpers
load ../syscalls

# The exact percentile of a column of the file "durations": exact PERMILLE COLUMN
exact() { cut -d' ' -f"$2" durations | sort -n | awk -v p="$1" '{ v[NR] = $1 } END { print v[int((NR * p + 999) / 1000)] }'; }

assert_percentiles() {
    local pair
    for pair in p50=500 p90=900 p99=990 p999=999; do
        assert_between "$(($(exact "${pair#*=}" 1) * 97 / 100))" "$(count_of "region.${pair%=*}" "$1")" \
            "$(($(exact "${pair#*=}" 2) * 103 / 100))"
    done
}

@test "over runs and intervals, and from a recording, a percentile is within 3% of all the calls'" {
    events=(--region sleep -e 'region.p50,region.p90,region.p99,region.p999')
    cstat record -o runs.data -x, -r 3 "${events[@]}" regions sleeps 20 >durations 2>live
    assert_percentiles "$(<live)"
    assert_equal "$(cstat report -i runs.data -x, 2>&1)" "$(<live)"
    cstat -x, -o intervals -I 10 --summary "${events[@]}" regions sleeps 40 >durations
    assert_percentiles "$(sed -n 's/^ *summary,//p' intervals)"
}

syscall_percentiles() {
    counted --format ndjson -o counts -e 'syscall.clock_nanosleep.p50,syscall.*sleep.p99,syscall.sync.p50' \
        regions sleeps 40 >durations
    check "$(<counts)" "
value = {o['name']: o['value'] for o in objects() if o['type'] == 'counter'}
assert 0.97e6 <= value['syscall.clock_nanosleep.p50'] <= 1.03 * $(exact 500 1), value
assert 19.4e6 <= value['syscall.clock_nanosleep.p99'] <= 1.03 * $(exact 990 1), value
assert value['syscall.sync.p50'] is None, value"
}

@test "a syscall has percentiles, and none where it made no call" {
    under_each_collector syscall_percentiles
}

@test "percentiles work in metrics and gates" {
    run -0 cstat -x, --region sleep --define-metric 'tail=region.p99 / region.p50' regions sleeps 20
    assert_between 1.01 "$(awk -F, '$NF == "tail" { print $(NF - 1) }' <<<"$output")" 1000
    run -1 cstat compare -r 9 --region sleep --fail-if 'region.p99>10%' 'regions sleeps 1' 'regions sleeps 8'
    assert_contains "$output" region.p99
}

histogram_of_sleeps() {
    counted --histogram -s -j -o counts --export openmetrics:metrics --export html:page --export std:text \
        regions sleeps 40 >/dev/null
    check "$(<counts)" '
bins = [o for o in objects() if o.get("table") == "histogram" and o["counter"] == "syscall.clock_nanosleep"]
assert sum(b["calls"] for b in bins) == 40 and bins[0]["to"] > 1e6 and bins[-1]["to"] > 20e6, bins
assert all(a["to"] == b["from"] for a, b in zip(bins, bins[1:])), bins'
    check "$(<metrics)" '
from prometheus_client.openmetrics.parser import text_string_to_metric_families as parse
family = next(f for f in parse(text) if f.name == "cstat_duration_seconds")
value = {s.labels.get("le", s.name[23:]): s.value for s in family.samples
         if s.labels["event"] == "syscall.clock_nanosleep"}
assert value["0.000524288"] == 0 and value["0.016777216"] <= 38 and value["+Inf"] == 40, value
assert family.type == "histogram" and value["count"] == 40 and value["sum"] > 0.078, value'
    assert_contains "$(<page)" '<b>syscall.clock_nanosleep</b> calls'
    assert_matches "$(<text)" ' share +p50 +p99'
    assert_matches "$(<text)" $' syscall.clock_nanosleep\n +[0-9.]+ (m|µ)s to +[0-9.]+ ms +[0-9]+  [^ ]'
}

@test "--histogram holds every call, in each kind of output" {
    under_each_collector histogram_of_sleeps
}

@test "OpenMetrics sums the histograms of intervals" {
    cstat --histogram --region sleep -I 10 --format openmetrics -o metrics regions sleeps 30 >/dev/null
    assert_contains "$(<metrics)" 'cstat_duration_seconds_count{event="duration_time"} 30'
}

@test "--histogram is never dropped in silence" {
    assert_refused "--histogram needs something that is timed" --histogram true
    cstat record -o plain.data --quiet -s true
    run -0 cstat report -i plain.data --histogram
    assert_contains "$output" "record with --histogram"
}

@test "the table of -s has shares, and a total that includes what is cut" {
    all=$(cstat -x, -e syscall.all regions sleeps 3 2>&1)
    run -0 cstat --syscalls-top 1 regions sleeps 3
    assert_matches "$output" $'\n total +'"$(count_of syscall.all "$all") .* 100.00%"
    run -0 cstat -s regions sleeps 3
    assert_between 99.8 "$(awk '/^ -----/ { part++ } part == 1 { sum += $9 } END { print sum }' <<<"$output")" 100.2
}

@test "a gate on a percentile allows for the width of a bucket" {
    cstat record -o runs.data -r 2 --region sleep -e region.p50 regions sleeps 2 >/dev/null
    run -0 cstat compare -j -i runs.data -i runs.data --drift 0 --fail-if 'region.p50>1%'
    check "$(grep '^{' <<<"$output")" '
gate, = [row for row in objects() if row["table"] == "compare_gates"]
assert gate["verdict"] == "undecided" and gate["change_high"] >= 3.1, gate'
    run -0 cstat compare -i runs.data -i runs.data --drift 0 --fail-if 'region.p50>1%'
    assert_contains "$output" "a change of a percentile only to 3%"
}
