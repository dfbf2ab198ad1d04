#!/usr/bin/env bats
# The vendors' own file formats, with made-up events and metrics, on simulated machines.
# shellcheck disable=SC2154,SC2016 # bats sets $output; a JSON key starts with a dollar
# shellcheck disable=SC2030,SC2031 # each test has its own environment
load ../helpers
load ../sim/sim
load tables_mirror

write_intel() {
    mkdir -p tables/perfmon/TOY tables/perfspect/cmd/metrics/resources/perfmon
    cd tables/perfmon || return
    cat >mapfile.csv <<'END'
Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name
GenuineIntel-6-8,V1,/TOY/small.json,core,,,
GenuineIntel-6-8F,V1,/TOY/core.json,core,,,
GenuineIntel-6-8F,V1,/TOY/bits.json,offcore,,,
GenuineIntel-6-8F,V1,/TOY/uncore.json,uncore,,,
GenuineIntel-6-8F,V1,/TOY/metrics.json,metrics,,,
GenuineIntel-6-8F,V1,/TOY/latency.json,retire latency,,,
GenuineIntel-6-55-[56],V1,/TOY/small.json,core,,,
GenuineIntel-6-97,V1,/TOY/small.json,hybridcore,0x20,0x1,Atom
GenuineIntel-6-97,V1,/TOY/core.json,hybridcore,0x40,0x1,Core
GenuineIntel-6-97,V1,/TOY/metrics.json,metrics,0x40,0x1,Core
END
    echo 'not read' >TOY/bits.json
    echo '{"Header": {}, "Events": [{"EventCode": "0x11", "EventName": "TOY.A"}]}' >TOY/small.json
    cat >TOY/core.json <<'END'
{"Header": {"Info": "toys"}, "Events": [
 {"BriefDescription": "Has \"{ and \\", "EventCode": "0x12", "UMask": "0x03", "EventName": "TOY.A",
  "CounterMask": "2", "MSRIndex": "0x00", "Errata": "null"},
 {"EventCode": "0x00", "UMask": "0x01", "EventName": "INST_RETIRED.ANY"},
 {"EventCode": "0x2A,0x2B", "UMask": "0x01", "EventName": "TOY:request=R:response=S",
  "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0X10001"},
 {"EventCode": "0x13", "UMask": "0x00", "UMaskExt": "0x01", "EventName": "TOY.WIDE"},
 {"EventCode": "0x14", "EventName": "TOY.NEW", "MSRIndex": "0x3E0", "MSRValue": "0x1"}
]}
END
    cat >TOY/uncore.json <<'END'
{"Header": {}, "Events": [
 {"Unit": "iMC", "EventCode": "0x05", "UMask": "0xcf", "EventName": "UNC_TOY", "Filter": "some prose"},
 {"Unit": "iMC", "EventCode": "0x00", "UMask": "0x01", "EventName": "UNC_TICKS", "Counter": "FIXED"}
]}
END
    echo '{"Platform": {}, "Data": {"TOY.A": {"MIN": 1, "MAX": 9, "MEAN": 2.5}}}' >TOY/latency.json
    python3 - >TOY/metrics.json <<'END'
import json
def node(name, level, value, limit, parent=None):
    return {"MetricName": name, "LegacyName": f"metric_{name}(%)", "Level": level, "Category": "TMA",
            "ParentCategory": parent, "UnitOfMeasure": "percent", "CountDomain": "Clocks_Estimated",
            "BriefDescription": f"What {name} is, e.g. this. More.", "LocateWith": " TOY.A;TOY.B",
            "Events": [{"Name": "TOY.A:c1", "Alias": "a"}], "Formula": f"{value} * a / ( a )",
            "Threshold": {"ThresholdMetrics": [{"Alias": "a", "Value": f"metric_{name}(%)"}],
                          "Formula": f"a > {limit}"}}
def plain(name, formula, events, constants=()):
    return {"MetricName": name, "Level": 1, "Formula": formula, "UnitOfMeasure": "",
            "Events": [{"Name": e, "Alias": a} for a, e in zip("ab", events)],
            "Constants": [{"Name": c, "Alias": a} for a, c in zip("cd", constants)]}
print(json.dumps({"Header": {}, "Metrics": [
    node("Frontend_Bound", 1, 16, 15), node("Bad_Speculation", 1, 4, 15),
    node("Backend_Bound", 1, 50, 20), node("Memory_Bound", 2, 30, 20, "Backend_Bound"),
    node("Near", 3, 25, 40, "Memory_Bound"), node("Far", 3, 12, 10),
    {**node("Core_Bound", 2, 20, 0, "Backend_Bound"),
     "Threshold": {"Formula": "metric_Core_Bound(%) >0.25 && metric_Backend_Bound(%) >0.1"}},
    node("Retiring", 1, 30, 70),
    plain("latency", "b if ( b > = 0 ) else #NA", ["TOY.A", "TOY.A:retire_latency"]),
    plain("sockets", "c * d + 0 * a", ["TOY.A:SUP"], ["SOCKET_COUNT", "20"]),
    plain("units", "a / b", ["UNC_TOY", "UNC_TOY:one_unit"])]}, indent=1))
END
    cd ../..
    echo '{"Far": {"issue": "", "tip": "Come <closer>."}}' \
        >tables/perfspect/cmd/metrics/resources/perfmon/tma_tuning_tips.json
}

