#!/usr/bin/env bats
# cstat report on what other programs, and earlier releases, have written.
load ../helpers

# make_data FILE EXPRESSION: write what the expression over perfdata.py gives.
make_data() {
    PYTHONPATH=$ROOT/tests/bats python3 -SB -c "
from perfdata import *
open('$1', 'wb').write($2)"
}

# Each row's place and count, from CSV.
places() { awk -F, '!/^#/ { printf "%s=%s ", $1, $(NF - 6) }' <<<"$output"; }

@test "files and streams in either byte order, with any attr size and CPU map, give the same counts" {
    PYTHONPATH=$ROOT/tests/bats python3 -SB -c '
from perfdata import *
for order in "<>":
    for size, cpus in (64, "list"), (112, "mask32"), (136, "mask64"), (144, "range"), (256, "list"):
        data = PerfData(order, size).head(cpus).counts()
        open(f"{ord(order)}-{size}.file", "wb").write(data.file())
        open(f"{ord(order)}-{size}.stream", "wb").write(data.stream())'
    files=(*.file *.stream)
    assert_equal "${#files[@]}" 20
    for file in "${files[@]}"; do
        run -0 cstat report -A -x, -i "$file"
        assert_equal "$(places)" 'CPU0=1 CPU1=10 CPU2=100 CPU3=1000 '
        assert_contains "$output" ,page-faults:u,
    done
}

@test "both numberings of the aggregation mode give the recorded rows" {
    core='S0-D0-C0=11 S1-D0-C5=1100 ' node='N0=101 N1=1010 '
    for case in "4,None:$core" "6,5:$core" "7,None:$node" "9,5:$node" '2,5:S0=11 S1=1100 ' \
        '5,5:S0-D0-L2-ID0=11 S1-D0-L2-ID0=100 S1-D0-L2-ID3=1000 '; do
        terms=${case%%:*}
        make_data f "PerfData('>').topology().head('range', ${terms/,/,0,}).counts().file()"
        run -0 cstat report -x, -i f
        assert_equal "$(places)" "${case#*:}"
    done
    for terms in 5,0,None 7,0,5; do
        make_data f "PerfData().head('task', $terms, [(7, b'a'), (8, b'b')]).stat(-1, 3).stat(-1, 4, 1).round().file()"
        run -0 cstat report -x, -i f
        assert_equal "$(places)" 'a-7=3 b-8=4 '
    done
}

@test "a topology that perf did not record is not guessed" {
    make_data stream 'PerfData().head(mode=2).counts().stream()'
    assert_refused 'no topology' report --per-core -i stream
    run -0 cstat report -x, -i stream
    assert_contains "$output" 'no topology'
    assert_equal "$(places)" 'CPU0=1 CPU1=10 CPU2=100 CPU3=1000 '
    make_data file 'PerfData().topology().head().counts().file()'
    assert_refused 'lacks that level' report --per-cluster -i file
}

@test "perf's running totals become intervals, and add up for --summary" {
    make_data f 'PerfData().head("task", interval=1).stat(-1, 75).round(False, 10).stat(-1, 75).round(False, 20).stat(-1, 80, time=2000).round(False, 30).stat(-1, 99, time=3000).stream()'
    run -0 cstat report -x, --summary -i f
    assert_equal "$(cut -d, -f2 <<<"$output" | xargs)" '75 0 5 80'
}

@test "no enabled time is an idle task's 0, unless it is a command's counter that never started" {
    for case in '-D 900 true:<not counted>' '-p 7:0'; do
        make_data f "PerfData().command_line('perf stat record ${case%:*}').head('task').stat(-1, 0, time=0).round().file()"
        run -0 cstat report -x, -i f
        assert_equal "$(count_of page-faults:u)" "${case#*:}"
    done
    make_data f 'PerfData().head("task", interval=1).stat(-1, 0, time=0).round(False, 10).stat(-1, 75).round(False, 20).stat(-1, 75).round(False, 30).stream()'
    run -0 cstat report -x, -i f
    assert_equal "$(cut -d, -f2 <<<"$output" | paste -sd/)" '<not counted>/75/0'
}

