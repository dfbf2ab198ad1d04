#!/usr/bin/env bats
# A number that would mislead is put right, or the run says what is wrong with it.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats and helpers share variables; scripts for sh

load ../helpers
load ../syscalls
load ../sim/sim
load ../writers/writers

start_family() {
    start sh -c 'for _ in 1 2; do $1 3>&- & echo $! >>children; done; echo >ready; wait' sh "$1"
    eventually test -s ready
    mapfile -t -O "${#STARTED[@]}" STARTED <children
}

@test "-p says how many children it leaves out, in CSV too if they ran" {
    needs_perf_events
    start_family 'syscalls mark 1000000000000'
    local first before
    first=$(head -1 children)
    ticks() { awk '{ print $14 + $15 }' "/proc/$1/stat"; }
    export -f ticks
    before='t=$(ticks $0); while [ "$(ticks $0)" = $t ]; do sleep 0.02; done'
    run -0 cstat -x, -e task-clock -p "$PID" bash -c "$before" "$first"
    assert_matches "$output" '# cstat: the target had 2 child processes .* [12] ran meanwhile; --children'
    run -0 cstat -e task-clock -p "$PID" -p "$(<children)" true
    assert_lacks "$output" Warning
}

@test "idle children of -p get a warning in text alone" {
    needs_perf_events
    start_family 'sleep 60'
    for child in $(<children); do eventually grep -q '(sleep) S' "/proc/$child/stat"; done
    run -0 cstat -e task-clock -p "$PID" true
    assert_contains "$output" "Warning: the target had 2 child processes"
    run -0 cstat -x, -e task-clock -p "$PID" true
    assert_lacks "$output" "# cstat"
}

@test "children that no one waits for count, or are said to be missing" {
    needs_perf_events
    (($(paranoid_level) <= 2)) || skip "users may not count"
    run -0 as_nobody cstat -x, -e task-clock unwaited 200
    assert_between 190 "$(count_of task-clock)" 1e6
    run -0 as_nobody cstat -x, -e user_time unwaited 200
    assert_contains "$output" "# cstat: user_time, user and sys time and peak memory lack"
    run -0 cstat -e task-clock unwaited 200
    assert_contains "$output" "Warning: user and sys time and peak memory lack"
}

# interrupted OPTION...: during the script `wait_here`, cstat gets $SIGNAL, or else SIGTERM.
# The messages are in $output.
interrupted() {
    rm -f pid out
    echo 'echo $$ >pid; exec sleep 60 >&- 2>&-' >wait_here
    start sh -c 'exec cstat -n -o out "$@" 2>err' sh "$@"
    eventually test -s pid
    STARTED+=("$(<pid)")
    [[ $1 != --wait-descendants ]] || eventually grep -q "^PPid:.$PID$" "/proc/$(<pid)/status"
    kill "-${SIGNAL:-TERM}" "$PID"
    finish
    output=$(cat err; cat out 2>/dev/null || true)
}

@test "a signal in any phase marks the result, and ends cstat" {
    local partial="Warning: the run was interrupted by signal 15 (Terminated), so the counts are partial"
    interrupted sh wait_here
    assert_equal "$status" 143
    assert_contains "$output" "$partial"
    interrupted -x, sh wait_here
    assert_contains "$output" "# cstat: the run was interrupted"
    interrupted -r 3 sh wait_here
    assert_matches "$status $output" "^143 .*counts are partial.*stopped during the first of 3 runs"
    interrupted --wait-descendants sh -c 'sh wait_here &'
    assert_matches "$status $output" "^143 .*counts are partial.*descendants of the command live on"
    interrupted --pre 'exec sh wait_here' true
    assert_equal "$status $output" "143 cstat: signal 15 (Terminated) came before anything was counted"
    interrupted --warmup 1 sh wait_here
    assert_matches "$status $output" "^143 .*before anything was counted"
    interrupted --post 'exec sh wait_here' true
    assert_matches "$status $output" "^143 .*time elapsed"
    assert_lacks "$output" partial
    interrupted -r 3 --post 'exec sh wait_here' true
    assert_matches "$status $output" "^143 .*stopped after 1 of 3 runs"
}