write_arm() {
    mkdir -p tables/{telemetry,data/pmu}
    echo '{"0x41d49": {"name": "early"}, "0x410fd492": {"name": "late"}}' >tables/telemetry/mapping.json
    cat >tables/telemetry/late.json <<'END'
{"$schema": "", "events": {
  "TOY_A": {"title": "A }", "code": "0x8001", "accesses": ["PMU", "ETE"]},
  "TOY_TRACED": {"code": "0x8002", "accesses": ["ETE"]}},
 "metrics": {
  "frontend_bound": {"formula": "20 * TOY_A / TOY_A", "units": "percent of slots"},
  "backend_bound": {"formula": "60 * TOY_A / TOY_A", "units": "percent of slots"},
  "backend_mem_bound": {"formula": "90 * TOY_A / TOY_A", "units": "percent of cycles"},
  "toy_rate": {"formula": "3 * TOY_A / TOY_A", "units": "per cycle"}},
 "groups": {"metrics": {"Toys": {"title": "Toys", "metrics": ["toy_rate"]}}},
 "methodologies": {"topdown_methodology": {"decision_tree": {
  "root_nodes": ["frontend_bound", "backend_bound"],
  "metrics": [{"name": "backend_bound", "next_items": ["backend_mem_bound"]},
              {"name": "backend_mem_bound", "next_items": ["Toys", "backend_bound"]}]}}}}
END
    sed s/0x8001/0x8003/ tables/telemetry/late.json >tables/telemetry/early.json
    echo '{"cpus": [{"name": "Neoverse N1", "cpuid": "0x41d0c"}, {"name": "Neoverse N2", "cpuid": "0x41d49"}]}' \
        >tables/data/cpus.json
    echo '{"_type": "Events", "events": [{"code": 7}, {"code": 33, "name": "TOY_A"}]}' |
        tee tables/data/pmu/neoverse-n1.json >tables/data/pmu/neoverse-n2.json
}

write_amd() {
    local legacy=tables/perfspect/cmd/metrics/resources/legacy
    mkdir -p $legacy/{events,metrics}/x86_64/AuthenticAMD
    cat >$legacy/events/x86_64/AuthenticAMD/genoa.txt <<'END'
# toys
cpu/event=0x1a0,umask=0x1,name='toy.a'/,
cpu/event=0x1a0,umask=0x1,name='toy.a:k'/k,
cpu/event=0x76,name='ticks0'/,
instructions;

cpu/event=0x76,name='ticks1'/;
END
    cat >$legacy/metrics/x86_64/AuthenticAMD/genoa.json <<'END'
[{"name": "Toy Rate (MB/sec)", "expression": "[toy.a] / 1000"},
 {"name": "Toys txn", "expression": "[toy.a] / [TXN]"},
 {"name": "Pipeline Utilization - Frontend Bound (%)", "expression": "40 * [ticks0] / [ticks1]"},
 {"name": "Pipeline Utilization - Frontend Bound - Latency (%)", "expression": "30 * [ticks0] / [ticks1]"},
 {"name": "Pipeline Utilization - Retiring (%)", "expression": "60 * [ticks1] / [ticks1]"}]
END
}

