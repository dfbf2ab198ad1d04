#!/usr/bin/env bats
# cstat record, and cstat report on what it wrote. tests/unit/recording.c cuts at every byte.
load ../helpers
load ../sim/sim

same_text() { diff <(grep -v '^# started on' "$1") <(grep -v '^# started on' "$2"); }

# replays 'OUTPUT OPTIONS' ARGUMENT...: a report must be what the run showed. With $MACHINE, the run
# is on that simulated machine, and the report is not.
replays() {
    local options
    read -ra options <<<"$1"
    rm -f live replay
    ${MACHINE:+on_machine "$MACHINE"} cstat -o live record -o data "${options[@]}" "${@:2}"
    cstat report -i data -o replay "${options[@]}"
    test -s live
    same_text live replay
}

has_lines() { (($(grep -c "$2" "$3") >= $1)); }

@test "a report is byte for byte the live output, in every format" {
    for format in '' '-x,' -j --metric-only '--format ndjson' '--format markdown' '--format html'; do
        replays "$format" -e task-clock,faults,duration_time,max_rss,cycles work faults 100
    done
    LOCPATH=$WORKLOADS/locales LC_ALL=de_DE.UTF-8 replays '' work faults 2000
    replays '' -n true
}

@test "so it is for every aggregation, on the recorded machine and not the reader's" {
    for rows in -a -A --per-core --per-cluster --per-cache --per-cache=L3 --per-die --per-socket --per-node; do
        MACHINE=skylakex replays '' -a "$rows" -e cycles,instructions,duration_time true
    done
    assert_contains "$(<replay)" N1
    MACHINE=alderlake replays -x, -a -A -I 10 --interval-count 2 --summary sleep 0.05
    MACHINE=skylakex replays '' -C 1,5 --per-socket -r 2 -e cycles true
}

@test "so it is for intervals, repeats and threads" {
    replays '' -I 10 --summary -e task-clock,faults sleep 0.05
    replays -x, -I 10 -r 2 --interval-count 1 -e task-clock sleep 0.03
    replays '' -r 4 --table --warmup 1 work faults 10
    replays '--format ndjson' -r 3 --per-thread true
    replays '' --timeout 10 sleep 100
    needs_perf_events
    start work threads 3000 'a,b' >ready
    eventually test -s ready
    ulimit -Hn | grep -qE '^.{5,}$|^[4-9]...$' || skip 'too few descriptors'
    replays '' --per-thread -p "$PID" -e faults:u true
}

@test "so it is for syscalls, whose counters and threads come as the run goes on" {
    replays '' -s -I 20 --summary sh -c 'sleep 0.05; work faults 1'
    assert_contains "$(<replay)" madvise
    replays '' --errno-summary --syscalls-top 3 -r 2 sh -c 'test -e none; true'
    replays -x, --per-thread -e 'syscall.*' -I 20 sh -c 'sleep 0.03; work naps 3'
}

@test "so it is for --topdown and other metrics, whose definitions are in the recording" {
    for machine in skylakex sapphirerapids alderlake amdzen4 neoverse-v1; do
        MACHINE=$machine replays '' --topdown true
        assert_contains "$(<replay)" retiring
        MACHINE=$machine replays '--metric-only -x,' --topdown -a --per-core true
    done
    MACHINE=sapphirerapids replays -j --topdown --td-level 2 -a -A -I 10 sleep 0.02
    run -0 cstat report -i data --no-metric-only
    assert_matches "$output" '[0-9] +[a-z/]*slots'
    echo '[{"MetricName": "cpus", "MetricExpr": "duration_time * 0 + #num_cpus"}]' >metrics.json
    on_machine skylakex cstat -o live record -o data --metrics-file metrics.json -M cpus true
    rm metrics.json
    cstat report -i data -o replay
    same_text live replay
    assert_matches "$(<replay)" '# +8[.0]* +cpus'
}

@test "a metric stands on the same counters as it did live, whatever their modifiers" {
    local MACHINE=skylakex metric=(--define-metric 'a=instructions / cycles')
    for events in '{cycles,instructions}:u' '{cycles,instructions}:k' cycles:u,cycles,instructions; do
        for levels in '' --all-user --all-kernel; do
            replays '--format ndjson' -e "$events" ${levels:+"$levels"} "${metric[@]}" true
        done
    done
    replays '--format ndjson' --topdown --metric-no-threshold true
    assert_lacks "$(<replay)" '"rating":"'
    replays '' -e '{cycles,instructions}:k' true
    assert_refused "no event 'instructions'" report -i data "${metric[@]}"
    run -0 cstat report -i data --define-metric 'a=instructions:k / cycles:k'
}

