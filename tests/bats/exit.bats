#!/usr/bin/env bats
# Exit statuses, signals, failed writes, and what the command inherits.
# shellcheck disable=SC2016
load ../helpers

@test "the exit status is the command's, every time and in every mode" {
    for _ in {1..40}; do run -3 cstat sh -c 'exit 3'; done
    run -3 cstat -I 10 sh -c 'sleep 0.03; exit 3'
    run -3 cstat --timeout 9000 -i sh -c 'exit 3'
    run -3 env --ignore-signal=CHLD cstat sh -c 'exit 3'
}

@test "a killed command gives 128+N, a warning in std and clean CSV" {
    run -139 cstat sh -c 'kill -SEGV $$'
    assert_contains "$output" "killed by signal 11"
    run -137 cstat -x, -e faults sh -c 'kill -KILL $$'
    check "$output" 'assert len(text.splitlines()) == 1'
}

@test "a command that cannot run gives 127 or 126, no rows, and leaves the output file alone" {
    echo kept >out
    touch plain
    run -127 cstat -o out -I 1 ./nope
    assert_equal "$output" "cstat: cannot run ./nope: No such file or directory"
    run -127 cstat -o new -r 3 nope
    assert_equal "$output" "cstat: nope: command not found"
    run -126 cstat -D 1 ./plain
    assert_contains "$output" "cannot run ./plain: Permission denied"
    assert_equal "$(cat out)" kept
    [[ ! -e new ]]
}

@test "--timeout ends the command, says so and exits 0" {
    run -0 cstat --timeout 100 sleep 60
    assert_contains "$output" "timed out after 100 ms"
    run -0 cstat --timeout 500 sh -c 'trap "" TERM; exec sleep 60'
    assert_between 0.5 "$(awk '/time elapsed/ { print $1 }' <<<"$output")" 20
}

@test "--timeout tells of the descendants that it leaves running" {
    run -0 cstat --timeout 1000 -o out sh -c 'sleep 60 >&- 2>&- 3>&- & echo $! >pid; wait'
    [[ -s pid ]] || skip "the shell did not start in time"
    STARTED+=("$(<pid)")
    assert_contains "$(<out)" "descendants of the command live on"
}

@test "a signal also ends a command that is stopped" {
    start cstat -o out sh -c 'echo $$ >pid; kill -STOP $$'
    eventually test -s pid
    eventually grep -q ') T ' "/proc/$(<pid)/stat"
    kill -TERM "$PID"
    eventually grep -q "time elapsed" out
    finish
    assert_equal "$status" 143
}

@test "a failed run of -r is flagged and sets the status" {
    run -7 cstat -r 4 sh -c '[ -e once ] || { touch once; exit 7; }'
    assert_contains "$output" "1 of 4 runs failed, the first with status 7"
}

@test "a failed --pre or --post is cstat's failure, and finished runs are still shown" {
    assert_refused "--pre 'exit 4' failed with status 4" --pre 'exit 4' touch ran
    [[ ! -e ran ]]
    assert_refused "--post 'false' failed" -r 3 --post false true
    assert_contains "$output" "stopped after 1 of 3 runs"
}

@test "SIGINT during -r reports the finished runs and ends cstat by that signal" {
    start env --default-signal=INT cstat -r 9 -o out sh -c 'echo >>runs; [ $(wc -l <runs) != 3 ] || exec sleep 60'
    eventually grep -qzP '^\n\n\n$' runs
    kill -INT "$PID"
    finish
    assert_equal "$status" 130
    assert_contains "$(cat out)" "(2 runs)"
    assert_contains "$(cat out)" "stopped after 2 of 9 runs"
}

@test "Ctrl-C on a terminal gives the partial interval, and cstat dies by SIGINT" {
    run -0 python3 -c '
import os, pty, signal
pid, terminal = pty.fork()
if pid == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvp("cstat", ["cstat", "-I", "60000", "-o", "out", "sh", "-c", "echo up; exec sleep 60"])
os.read(terminal, 2)
os.write(terminal, b"\x03")
print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))'
    assert_equal "$output" -2
    assert_contains "$(cat out)" "task-clock"
}

@test "SIGTERM and SIGHUP are forwarded; the command is reaped and reported" {
    for signal in TERM:143 HUP:129; do
        rm -f pid
        start env --default-signal=HUP cstat -o out sh -c 'echo $$ >pid; exec sleep 60'
        eventually test -s pid
        kill "-${signal%:*}" "$PID"
        finish
        assert_equal "$status" "${signal#*:}"
        assert_contains "$(cat out)" "seconds time elapsed"
        [[ ! -e /proc/$(cat pid) ]]
    done
}

@test "-r 0 shows each run, and their mean once interrupted" {
    start cstat -r 0 -o out sleep 0.02
    eventually awk '/Performance counter/ { n++ } END { exit n < 3 }' out
    kill -TERM "$PID"
    finish
    assert_equal "$status" 143
    assert_matches "$(cat out)" '\([0-9]+ runs\)'
}

@test "a full disk is an error, and the command still finishes" {
    assert_refused "cannot write to '/dev/full': No space left on device" -o /dev/full true
    assert_refused "No space left" -I 10 -o /dev/full sh -c 'sleep 0.1; touch finished'
    [[ -e finished ]]
    run -125 sh -c 'cstat true 2>/dev/full'
    run -125 sh -c 'cstat true 2>&-'
    run -125 sh -c 'cstat --help >/dev/full'
    assert_refused "cannot write to 'no/where'" -o no/where touch ran
    [[ ! -e ran ]]
}

@test "a closed pipe ends the command quietly" {
    run -0 bash -c 'cstat -I 20 --log-fd 1 sh -c "echo \$\$ >pid; exec sleep 60" 2>err |
        { until [ -s pid ]; do sleep 0.01; done; }; echo "${PIPESTATUS[0]}"'
    assert_equal "$output $(cat err)" "125 "
    [[ ! -e /proc/$(cat pid) ]]
}

@test "no descriptor, variable, limit or signal setting leaks into the command" {
    ulimit -Sn 200
    for probe in "ls /proc/self/fd" "env -u _" "cat /proc/self/limits" "grep ^Sig[BI] /proc/self/status"; do
        for mode in -r1 -i; do
            # shellcheck disable=SC2086
            assert_equal "$(env --ignore-signal=CHLD --block-signal=USR1 cstat $mode -o out $probe)" \
                "$(env --ignore-signal=CHLD --block-signal=USR1 $probe)"
        done
    done
}

@test "of several failed runs, the first gives the status" {
    echo 2 >n
    # shellcheck disable=SC2016
    run -3 cstat -r 3 -n sh -c 'n=$(($(cat n) + 1)); echo $n >n; exit $n'
    assert_contains "$output" "3 of 3 runs failed, the first with status 3"
}