setup() {
    common_setup
    export SIM_ANY_EVENT=1 XDG_DATA_DIRS=/nowhere CSTAT_PMU_EVENTS=$PWD/tables
}

# encodings MACHINE ARGUMENT...: config:config1 of what is opened first for each name.
encodings() {
    on_machine "$1" cstat -vv "${@:2}" true 2>&1 |
        awk '/^perf_event_open/ && !seen[$2]++ { printf "%s%s:%s", gap, $6, $8; gap = " " }'
}

# tree MACHINE OPTION...: node=share for each row, with a star on the bottleneck.
tree() {
    on_machine "$1" cstat --td-tree -x'|' "${@:2}" true 2>&1 |
        awk -F'|' '$1 == "topdown_tree" { printf "%s%s=%.0f%s", gap, $3, $6, $11 == "true" ? "*" : ""; gap = " " }'
}

refused() {
    run -125 on_machine "$1" cstat "${@:3}" true
    assert_contains "$output" "$2"
}

@test "Intel's events are encoded, with fields replaced after a plus" {
    write_intel
    assert_equal "$(encodings sapphirerapids -e toy.a,TOY.R.S,toy.a+c1+i1+u0x8,inst_retired.any+c3)" \
        "0x2000312:0 0x12a:0x10001 0x1800812:0 0x30000c0:0"
    assert_equal "$(encodings sapphirerapids -a -e unc_toy,unc_ticks)" "0xcf05:0 0xff:0"
    refused sapphirerapids "too large for the term 'umask'" -e toy.wide
    refused sapphirerapids "core.json:8: cannot encode 'TOY.NEW'" -e toy.new
    refused sapphirerapids "unknown event 'toy.a+x1'" -e toy.a+x1
    run -0 on_machine sapphirerapids cstat list pmu
    assert_contains "$output" 'Has "{ and'
    assert_contains "$output" toy.new
}

@test "Intel's mapfile is matched by whole fields, by stepping, and by kind of core" {
    write_intel
    refused skylakex "unknown event" -e toy.a
    assert_equal "$(encodings alderlake -e cpu_core/toy.a/,cpu_atom/toy.a/)" "0x2000312:0 0x11:0"
    copy_machine sapphirerapids
    echo GenuineIntel-6-55-6 >machine/cpuid
    assert_equal "$(encodings ./machine -e toy.a)" 0x11:0
    echo GenuineIntel-6-97-2 >machine/cpuid
    assert_equal "$(encodings ./machine -e toy.a)" 0x2000312:0
}

@test "Intel's tree has its thresholds, its levels and PerfSpect's advice" {
    write_intel
    assert_equal "$(tree sapphirerapids --td-level 3)" \
        "tma_retiring=30 tma_bad_speculation=4 tma_frontend_bound=16 tma_backend_bound=50 tma_memory_bound=30 tma_far=12*"
    run -0 on_machine sapphirerapids cstat --td-tree --td-level 3 --export html:page.html true
    assert_contains "$output" "Means:  What Far is, e.g. this."$'\n'
    assert_contains "$output" "Try:    Come <closer>. To find the code, sample the event toy.a."
    assert_contains "$(cat page.html)" "Come &#60;closer&#62;."
    run -0 on_machine sapphirerapids cstat --td-tree true
    assert_contains "$output" "--td-level 3."
}

@test "small cores keep the built-in shares beside the vendor's for the big ones" {
    write_intel
    assert_matches "$(tree alderlake)" "tma_memory_bound=30\* tma_retiring=26 .* tma_resource_bound=26\*$"
    run -0 on_machine alderlake cstat --topdown -x, true
    assert_equal "${lines[-1]}" 30.0,4.0,16.0,50.0,26.4,11.3,27.6,34.7,
}