@test "so it is without privilege, where events lose the kernel's side after metrics have chosen them" {
    needs_perf_events
    for events in task-clock,faults,cs minor-faults:u,minor-faults '{minor-faults,task-clock}:u'; do
        for rows in --summary --per-thread; do
            as_nobody cstat -o live record -o data -e "$events" "$rows" -I 10 \
                --define-metric 'a=minor\-faults / duration_time' work faults 100
            as_nobody cstat report -i data -o replay
            assert_matches "$(<live)" ' a\b'
            same_text live replay
        done
    done
}

@test "so it is for cgroups" {
    needs_cpu_events
    cstat --quiet -a -e cpu-clock -G / --require true || skip 'cannot count in cgroups'
    replays '' -a -e cpu-clock,cs,faults -G /,,/ -I 10 --summary sleep 0.02
    replays -x, -A -e cs --for-each-cgroup / --define-metric 'a=2 * cs' true
    assert_contains "$(<replay)" ,cs,/,
}

@test "so it is on a terminal, in colour" {
    CSTAT_BUILD=$CSTAT_BUILD on_terminal "$ROOT/tests/sim/on-machine" skylakex \
        cstat record -o data --topdown -I 10 --interval-clear sleep 0.03 >live
    on_terminal cstat report -i data --interval-clear >replay
    assert_matches "$(<live)" $'\e\\[[0-9;]*3[12]m'
    cmp live replay
}

@test "a report computes new metrics from the recorded counts, or says what is missing" {
    on_machine skylakex cstat -x, -o live record -o data -e cycles,instructions true
    run -0 cstat report -i data -x, --define-metric 'twice=2 * cycles * #num_cpus / 8'
    assert_matches "$output" ",$((2 * $(count_of cycles "$(<live)")))[.0]*,twice"
    assert_refused page-faults report -i data --define-metric 'other=page-faults'
}

@test "a stream holds the same, with the topology" {
    on_machine skylakex cstat -o live record -a --per-core -e cycles true | cstat report -o replay
    same_text live replay
    assert_contains "$(<replay)" S1-D0-C1
}

@test "a report takes other rows than were recorded, and undoes options" {
    on_machine skylakex cstat -x, -o live record -o data -a --per-socket -e cycles true
    sum=$(awk -F, '/cycles/ { sum += $3 } END { printf "%.0f", sum }' live)
    run -0 cstat report -i data -x, --global
    assert_equal "$(count_of cycles)" "$sum"
    run -0 cstat -x, report -i data -A
    check "$output" "assert len(rows()) == 8 and sum(int(row[1]) for row in rows()) == $sum"
    cstat --quiet record -o data -r 2 --table -e duration_time,max_rss true
    run -0 cstat report -i data --no-table --per-thread
    assert_lacks "$output" Table
    assert_matches "$output" 'true-\* +[0-9]+ ns +duration_time'
    assert_refused 'no counts by CPU' report -i data -A
}

@test "record passes on the command's status; report exits 0, shows it and needs no privilege" {
    run -3 cstat record -o data sh -c 'exit 3'
    assert_equal "$(stat -c %a data)" 600
    chmod a+r data
    run -0 as_nobody cstat report -i data --format ndjson
    assert_contains "$output" '"exit":{"status":3,'
}

@test "the default is a piped stdout or stdin, else perf.data; perf's short words work" {
    ln -s "$CSTAT" perf
    run -0 ./perf stat rec -x, -e duration_time true
    live=$output
    run -0 ./perf stat rep -x, </dev/null
    assert_equal "$output" "$live"
    mv perf.data other
    run -0 cstat report -x, <other
    assert_equal "$output" "$live"
    run -0 sh -c 'cat other | cstat report -x,'
    assert_equal "$output" "$live"
    run -0 sh -c 'cstat record -e duration_time true | cstat report -x,'
    assert_equal "${#lines[@]}" 1
    test ! -e perf.data
}

@test "nothing but the recording enters a stream" {
    cstat record -o - --pre 'echo before' --export csv:- -e duration_time echo during >stream 2>text
    assert_matches "$(<text)" $'^before\nduring\n[0-9]+,ns,duration_time'
    run -0 cstat report -i stream
    cstat record -o /dev/stdout echo during >stream 2>text
    run -0 cstat report -i stream
    assert_refused 'would spoil the recording' record -o - touch ran
    test ! -e ran
}