@test "the signals that batch systems send end a run as SIGTERM does" {
    ulimit -c 0
    for signal in USR1 USR2 XCPU; do
        SIGNAL=$signal interrupted -x, -e faults sh wait_here
        assert_equal "$status" $((128 + $(kill -l "$signal")))
        assert_matches "$output" "counts are partial"
        assert_contains "$output" ",,faults"
    done
}

@test "a run that --timeout cut off says so beside CSV and JSON" {
    for format in '-x,' -j; do
        run -0 cstat "$format" --timeout 20 -e faults sleep 60
        assert_contains "$output" "# cstat: the command timed out after 20 ms"
    done
}

@test "a single command that handles the signal keeps its status, and the result is marked" {
    interrupted sh -c 'trap "exit 7" TERM; sh wait_here & wait'
    assert_matches "$status $output" "^7 .*counts are partial"
}

@test "a signal to the process group at the start never kills the launcher alone" {
    run -0 python3 -c '
import os, random, subprocess, time
random.seed(1)
for _ in range(150):
    cstat = subprocess.Popen(["cstat", "-n", "-r", "0", "true"], stderr=subprocess.PIPE,
                             start_new_session=True)
    time.sleep(random.random() * 0.003)
    os.killpg(cstat.pid, 15)
    said = cstat.communicate()[1]
    assert cstat.returncode == -15 and b"starts the command" not in said, said'
}

@test "repeats warn if the first run used up their input" {
    seq 1000 >in
    run -0 cstat -r 2 -n wc -l <in
    assert_contains "$output" "Warning: the first run read the standard input"
    run -0 sh -c 'cstat --warmup 1 -x, -n wc -l <in'
    assert_contains "$output" "# cstat: the first run read"
    run -0 sh -c '{ cat in; touch full; } | { until [ -e full ]; do :; done; cstat -r 2 -n wc -l; }'
    assert_contains "$output" "the first run read"
    run -0 cstat -r 2 -n true <in
    assert_lacks "$output" Warning
}

# A command that is busy between its two lines to --control, and sleeps around them.
windowed() {
    mkfifo ctl ack 2>/dev/null || true
    cstat -D -1 --control fifo:ctl,ack "${@:3}" sh -c 'sleep 0.1; echo "$1" >ctl; head -c5 ack
        work faults 2000; echo "$2" >ctl; head -c5 ack; sleep 0.1' sh "$1" "$2" >/dev/null
}

@test "under --control, rates are by the time for which counting was on" {
    needs_perf_events
    windowed enable disable record -o data -e task-clock,duration_time
    cstat report -i data --format ndjson -o ndjson --export std:std
    read_back '
objects = ndjson(load("ndjson"))
value = {o["name"]: o["value"] for o in objects if "value" in o}
total, = (o for o in objects if o["type"] == "round")
assert 0 < total["counted_ns"] == value["duration_time"] <= total["elapsed_ns"] - 2e8
assert abs(value["CPUs_utilized"] * total["counted_ns"] / 1e6 / value["task-clock"] - 1) < 1e-6
assert "%.9f seconds counted" % (total["counted_ns"] / 1e9) in load("std")'
}

@test "an event that is switched alone has its own time, and no ratio to the others" {
    needs_perf_events
    mkfifo ctl ack
    cstat --control fifo:ctl,ack record -o data -e task-clock,cpu-clock \
        --define-metric 'ratio=task\-clock / cpu\-clock' sh -c 'work faults 2000
        echo disable task-clock >ctl; head -c5 ack; sleep 0.3' >/dev/null
    cstat report -i data --format ndjson -o ndjson
    read_back '
objects = ndjson(load("ndjson"))
clock = next(o["value"] for o in objects if o.get("name") == "task-clock")
used = next(o["value"] for o in objects if o.get("name") == "CPUs_utilized")
total, = (o for o in objects if o["type"] == "round")
assert clock * 1e6 / used <= total["elapsed_ns"] - 3e8
assert any("cannot compute ratio" in o.get("text", "") for o in objects)'
}

