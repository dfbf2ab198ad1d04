#!/usr/bin/env bats
# Rows by scope together with repeats, intervals, recordings and the other tables.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; bats shares $output
load ../helpers
load ../syscalls
load ../tasks
load ../sim/sim

@test "a recording by program keeps the name of its first or only program" {
    for options in "" "-I 1000"; do
        # shellcheck disable=SC2086
        cstat record -o data -x, --per-comm $options -e task-clock waits spin 5 2>live
        run -0 cstat report -i data -x,
        assert_equal "$output" "$(cat live)"
        assert_contains "$output" "waits,"
    done
}

@test "a recording keeps --sort and --top for its own rows" {
    cstat record -o data --quiet --per-comm -e task-clock,max_rss --sort max_rss --top 1 \
        sh -c 'work spin 100; waits memory 10 turns; exit'
    run -0 cstat report -i data -x,
    assert_equal "$(awk -F, '$4 == "max_rss" { print $1 }' <<<"$output" | xargs)" "waits (others)"
    run -0 cstat report -i data -x, --sort task-clock
    assert_equal "$(awk -F, '$4 == "max_rss" { print $1 }' <<<"$output" | xargs)" "work (others)"
    run -0 cstat report -i data -x, --global
    assert_between 99 "$(count_of task-clock)" 1e6
    assert_refused "--annotate is not kept" record -o data --quiet --annotate main true
    run -0 cstat report -i data --syscalls-top 1
    assert_contains "$output" "--syscalls-top cuts nothing"
}

@test "a mean of peaks leaves out the runs without that program" {
    run -0 cstat -r 2 -x, --per-comm -e max_rss \
        sh -c '[ -e once ] || waits memory 30 turns; : >once'
    assert_between 30e6 "$(value_of waits max_rss)" 40e6
}

@test "a counter of the whole command gets no rows of zeros" {
    assert_refused "has no rows by process" --per-comm -e region.alone.calls regions nested
    assert_refused "has no rows by function" --per-function -e sim.instructions,syscall.read true
}

@test "a report refuses rows that regions cannot give, and the reverse" {
    cstat record -o by-region --quiet --per-region -n regions nested
    cstat record -o plain --quiet -e task-clock regions nested
    assert_refused "only within regions; choose one with --region" report -i by-region --global
    assert_refused "record it with --per-region" report -i plain --per-region
}

@test "a region that some runs lack is not called absent from all" {
    run -0 cstat -r 2 -e region.alone.calls sh -c '[ -e once ] || regions nested; : >once'
    assert_contains "$output" "in one run or more, no region 'alone' was counted"
}

@test "--top cuts the histograms and the blocked time too" {
    run -0 cstat --per-region -n --histogram --sort region.calls --top 1 --format ndjson regions nested
    check "$output" '
shown = {o["place"]["label"] for o in objects() if o["type"] == "counter"} - {"(others)"}
drawn = {o["place"]["label"] for o in objects() if o["type"] == "row"}
assert drawn == shown and "alone" not in drawn, (drawn, shown)'
    needs_bpf
    run -0 cstat --per-comm --waits --sort task-clock --top 1 sh -c 'sleep 0.05; work spin 100'
    assert_matches "$output" 'Blocked time by syscall.*\(others\)'
    assert_lacks "$output" nanosleep
}

@test "a tree by program is cut by the work done, not by the number of processes" {
    needs_perf_events
    run -0 on_machine sapphirerapids cstat --td-tree --per-comm --top 1 \
        sh -c 'sleep 0; sleep 0; waits spin 5 4; exit'
    assert_contains "$output" "Topdown tree of waits"
}

@test "the live view refuses a table for each row, unless --top limits them" {
    run -125 on_terminal cstat --per-process -s -I 100 --interval-clear true
    assert_contains "$output" "no room for each row's table of -s"
    run -0 on_terminal cstat --per-process -s -I 100 --interval-clear --top 1 true
}