@test "the title of perf's file names what was counted" {
    for case in "stat -x , record -o f -e cs ls -l:'ls -l'" "stat rec -aI100 --pre x -- make:'system wide'" \
        "stat record --pid 7 sleep 1:process id '7'"; do
        cpus=task && [[ $case != *wide* ]] || cpus=list
        make_data f "PerfData().command_line('perf ${case%%:*}').head('$cpus').stat(-1, 1).round().file()"
        run -0 cstat report -i f
        assert_contains "$output" "stats for ${case#*:}:"
    done
}

@test "samples are not a stat recording, but -D lists them" {
    for form in file stream; do
        make_data f "PerfData(period=4000).add(SAMPLE, bytes(24)).add(200, b'').$form()"
        assert_refused "'f' is not a stat recording" report -i f
        run -0 cstat report -D -i f
        assert_contains "$output" ' SAMPLE size 32'
        assert_contains "$output" ' #200 size 8'
    done
    echo 'some text' >f
    assert_refused 'is no perf.data' report -i f
}

@test "-D shows stat records in full, and trace errors in each layout; a report counts those" {
    make_data f 'PerfData(">").head().trace_error(0, b"old").trace_error(1, b"new\x1b").trace_error(2, b"x" * 64).counts().file()'
    run -0 cstat report -D -i f
    assert_contains "$output" 'CPU_MAP size 16: 0-3'
    assert_contains "$output" 'STAT size 48: id 700 cpu 3 thread 0 value 1000 enabled 1000 running 1000'
    assert_contains "$output" 'STAT_ROUND size 24: final time 1.000000000'
    assert_contains "$output" 'error type 1 time 0 cpu 2 pid 10 tid 11 ip 0xabc code 5: old'
    assert_contains "$output" 'time 12.000000034 cpu 2 pid 10 tid 11 ip 0xabc code 5: new\x1b'
    assert_matches "$output" $'time 12.000000034 machine_pid 77 vcpu 3 cpu 2 [^\n]*: x{64}\n'
    run -0 cstat report -x, -i f
    assert_contains "$output" '3 instruction trace errors'
    assert_equal "$(count_of page-faults:u)" 1111
}

@test "--itrace=d writes each queue's payloads, in the configured directory if there is one" {
    make_data f 'PerfData(period=1).auxtrace(0, b"one").add(SAMPLE, bytes(8)).auxtrace(26, b"z" * 300000).auxtrace(0, b"two").stream()'
    printf '[auxtrace]\ndumpdir = out\n' >config
    run -0 env PERF_CONFIG=config cstat report --itrace=d -i f
    assert_contains "$output" "warning: auxtrace.dumpdir 'out' is missing"
    run -0 cstat report --itrace=d -i f
    assert_lacks "$output" warning
    assert_equal "$(<aux.smp.00) $(wc -c <aux.smp.1a)" 'onetwo 300000'
    mkdir out
    run -0 env PERF_CONFIG=config cstat report -D --itrace=d -i f
    assert_contains "$output" 'AUXTRACE size 48: payload 300000'
    cmp aux.smp.00 out/aux.smp.00
    cmp aux.smp.1a out/aux.smp.1a
    assert_refused "takes only 'd'" report --itrace=i -i f
}