@test "thousands of switches flood neither stderr nor the intervals" {
    mkfifo ctl ack
    run -0 cstat -x, -I 60000 -e duration_time --control fifo:ctl,ack python3 -c '
import os
control, ack = os.open("ctl", os.O_WRONLY), os.open("ack", os.O_RDONLY)
for line in [b"disable\n", b"enable\n"] * 1000:
    os.write(control, line)
    os.read(ack, 5)'
    assert_between 16 "${#lines[@]}" 200
}

@test "bytes are by elapsed time, and times have no rate" {
    needs_perf_events
    cstat --format ndjson -o ndjson -e task-clock,write_bytes,user_time,duration_time \
        sh -c 'head -c 1000000 /dev/zero >file; sleep 0.1'
    read_back '
value = {o["name"]: o["value"] for o in ndjson(load("ndjson")) if "value" in o}
assert abs(value["write_bytes_per_second"] * value["duration_time"] / 1e9 - value["write_bytes"]) < 1
assert not {"user_time_per_second", "duration_time_per_second"} & set(value)'
}

@test "-p and -t add up, and take ids as pidof and pgrep print them" {
    start sleep 60
    local first=$PID
    start sleep 60
    run -0 cstat -n -p "$first" -p "$PID" true
    assert_contains "$output" "process id '$first,$PID'"
    run -0 cstat -n -t "$first $PID" true
    assert_contains "$output" "thread id '$first,$PID'"
    run -0 cstat -n -p "$first"$'\r\n'"$PID"$'\n' true
    assert_contains "$output" "process id '$first,$PID'"
    assert_refused "'' is not a process id" -p $'\n' true
}

@test "an option that a later one replaces is warned of" {
    run -0 cstat -n --pre 'touch one' --pre 'touch two' true
    assert_contains "$output" "--pre is given again, so 'touch one' is ignored"
    [[ -e two && ! -e one ]]
    run -0 cstat -n -o a -o a true
    assert_equal "$output" ""
}

@test "--td-level alone leaves the events of -e in place" {
    run -0 cstat --td-level 2 -e duration_time true
    assert_matches "$output" '[0-9]+ ns +duration_time.*--td-level does nothing without --topdown'
}

@test "a metric without a value is named, with the cause" {
    run -0 on_machine no-pmu cstat -x, -M insn_per_cycle true
    assert_matches "$output" '# cstat: cannot compute insn_per_cycle: the event [a-z]+ is not supported'
    run -0 cstat --define-metric 'odd=duration_time / 0' --define-metric 'fine=duration_time' true
    assert_contains "$output" "cannot compute odd: a division by 0"
}

@test "an output that is also an input is refused untouched" {
    echo '[{"MetricName": "a", "MetricExpr": "duration_time"}]' >m.json
    cp "$WORKLOADS/work" program
    ln -s m.json same
    cp m.json kept
    assert_refused "overwrite 'same', the file of --metrics-file" --metrics-file m.json -o same true
    assert_refused "the file of --metrics-file" record --metrics-file m.json -o m.json true
    assert_refused "the command's standard input" -o m.json wc <same
    assert_refused "given as an argument" --export csv:m.json wc same
    assert_refused "given as an argument" -o m.json dd if=m.json
    assert_refused "the command's program" -o program ./program
    cmp m.json kept
    cmp program "$WORKLOADS/work"
    for _ in 1 2; do cstat -n -o 5 echo 5; done
    for format in std csv json ndjson sheet markdown html openmetrics; do
        for _ in 1 2; do cstat -e task-clock --format "$format" -o "$format" echo "$format"; done
    done
}

@test "sheet marks exactly the runs that timed out" {
    echo 'echo >>n; case $(wc -l <n) in 1 | 3) exec sleep 60 ;; esac' >job
    cstat -r 4 --timeout 1000 -n --format sheet -o sheet sh job
    read_back '
rows = sheet(load("sheet"))
for row in rows:
    assert ("timed out" in row["notes"]) == (float(row["elapsed (s)"]) >= 1), rows
assert all("timed out" in rows[run]["notes"] for run in (0, 2))'
}

