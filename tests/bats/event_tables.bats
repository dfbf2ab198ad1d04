#!/usr/bin/env bats
# Events from JSON tables and libpfm4, on simulated machines.
# shellcheck disable=SC2016 # variables are named in messages
load ../helpers
load ../sim/sim

setup() {
    common_setup
    export SIM_ANY_EVENT=1 HOME=$PWD XDG_DATA_HOME='' XDG_DATA_DIRS=/nowhere CSTAT_PMU_EVENTS=''
    mkdir -p tables/x86/{new,old}
    printf '%s\n' Family-model,Version,Filename,EventType '# a comment' \
        'GenuineIntel-6-55-[01234],v1,old,core' 'GenuineIntel-6-(8F|55|97),v1,new,core' \
        >tables/x86/mapfile.csv
    echo '[{"EventName": "TOY.A", "EventCode": "0x11", "UMask": "0x2"}]' >tables/x86/old/toy.json
    cat >tables/x86/new/toy.json <<'END'
[{"EventName": "TOY.A", "EventCode": "0x12", "UMask": "0x3", "BriefDescription": "A toy"},
 {"EventName": "TOY.ALL", "EventCode": "0xB7, 0xBB", "UMask": "0x1", "CounterMask": "2",
  "Invert": "1", "EdgeDetect": "1", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x10001"},
 {"EventName": "INST_RETIRED.ANY", "UMask": "0x1"},
 {"EventName": "UNC_TOY", "EventCode": "5", "Unit": "Toy", "ScaleUnit": "64Bytes", "PerPkg": "1"}]
END
}

# encodings MACHINE ARGUMENT...: type:config:config1 of what is opened first for each name.
encodings() {
    on_machine "$1" cstat -vv "${@:2}" true 2>&1 |
        awk '/^perf_event_open/ && !seen[$2]++ { printf "%s%s:%s:%s", gap, $4, $6, $8; gap = " " }'
}

# refused MESSAGE ARGUMENT..., on Sapphire Rapids with the tables.
refused() {
    run -125 on_machine sapphirerapids cstat --pmu-events tables "${@:2}" true
    assert_contains "$output" "$1"
}

@test "a table's event works bare, in any case, and as a term that others are ORed into" {
    run encodings sapphirerapids --pmu-events tables \
        -e toy.a:u,TOY.ALL,cpu/Toy.A,cmask=1,umask=4/,cpu/event=toy.a/,inst_retired.any
    assert_equal "$output" "4:0x312:0 4:0x28401b7:0x10001 4:0x1000712:0 4:0x312:0 4:0xc0:0"
}

@test "the first row of the mapfile that covers the CPU wins, stepping included" {
    assert_equal "$(encodings skylakex --pmu-events tables -e toy.a)" 4:0x211:0
    copy_machine skylakex
    echo GenuineIntel-6-55-7 >machine/cpuid
    assert_equal "$(encodings ./machine --pmu-events tables -e toy.a)" 4:0x312:0
    run -125 on_machine amdzen4 cstat --pmu-events tables -e toy.a true
    assert_contains "$output" "unknown event 'toy.a'"
}

@test "the option beats the variable, which beats the XDG directories" {
    mkdir -p .local/share/cstat system/cstat
    cp -r tables system/cstat/pmu-events
    assert_equal "$(XDG_DATA_DIRS=/nowhere:$PWD/system encodings sapphirerapids -e toy.a)" 4:0x312:0
    cp -r tables .local/share/cstat/pmu-events
    sed -i s/0x12/0x13/ .local/share/cstat/pmu-events/x86/new/toy.json
    assert_equal "$(XDG_DATA_DIRS=$PWD/system encodings sapphirerapids -e toy.a)" 4:0x313:0
    export CSTAT_PMU_EVENTS=tables/x86/old
    assert_equal "$(encodings sapphirerapids -e toy.a)" 4:0x211:0
    assert_equal "$(encodings sapphirerapids --pmu-events tables/x86 -e toy.a)" 4:0x312:0
}

@test "a directory that is missing or holds no tables is refused" {
    mkdir empty
    assert_refused "cannot use --pmu-events 'nowhere': No such file" --pmu-events nowhere true
    assert_refused "--pmu-events 'empty' holds no tables" --pmu-events empty true
    CSTAT_PMU_EVENTS=nowhere assert_refused '$CSTAT_PMU_EVENTS' -e toy.a true
}

@test "arm64 matches by MIDR, and ArchStdEvent fills in what an entry lacks" {
    mkdir -p tables/arm64/arm/{later,n2}
    printf '%s\n' 0x00000000411fd490,v1,arm/later,core 0x00000000410fd490,v1,arm/n2,core \
        >tables/arm64/mapfile.csv
    echo '[{"EventName": "STD_A", "EventCode": "0x4004"}]' >tables/arm64/common.json
    echo '[{"ArchStdEvent": "std_a"}]' >tables/arm64/arm/n2/toy.json
    assert_matches "$(encodings neoverse-n2 --pmu-events tables -e std_a)" '^[0-9]+:0x4004:0$'
    printf '[\n{"ArchStdEvent": "STD_B"}]' >tables/arm64/arm/n2/toy.json
    run -125 on_machine neoverse-n2 cstat --pmu-events tables -e std_b true
    assert_contains "$output" "toy.json:2: no file beside mapfile.csv defines the ArchStdEvent"
}

@test "a BOM, CRLF, other letter case and numbers read like the clean file" {
    printf '\xef\xbb\xbf[\r\n{"eventname": "toy.a", "EVENTCODE": 18, "umask": 3, "Invert": false,\r
        "CounterMask": null, "Unknown": [1]}\r\n]\r\n' >tables/x86/new/toy.json
    sed -i 's/$/\r/' tables/x86/mapfile.csv
    assert_equal "$(encodings sapphirerapids --pmu-events tables -e TOY.A)" 4:0x312:0
}

