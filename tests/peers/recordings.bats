#!/usr/bin/env bats
# perf reads cstat's recordings, and cstat reads perf's.
load ../helpers
load ../sim/sim

RECORDINGS=$CORPUS/recordings

# The rows of a text report, without metrics, sorted. perf says "not counted" of an idle task, and
# gives an unsupported event one CPU.
rows_of() {
    sed -E 's/#.*\(/(/; s/#.*//; s/ +[0-9]+ +<not supported>/ <not supported>/' "$@" |
        grep -vE 'Performance counter|seconds (user|sys)|peak memory|Note:|^ *$' |
        awk '{ $1 = $1; print }' | sort
}

@test "every recording of the corpus gives what perf showed live" {
    count=0
    for data in "$RECORDINGS"/*.data; do
        name=${data%.data} && name=${name%.pipe}
        [[ $name != */perf-7.2-default ]] || continue # it comes without text: see below
        [[ -s $name.live.txt ]] && expected=$name.live.txt || expected=$name.report.txt
        cstat report -i "$data" 2>ours
        idle= && [[ $name == *group-too-large ]] || idle='s/<not counted> msec/0.00 msec/; s/<not counted>/0/'
        diff <(rows_of ours) <(sed "$idle" "$expected" | rows_of)
        [[ $data == *.pipe.data ]] || diff <(grep 'stats for' ours) <(grep 'stats for' "$expected")
        count=$((count + 1))
    done
    assert_between 14 "$count" 1000
}

@test "the default recording of perf 7.2 gives the counts that it printed" {
    run -0 cstat report -x, -i "$RECORDINGS/perf-7.2-default.data"
    assert_equal "$(count_of page-faults) $(count_of task-clock)" "52 1.62"
    assert_equal "$(count_of duration_time)" 2147860
}

@test "and in each aggregation what perf reported on the recording machine" {
    for expected in "$RECORDINGS"/*.report-*.txt; do
        rows=${expected##*.report-} && rows=${rows%.txt}
        data=${expected%.report-*}.data
        [[ $rows == A ]] && option=-A || option=--$rows
        [[ -e $data ]] || data=${data%.data}.pipe.data
        if [[ $data == *.pipe.data && $rows != A ]]; then
            assert_refused 'no topology' report -i "$data" "$option"
            continue
        fi
        cstat report -i "$data" "$option" 2>ours
        diff <(rows_of ours) <(rows_of "$expected")
    done
}

# perf_agrees ARGUMENT...: perf shows the counts of the live run, from a file and from a stream.
perf_agrees() {
    cstat -o live record -o data "$@"
    perf stat report -i data 2>perfs
    diff <(rows_of live | sed -E 's/ \(.*| \+-.*//' | grep -v '^0\.') <(rows_of perfs | grep -v '^0\.')
    cstat -o live record "$@" | perf stat report 2>perfs
    diff <(rows_of live | sed -E 's/ \(.*| \+-.*//' | grep -v '^0\.') <(rows_of perfs | grep -v '^0\.')
}

@test "perf stat report shows cstat's counts: one run, means, syscalls, CPUs" {
    needs_root
    perf_agrees -e task-clock,faults,duration_time,max_rss work faults 100
    grep -q ' faults' perfs
    perf_agrees -r 3 -e faults,cs work faults 100
    perf_agrees -e 'syscall.*,syscall.kill' work naps 3
    grep -qE ' 3 +syscall.clock_nanosleep' perfs
    for rows in -a -A --per-socket --per-die; do
        perf_agrees -a "$rows" -e cpu-clock,faults true
    done
}

@test "perf sums a file by the recorded topology" {
    on_machine skylakex cstat --quiet record -o data -a -e cycles,instructions true
    for rows in --per-socket --per-core --per-node; do
        diff <(cstat report -i data "$rows" 2>&1 | rows_of) <(perf stat report -i data "$rows" 2>&1 | rows_of)
    done
}

@test "perf script shows cstat's intervals, from both forms" {
    needs_perf_events
    for output in data -; do
        cstat -x, -o live record -o "$output" -I 10 -e faults:u work naps 30 >stream
        perf script -i "$output" <stream >shown
        # Some versions show running totals.
        counts=$(awk 'NR > 1 { print $3 }' shown | xargs)
        [[ $counts == "$(awk -F, '/faults/ { print $2 }' live | xargs)" ]] ||
            assert_equal "$counts" "$(awk -F, '/faults/ { print sum += $2 }' live | xargs)"
    done
}

@test "perf reads a file with a tracepoint" {
    needs_root
    with_tracefs true || skip 'cannot mount tracefs'
    with_tracefs cstat --quiet record -o data -e syscalls:sys_enter_clock_nanosleep work naps 7
    run -0 unshare -m perf stat report -i data
    assert_matches "$output" ' 7 +syscalls:sys_enter_clock_nanosleep'
}

@test "cstat reads what the installed perf writes, and refuses its samples" {
    needs_root
    perf stat record -o data -e task-clock,faults,duration_time work faults 100 2>live
    diff <(cstat report -i data 2>&1 | rows_of) <(rows_of live)
    perf record -q -o samples -e cpu-clock work spin 20
    assert_refused 'not a stat recording' report -i samples
    run -0 cstat report -D -i samples
    assert_contains "$output" ' SAMPLE size '
    run -0 sh -c 'perf record -q -o - -e cpu-clock work spin 20 | cstat report -D'
    assert_contains "$output" ' SAMPLE size '
}