@test "a sheet of intervals has one header, whatever tables end it" {
    cstat --waits -I 20 --summary --format sheet -o waits.csv -e task-clock sleep 0.1
    for _ in 1 2; do cstat record --output-dir job -I 20 -e task-clock sleep 0.1; done
    cstat report -i job --summary --format sheet -o summary.csv
    cstat report -i job --format sheet -o job.csv
    for sheet in waits.csv summary.csv job.csv; do
        check "$(cat "$sheet")" 'assert len({len(row) for row in rows()}) == 1, text'
    done
}

@test "metrics by program have no empty line for the events that are not supported" {
    run -0 as_nobody cstat --per-comm --metric-only -e task-clock,software/config=999/ true
    assert_matches "$output" $'\ntrue +[0-9.]+'
    assert_lacks "$output" "(total)"
}

@test "a group that a clock leads counts its members by thread" {
    needs_perf_events
    run -0 cstat -x, --per-thread -e '{task-clock,faults}' work faults 1000
    assert_between 1000 "$(value_of 'work-[0-9]+' faults)" 1200
}

@test "tracepoints by task add up, with those of the first exec and of each exit" {
    needs_tracepoints
    local -r events=sched:sched_process_exec,sched:sched_process_exit
    for rows in --per-thread --per-comm; do
        run -0 cstat -x, "$rows" -e "$events" sh -c '/bin/true; /bin/true; exit'
        assert_equal "$(value_of '.*' "${events%,*}") $(value_of '.*' "${events#*,}")" "3 3"
        assert_equal "$(value_of 'sh.*' "${events#*,}")" 0
    done
    run -0 cstat -x, --per-thread -e "$events" true
    assert_equal "$(cut -d, -f2 <<<"$output" | xargs)" "1 1"
}

@test "tracepoints that ptrace adds to get a warning, or perf's sums by thread" {
    needs_tracepoints
    run -0 cstat -x, --per-comm -e signal:signal_generate true
    assert_contains "$output" "# cstat: signal:signal_generate also counts the stops"
    run -0 cstat -x, --per-thread -e signal:signal_generate true
    assert_matches "$output" '^true-[0-9]+,0,'
}

@test "without BPF, the time that exits take is in no other thread's row" {
    run -0 as_nobody cstat -x, --per-thread -e task-clock waits execs 100
    assert_between 1 "$(value_of '.unattributed.' task-clock)" 1e6
    run -0 as_nobody cstat -x, --per-thread -e task-clock true
    assert_equal "${#lines[@]}" 1
    run -0 as_nobody cstat -x, --per-comm -I 50 -e task-clock sh -c 'waits execs 200; sleep 0.1'
    assert_contains "$output" "# cstat: the last interval also has the CPU time"
}

@test "--per-thread keeps perf's sums for a command that cannot be traced" {
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 # that check needs ptrace
    run -0 as_nobody cstat -n -s --quiet cstat -x, --per-thread -e faults work faults 1000
    assert_between 1000 "$(value_of 'work-[0-9]+' faults)" 1200
}

@test "under ptrace, task-clock needs no perf counter and misses no process" {
    local -r traced=(--syscall-collector ptrace --format ndjson -e "task-clock,syscall.read")
    needs_perf_events
    (($(paranoid_level) <= 2)) || skip "users may not count"
    run -0 as_nobody cstat "${traced[@]}" -r 2 sh -c 'unwaited 100; waits spin 50 2; exit'
    check "$output" '
clock = [o["count"] for o in objects() if o.get("name") == "task-clock"]
assert clock and all(195e6 < ns for ns in clock) and max(clock) < 1.9 * min(clock), clock'
    run -0 as_nobody cstat -vv "${traced[@]}" true
    assert_equal "$(grep -c '^perf_event_open task-clock.* pid [1-9]' <<<"$output")" 0
    run -0 as_nobody cstat -vv -e task-clock true
    assert_equal "$(grep -c '^perf_event_open task-clock.* pid [1-9]' <<<"$output")" 1
}

@test "a name cannot turn the direction of its row" {
    cp "$WORKLOADS/work" $'a\xe2\x80\xaeb'
    run -0 cstat -x, --per-comm -e task-clock ./a*b spin 1
    assert_contains "$output" 'a\xe2\x80\xaeb,'
}