@test "a faulty table is refused with its file, line and cause, if the run needs it" {
    bad=tables/x86/new/bad.json
    printf '[\n{"EventName": "BAD",\n "UMask" 1}]' >$bad
    refused "$bad:3:10: ':' expected" -e bad
    assert_equal "$(encodings sapphirerapids --pmu-events tables -e toy.a)" 4:0x312:0
    printf '[{},\n{"EventName": "BAD", "UMask": "many"}]' >$bad
    refused "$bad:2: the event 'BAD' has 'many' where a number must be" -e bad
    echo '[{"EventName": "BAD", "UMask": "0x100"}]' >$bad
    refused "$bad:1: cannot encode 'BAD': 0x100 is too large for the term 'umask'" -e bad
    echo '[{"EventName": "BAD"}' >$bad
    refused "$bad:2:0: ']' expected near end of file" -e bad
    printf '[{"EventName": "BAD"},\n]' >$bad
    refused "$bad:2:1: unexpected token near ']'" -e bad
    echo '[{"EventName": "BAD"}, 7]' >$bad
    refused "$bad:1:24: '{' must start an event" -e bad
    echo '{"Counters": [{"EventName": "bad"}]}' >$bad
    refused "not perf's schema" -e bad
    python3 -c 'print("[{\"bad\":" + "[" * 100000)' >$bad
    refused "nested more than 2048 deep" -e bad
    truncate -s 33M $bad
    refused "larger than a table may be, 32 MiB" -e bad
    echo 'GenuineIntel-6-8F,v1' >tables/x86/mapfile.csv
    refused "mapfile.csv:1: a row must be id,version,directory,type" -e bad
}

@test "a mistyped name gets the nearest one, and a missing PMU is named" {
    refused "did you mean 'toy.all'?" -e toy.alll
    refused "did you mean 'TOY.ALL'?" -e cpu/toy.alll/
    refused "did you mean 'topdown-retiring'?" -e topdown-retirin
    refused "did you mean 'max_rss'?" -e maxrss
    refused "that is a metric: use -M tma_retiring" -e tma_retiring
    refused "'UNC_TOY' needs the uncore_toy PMU, which this machine lacks" -e unc_toy
}