@test "whatever the options, every format parses and carries the same numbers" {
    needs_perf_events
    PYTHONPATH=$ROOT/tests/writers python3 -B "$ROOT/tests/writers/agreement.py" 1 16
}

make_full_pipe() {
    rm -f pid pipe
    mkfifo pipe
    exec {READER}<>pipe
    dd if=/dev/zero of=pipe oflag=nonblock bs=4096 2>/dev/null || true
}

# stuck_reader OPTION...: cstat writes into a pipe that is full, and that no one reads.
stuck_reader() {
    make_full_pipe
    start sh -c 'exec cstat "$@" sh -c "echo \$\$ >pid; exec sleep 60" 2>pipe' sh "$@"
    eventually test -s pid
    STARTED+=("$(<pid)")
}

command_has_ended() { ! grep -q ') [^Z] ' "/proc/$(<pid)/stat"; }

@test "a reader that has stopped holds up neither a signal nor --timeout" {
    stuck_reader -I 5 -e duration_time --export ndjson:ndjson
    kill -TERM "$PID"
    finish
    assert_equal "$status" 143
    command_has_ended
    read_back 'ndjson(load("ndjson"))'
    # After a timeout, the results wait for the reader.
    stuck_reader -I 5 -e duration_time --timeout 500
    eventually command_has_ended
    local counter=$PID
    start sh -c 'exec cat <pipe >drained'
    finish "$counter"
    assert_equal "$status" 0
    eventually grep -aq "timed out after 500 ms" drained
    exec {READER}<&-
}

@test "nor does it keep a command under ptrace from its timeout" {
    make_full_pipe
    start sh -c 'exec cstat -I 5 --syscall-collector ptrace -e syscall.getppid --timeout 2000 sleep 60 2>pipe'
    eventually sh -c "pgrep -P $PID -x sleep >pid"
    eventually command_has_ended
    local counter=$PID
    start sh -c 'exec cat <pipe >drained'
    finish "$counter"
    eventually grep -aq "under ptrace that makes the command wait too" drained
    exec {READER}<&-
}

@test "lists of events and metrics may hold line ends" {
    run -0 cstat -x, -e $'\xef\xbb\xbf# times\r\nduration_time\r\n\r\n  {user_time,\nsystem_time\n},\nmax_rss,\n' true
    assert_equal "$(cut -d, -f3 <<<"$output" | xargs)" "duration_time user_time system_time max_rss"
    run -0 cstat --define-metric a=duration_time --define-metric b=duration_time -M $'a\nb\n' true
    assert_matches "$output" ' a .* b '
}

@test "AMD's name for topdown is not blamed on the kernel" {
    run -125 on_machine sapphirerapids cstat -M PipelineL1 true
    assert_contains "$output" "'PipelineL1' is AMD's name for topdown"
}

@test "without /proc, no paranoid level is made up" {
    needs_root
    (($(paranoid_level) >= 2)) && unshare -m true || skip "needs a restricted user, and namespaces"
    as_nobody cstat --version
    run -0 unshare -m sh -c 'mount -t tmpfs none /proc/sys &&
        setpriv --reuid 65534 --regid 65534 --clear-groups .bin/cstat -e cpu-migrations true'
    assert_contains "$output" "/proc does not show kernel.perf_event_paranoid"
}

@test "a fallback to ptrace is told before the attach" {
    needs_ptrace_attach
    as_nobody cstat --version
    run -0 as_nobody sh -c 'sleep 60 >&- 2>&- 3>&- & cstat -n -s -p $! echo attached; kill $!'
    assert_contains "${lines[0]}" "# cstat: warning: attaching with ptrace"
    assert_equal "${lines[1]}" attached
}

@test "a separator that no output uses is not dropped in silence" {
    run -0 cstat -n -x, --format markdown true
    assert_contains "$output" "has no effect on the format markdown"
    run -0 cstat -n -x, --format markdown --export sheet:out true
    assert_lacks "$output" "no effect"
}