@test "binary is never written to a terminal, nor read from one" {
    for path in - /dev/tty; do
        run -125 on_terminal cstat record -o "$path" true
        assert_contains "$output" 'is a terminal'
    done
    run -125 on_terminal cstat report -i -
    assert_contains "$output" 'stdin is a terminal'
}

@test "an existing file is untouched until the command has started, and then kept as .old" {
    echo first >data
    run -127 cstat record -o data ./none
    run -125 cstat record -o data -e nonsense true
    run -125 cstat record -o data --pre false true
    assert_refused 'overwrite the recording' -o data record -o ./data true
    assert_equal "$(<data) $(ls)" 'first data'
    assert_refused 'overwrite the recording' -o data.old record -o data true
    rm -f data.old
    ln -s data link
    run -0 cstat record -o link true
    assert_equal "$(<data.old) $(readlink link)" 'first data'
    run -0 cstat report -i data
    rm data.old && mkdir data.old
    assert_refused "cannot keep 'data'" record -o data touch ran
    assert_refused 'No such file' record -o none/data touch ran
    test ! -e ran
}

@test "a pipe shows each interval as it arrives, and after Ctrl-C the rest" {
    mkfifo pipe
    start env --default-signal=INT sh -c 'exec cstat report -x, <pipe 2>replay'
    reader=$PID
    start env --default-signal=INT cstat -x, -o live record -o pipe -I 20 -e duration_time sleep 100
    eventually has_lines 2 duration_time replay
    kill -INT "$reader" "$PID"
    finish "$reader"
    assert_equal "$status" 0
    finish
    diff <(grep duration_time live) <(sed '$d' replay)
    assert_contains "$(tail -n 1 replay)" "# cstat: the run was interrupted by signal 2"
}

@test "after kill -9 every whole round is there; SIGTERM finishes the file" {
    for case in KILL:125 TERM:0; do
        rm -f live data
        start cstat -x, -o live record -o data -I 10 -e duration_time sh -c 'echo $$ >pid; exec sleep 100'
        eventually has_lines 3 duration_time live
        eventually test -s pid
        kill "-${case%:*}" "$PID"
        finish
        [[ $case == TERM:* ]] || kill "$(<pid)"
        rm pid
        run "-${case#*:}" cstat report -x, -i data
        assert_contains "$output" "$(grep duration_time live)"
        [[ $case == TERM:* ]] || assert_contains "${lines[-1]}" 'cut short'
    done
}

@test "a measurement that broke off does not replay as a whole one" {
    for path in data -; do
        rm -f ran
        run -125 sh -c "cstat -o live record -o $path -r 5 --pre 'test ! -e ran' touch ran >stream"
        run -125 cstat report -i "$path" -o replay <stream
        assert_matches "$output" "broke off: --pre 'test ! -e ran' failed"
        same_text live replay
    done
}

@test "a cut recording of -r gives the mean of the whole runs" {
    cstat record -o - -r 5 -e duration_time true >stream
    offset=$(cstat report -D -i stream | awk '/^[0-9]/ { at = $1 } /^ +round/ && ++n == 4 { print at }')
    head -c "$((offset + 20))" stream >short
    run -125 cstat report -i short
    assert_contains "$output" '(3 runs)'
    assert_contains "${lines[-1]}" "cut short at offset $((offset + 20))"
    run -125 cstat report -D -i short
}

@test "a full disk is one error; the command goes on, and what was written stays readable" {
    run -125 cstat record -x, -e duration_time -o /dev/full true
    assert_equal "${lines[1]}" "cstat: cannot write the recording to '/dev/full': No space left on device"
    # shellcheck disable=SC2016 # the inner shell expands it
    run -125 bash -c 'ulimit -f 2; cstat record -x, -o data -I 1 -e duration_time sh -c "
        until test -s data && test \$(wc -c <data) = 2048; do sleep 0.02; done; sleep 0.02; touch ended"'
    assert_equal "$(grep -c 'File too large' <<<"$output")" 1
    test -e ended
    live=$output
    run -125 cstat report -x, -i data
    assert_contains "${lines[-1]}" 'cut short at offset 2048'
    assert_contains "$live" "${lines[0]}"$'\n'"${lines[1]}"
}

@test "a closed pipe ends the recording and its command" {
    run -0 timeout 20 bash -c 'cstat record -I 10 sleep 100 | head -c 1 >/dev/null'
    assert_equal "$output" ''
}