@test "sizes and counts are checked before they are believed" {
    huge='b"\xff" * 7 + b"\x0f"'
    file='PerfData().topology().head().counts().file()'
    [[ -n ${SANITIZED-} ]] || ulimit -v 200000
    for data in "PerfData().add(THREAD_MAP, $huge).stream()" "PerfData().add(STAT_CONFIG, $huge).file()" \
        'PerfData().add(CPU_MAP, b"\1\0\xff\xff\4\0").stream()' 'PerfData().stream() + bytes(8)' \
        'PerfData().head().stat(1 << 30, 1).stream()' 'PerfData().head().stat(0, 1, 9).stream()' \
        "PerfData().add(AUXTRACE, $huge + bytes(32)).file()" \
        "PerfData().message(b'\3' + $huge).stream()" \
        "(f := $file)[:16] + $huge + f[24:]" "(f := $file)[:32] + $huge + f[40:]" \
        "(f := $file)[:248] + $huge + f[256:]" \
        "$file.replace(b'\2\0\0\0@', b'\xff\xff\xff\x7f@')"; do
        make_data f "$data"
        assert_refused 'is damaged at offset ' report -i f
    done
}

@test "items and fields of a later cstat are skipped, and a later version is refused" {
    session='\x03\x08\x09\x01T\x10\x01\xc8\x01\x07' counter='\x09\x0d\x05\x01c\x14\x80\x80\x80\x80\x80\x80\x80\x80\x40'
    make_data f "PerfData().message(b'$session\x7f\x02??$counter').message(b'\x13\x04\x06\x01\x0c\x15\x15\x04\x02\x01\x08\x01').message(b'\x17\0').stream()"
    run -0 cstat report -x, -i f
    assert_equal "$(count_of c)" 42
    make_data f 'PerfData().message(b"", 3).stream()'
    assert_refused 'format version 3' report -i f
}

@test "report refuses what it cannot use, and never overwrites its input" {
    make_data perf.data 'PerfData().head().counts().file()'
    cp perf.data copy
    assert_refused 'overwrite the recording' report -i perf.data -o ./perf.data
    assert_refused 'overwrite the recording' report -i perf.data --export csv:perf.data
    assert_refused 'no counts by thread' report -i perf.data --per-thread
    assert_refused 'holds one' report -i perf.data --table
    assert_refused '-i FILE' report perf.data
    assert_refused 'has its events' -e cs report
    assert_refused "cannot read 'none': No such file" report -i none
    cmp perf.data copy
}

# These two files must never be made anew: they stand for what users have kept.
@test "a file of format version 1 gives its topology, intervals and metrics" {
    run -0 cstat report -x, -i "$ROOT/tests/recordings/version-1.data"
    assert_contains "$output" '0.020145771,S1-D0-C0,1,22.0,3.7,8.4,65.9'
    run -0 cstat report -x, --global --no-metric-only -i "$ROOT/tests/recordings/version-1.data"
    assert_contains "$output" '0.013655605,60960000000,,slots,6000000000,100.00,'
    assert_contains "$output" 'summary,31616691,ns,duration_time,'
    run -0 cstat report --format ndjson -i "$ROOT/tests/recordings/version-1.data"
    assert_contains "$output" '"example"'
}

@test "a stream of format version 1 gives its runs, threads, statuses and syscall times" {
    run -0 cstat report -i "$ROOT/tests/recordings/version-1.stream"
    assert_contains "$output" "'work naps 2' (3 runs)"
    assert_matches "$output" 'work-\* +29 +faults +\( \+- +5.62% \)'
    assert_matches "$output" '<not supported> +cycles.*no hardware counters'
    assert_matches "$output" 'clock_nanosleep +2 +0 +2.172 +1.081 +1.086 +1.093 +0.18%'
    assert_matches "$output" '0.02393 .*0.00335 .*0.01174 '
    assert_contains "$output" '0.000471000 seconds user'
}

@test "a file of format version 2 gives its scopes, patterns and distributions" {
    run -0 cstat report -i "$ROOT/tests/recordings/version-2.data" -x,
    assert_contains "$output" "job-500,1000,,syscall.getppid,"
    assert_contains "$output" "job-500#2,1,,syscall.getppid,"
    assert_contains "$output" ",ns max"
}