@test "an uncore event is summed over its unit's instances, or over the one of --pmu-filter" {
    needs_cpu_events
    for pmu in sys/bus/event_source/devices/uncore_toy_{0,1}; do
        mkdir -p "$pmu"/format
        echo 1 >"$pmu"/type
        echo 0 >"$pmu"/cpumask
        echo config:0-7 >"$pmu"/format/event
    done
    mkdir sys/devices && ln -s /sys/devices/system sys/devices/
    export SYSFS_PATH=$PWD/sys PERF_CPUID=GenuineIntel-6-8F-8
    run -0 cstat --pmu-events tables -vv -x, -e unc_toy true
    check "$output" 'assert text.count("\nunc_toy: 0:") == 2 and text.count(",Bytes,unc_toy,") == 1'
    run -0 cstat --pmu-events tables --pmu-filter uncore_toy_1 -v -x, -e unc_toy true
    check "$output" 'assert text.count("unc_toy: 0:") == 1'
}

@test "a per-package event is read on one CPU of each package" {
    copy_machine sapphirerapids
    echo 1 >machine/sys/bus/event_source/devices/msr/events/smi.per-pkg
    run -0 on_machine ./machine cstat -a -v -e msr/smi/ true
    assert_equal "$(awk '/^msr\/smi\/:/ { printf "%s", $2 }' <<<"$output")" 0:2:
}

@test "libpfm4 is asked last, with its own modifiers first" {
    [[ $(uname -m) == x86_64 ]] || skip "libpfm4 has only its own architecture's tables"
    export LIBPFM_FORCE_PMU=spr
    run encodings sapphirerapids -e uops_issued.any --pfm-events '{UOPS_ISSUED:ANY:c=1:e}'
    assert_equal "$output" "4:0x1ae:0 4:0x10401ae:0"
    run -0 on_machine sapphirerapids cstat -vv -e INST_RETIRED:ANY_P:u true
    assert_contains "$output" "exclude -kh"
    assert_contains "$output" "libpfm4 encoded INST_RETIRED:ANY_P:u as type 4, config 0xc0"
    echo '[{"EventName": "UOPS_ISSUED.ANY", "EventCode": "7"}]' >tables/x86/new/toy.json
    assert_equal "$(encodings sapphirerapids --pmu-events tables -e uops_issued.any)" 4:0x7:0
    refused "libpfm4 knows no event 'toy'" --pfm-events toy
    refused "libpfm4 cannot encode 'INST_RETIRED:NONE'" -e INST_RETIRED:NONE
    # Version 4.13 encodes this as `slots`.
    assert_lacks "$(encodings sapphirerapids -e topdown.bad_spec_slots)" 0x400
}

@test "without libpfm4 its names ask for the package, and other names are as before" {
    touch libpfm.so.4
    export LD_LIBRARY_PATH=$PWD
    refused "install the package libpfm4" --pfm-events INST_RETIRED
    refused "install the package libpfm4" -e INST_RETIRED:ANY_P
    refused "did you mean 'cycles'" -e cyclez
    assert_equal "$(encodings sapphirerapids --pmu-events tables -e toy.a)" 4:0x312:0
}

@test "report takes the metrics of the recorded CPU from --pmu-events" {
    echo '[{"MetricName": "toys", "MetricExpr": "TOY.A / TOY.A + 6"}]' >tables/x86/new/metrics.json
    echo '[{"MetricName": "toys", "MetricExpr": "1"}]' >tables/x86/old/metrics.json
    run -0 on_machine sapphirerapids cstat record -o toy.data --pmu-events tables -e toy.a true
    PERF_CPUID=GenuineIntel-6-55-4 run -0 cstat report -i toy.data --pmu-events tables -M toys \
        --metric-only -x,
    assert_equal "${lines[*]}" "toys, 7.00,"
    CSTAT_PMU_EVENTS=tables run -125 cstat report -i toy.data -M toys
    assert_contains "$output" "--pmu-events add metrics"
}

@test "a mapfile with CR line ends and quoted cells reads like the clean one" {
    sed -E 's/[^,]+/"&"/g' tables/x86/mapfile.csv | tr '\n' '\r' >mapfile.csv
    mv mapfile.csv tables/x86/
    assert_equal "$(encodings sapphirerapids --pmu-events tables -e toy.a)" 4:0x312:0
}