@test "Intel's constants, latencies and single units have their values" {
    write_intel
    run -0 on_machine sapphirerapids cstat -a -x, --metric-only -M latency,sockets true
    assert_equal "${lines[-2]}" 2.50,40.00,
    assert_contains "${lines[-1]}" "# cstat: retirement latencies need sampling"
    run -0 on_machine sapphirerapids cstat -a -x, --metric-only -M units true
    assert_equal "${lines[-1]}" 4.00,
    run -0 on_machine sapphirerapids cstat record -o run.data -a -M sockets,latency true
    assert_contains "$output" "estimates from the vendor's means"
    run -0 cstat report -i run.data --per-socket -x, --metric-only
    assert_matches "$(grep ^S1 <<<"$output")" '^S1,4,20.00,'
}

@test "a recording keeps the vendor's tree, and needs no tables" {
    write_intel
    run -0 on_machine sapphirerapids cstat record -o run.data --td-tree --td-level 3 true
    live=$output
    rm -r tables
    run -0 cstat report -i run.data
    assert_equal "$output" "$live"
    run -0 cstat report -i run.data --td-tree -v
    assert_contains "$output" tma_near
}

@test "Arm's telemetry is chosen by revision, and its data files serve the other cores" {
    write_arm
    assert_equal "$(encodings neoverse-n2 -e toy_a)" 0x8001:0
    assert_equal "$(encodings neoverse-n2-r0p0 -e toy_a)" 0x8003:0
    assert_equal "$(encodings neoverse-n1 -e toy_a)" 0x21:0
    refused neoverse-n2 "unknown event" -e toy_traced
    assert_equal "$(tree neoverse-n2)" "frontend_bound=20 backend_bound=60 backend_mem_bound=90*"
    run -0 on_machine neoverse-n2 cstat --td-tree -M Toys true
    assert_contains "$output" "90.0% of its parent"
    assert_contains "$output" "-M Toys."
    assert_contains "$output" "3.00 per cycle  toy_rate"
}

@test "PerfSpect's metrics take rates, and copies of an event share a counter" {
    write_amd
    assert_equal "$(encodings amdzen4 -e toy.a,ticks1)" "0x1000001a0:0 0x76:0"
    assert_equal "$(tree amdzen4)" "retiring=60 frontend_bound=40 frontend_bound_latency=30*"
    assert_equal "$(encodings amdzen4 --td-tree)" 0x76:0
    SIM_FIXED_TIMES=1 run -0 on_machine amdzen4 cstat -j -M toy_rate true
    check "$output" '
toy, time = objects()
rate = float(toy["counter-value"]) / 1000 / (float(time["counter-value"]) / 1e9)
assert abs(float(toy["metric-value"]) / rate - 1) < 1e-6 and toy["metric-unit"] == "MB/sec  toy_rate"'
    refused amdzen4 "unknown metric" -M toys_txn
}

@test "a BOM and CRLF change nothing, and a damaged file is named" {
    write_intel
    write_arm
    write_amd
    before=$(tree sapphirerapids; tree neoverse-n2; tree amdzen4)
    find tables -type f -exec sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' {} +
    assert_equal "$(tree sapphirerapids; tree neoverse-n2; tree amdzen4)" "$before"
    sed -i 's/"0x13"/0x13/' tables/perfmon/TOY/core.json
    refused sapphirerapids "TOY/core.json:7: " -e toy.wide
    sed -i '5,$d' tables/perfmon/TOY/core.json
    refused sapphirerapids "TOY/core.json:5:" -e toy.a
    truncate -s 900 tables/perfmon/TOY/metrics.json
    refused sapphirerapids "TOY/metrics.json:" --td-tree
}

@test "a file is read only when it is needed" {
    write_intel
    echo broken | tee tables/perfmon/TOY/{metrics,uncore}.json
    on_machine sapphirerapids cstat -e toy.a true
    printf '\0' >tables/perfmon/mapfile.csv
    on_machine sapphirerapids cstat -e cycles,faults,slots true
}

