#!/usr/bin/env bats
# The openmetrics and sheet formats, read by the programs that they are for.
load ../helpers
load ../writers/writers
load ../sim/sim

setup_file() {
    PROMETHEUS=$("$ROOT/tests/writers/fetch-prometheus")
    export PROMETHEUS
}

passes_promtool() { "$PROMETHEUS/promtool" check metrics <"$1" || fail "in: $(cat "$1")"; }

@test "promtool accepts every kind of result" {
    local both=(--quiet --export openmetrics:plain --export openmetrics:typed.prom) arguments
    while read -ra arguments; do
        on_machine sapphirerapids cstat "${arguments[0]}" "${both[@]}" "${arguments[@]:1}"
        passes_promtool plain
        passes_promtool typed.prom
    done <<'END'
-aA -I 10 true
-r2 -e task-clock,faults,faults,max_rss,duration_time,software/config=99/ true
--errno-summary --per-thread -e task-clock ls -d .
-a --per-socket --topdown true
-a -M TopdownL2 -I 10 true
END
    cstat compare -r 3 --fail-if 'task-clock>1000000%' --format openmetrics -o compared true true
    passes_promtool compared
    cstat --quiet --export openmetrics:- -I 10 sleep 0.05 | passes_promtool /dev/stdin
}

scrape() {
    read_back "
import urllib.request
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
found = samples(direct.open('http://127.0.0.1:$1/metrics').read().decode() + '# EOF\n', False)
assert sample(found, 'node_textfile_scrape_error') == 0
print(sample(found, 'cstat_event_seconds_total', event='cpu-clock', socket='0'))"
}

has_grown() { awk -v before="$1" -v now="$(scrape "$2")" 'BEGIN { exit !(now > before) }'; }

@test "node_exporter serves live values from the example unit's command" {
    needs_cpu_events
    local command port first
    read -ra command < <(sed -n "s|^ExecStart=||; T; s|15000|50|; s|\${FILE}|$PWD/cstat.prom|p" \
        "$ROOT/examples/cstat-prometheus.service")
    start "${command[@]}"
    eventually grep -q EOF cstat.prom
    start "$PROMETHEUS/prometheus-node-exporter" --web.listen-address 127.0.0.1:0 \
        --collector.disable-defaults --collector.textfile --collector.textfile.directory "$PWD" 2>log
    eventually grep -q 'Listening on.*127.0.0.1:[1-9]' log
    port=$(sed -n 's/.*Listening on.*127.0.0.1:\([1-9][0-9]*\).*/\1/p' log)
    first=$(scrape "$port")
    assert_between 0.001 "$first" 1000000
    eventually has_grown "$first" "$port"
}

@test "pandas reads a sheet as numbers, with no options" {
    cstat --format sheet -o sheet -s -r 3 -e task-clock,faults,software/config=99/ true
    cstat --format sheet -o commas -x ';' --decimal-comma -r 3 -e task-clock,faults true
    read_back '
import pandas
for frame in pandas.read_csv("sheet"), pandas.read_csv("commas", sep=";", decimal=","):
    assert list(frame["run"]) == [1, 2, 3] and frame["task-clock (msec)"].min() > 0
    assert list(frame.select_dtypes("object")) in ([], ["notes"])'
}