@test "the vendors' files are found in a data directory, before the kernel's tables" {
    write_intel
    mkdir -p "$XDG_DATA_HOME/cstat" system/cstat/pmu-events/x86/model
    mv tables "$XDG_DATA_HOME/cstat/pmu-events"
    echo GenuineIntel-6-8F,v1,model,core >system/cstat/pmu-events/x86/mapfile.csv
    echo '[{"EventName": "TOY.A", "EventCode": "1"}, {"EventName": "TOY.Z", "EventCode": "2"}]' \
        >system/cstat/pmu-events/x86/model/toy.json
    export CSTAT_PMU_EVENTS='' XDG_DATA_DIRS=$PWD/system
    assert_equal "$(encodings sapphirerapids -e toy.a,toy.z)" "0x2000312:0 0x2:0"
    assert_equal "$(on_machine sapphirerapids cstat list --raw-dump pmu | xargs -n1 | grep -cx toy.a)" 1
}

@test "loose files work as a directory, and as --metrics-file" {
    write_intel
    mkdir loose
    cp tables/perfmon/TOY/{core,metrics}.json loose
    export CSTAT_PMU_EVENTS=loose
    assert_contains "$(tree icelake)" "tma_memory_bound=30*"
    mv loose/metrics.json .
    run -0 on_machine icelake cstat --metrics-file metrics.json -M tma_far -x, --metric-only true
    assert_equal "${lines[-1]}" 12.0,
}

@test "an unknown vendor's name tells of --fetch-tables, and IPC and CPI need no tables" {
    unset CSTAT_PMU_EVENTS
    refused sapphirerapids "cstat doctor --fetch-tables" -e no_such.event
    refused sapphirerapids "cstat doctor --fetch-tables" -e cpu/no_such.event/
    refused neoverse-v2 "cstat doctor --fetch-tables" -M Operation_Mix
    refused amdzen1 "--pmu-events" -M l2_cache
    run -0 on_machine sapphirerapids cstat -x, --metric-only -M IPC,cpi true
    check "${lines[-1]}" 'ipc, cpi = map(float, rows()[0][:2]); assert ipc > 1 and abs(ipc * cpi - 1) < 0.02'
}

@test "--fetch-tables installs nothing that is absent, cut short or not what was pinned" {
    write_intel
    mv tables/perfmon tables/intel-perfmon
    start_mirror tables
    run -125 fetch absent sapphirerapids
    assert_matches "$output" "cannot fetch http://127.*/intel-perfmon/mapfile.csv: .*404"
    run -125 fetch cut sapphirerapids
    assert_contains "$output" "cannot fetch"
    run -125 fetch good sapphirerapids
    assert_contains "$output" "its SHA-256 differs"
    assert_nothing_installed
    rm mirror.log
    run -125 fetch good amdzen1
    assert_contains "$output" "no tables for this CPU (AuthenticAMD-23"
    XDG_DATA_HOME='' HOME='' run -125 fetch good sapphirerapids
    assert_contains "$output" "set HOME or XDG_DATA_HOME"
    CSTAT_TABLES_URL=$(cat mirror.url)/good run -125 on_machine sapphirerapids \
        env PATH=/nowhere "$CSTAT" doctor --fetch-tables
    assert_contains "$output" "install the package curl"
    [[ ! -e mirror.log ]]
}

@test "a signal ends --fetch-tables, and leaves no file" {
    write_intel
    mv tables/perfmon tables/intel-perfmon
    start_mirror tables
    CSTAT_TABLES_URL=$(cat mirror.url)/stalled start "$ROOT/tests/sim/on-machine" sapphirerapids \
        cstat doctor --fetch-tables
    eventually test -s mirror.log
    kill "$PID"
    finish
    assert_equal "$status" 143
    assert_nothing_installed
}

@test "install-vendor-tables takes the tables with their licence, or nothing" {
    write_intel
    run -1 "$ROOT/scripts/install-vendor-tables" tables out
    assert_contains "$output" "has no LICENSE"
    [[ ! -e out ]]
    touch tables/{perfmon,perfspect}/LICENSE
    "$ROOT/scripts/install-vendor-tables" tables prefix/share/cstat/pmu-events
    ls prefix/share/cstat/pmu-events/intel-perfmon/LICENSE
    [[ ! -e prefix/share/cstat/pmu-events/intel-perfmon/TOY/bits.json ]]
    install -D "$CSTAT" prefix/bin/cstat
    CSTAT_PMU_EVENTS='' on_machine sapphirerapids prefix/bin/cstat -e toy.a true
}
