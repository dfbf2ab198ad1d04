#!/usr/bin/env bats
# cstat trace with tracepoints, in a mount namespace that has tracefs.
# shellcheck disable=SC2154 # bats sets $stderr
load ../helpers

setup() {
    common_setup
    needs_root
    with_tracefs true || skip "cannot mount tracefs"
}

@test "tracepoints and syscalls mix, in time order" {
    run -0 with_tracefs cstat trace -e 'sched:*switch,*sleep,exit*' sleep 0.05
    assert_matches "$output" 'sleep/([0-9]+) clock_nanosleep\([^=]*\) \.\.\.
 +[0-9.]+ sched:sched_switch\(prev_comm: "sleep", prev_pid: ([0-9]+) \(sleep\), prev_prio: [0-9]+, prev_state: [0-9]+, next_comm: "[^"]+", next_pid: [0-9]+.*
.* \.\.\. \[continued\]: clock_nanosleep\(\)\) = 0
.* exit_group\(\) = \?'
    assert_equal "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
}

@test "fields use the printers of syscall arguments, and other threads are named" {
    run -0 with_tracefs cstat trace -e 'signal:signal_generate,syscalls:sys_enter_madvise' \
        -e sched:sched_process_exec sh -c 'arguments processes; true'
    assert_matches "$output" ' [0-9.]+ sched:sched_process_exec\(filename: "[^"]*/sh", pid: [0-9]+ \(sh\)'
    assert_matches "$output" ' arguments/[0-9]+ signal:signal_generate\(sig: TERM, errno: 0, code: 0, comm: "arguments", pid: [0-9]+ \(arguments\)'
    assert_matches "$output" 'sys_enter_madvise\(start: 0x[0-9a-f]+, len_in: 4096, behavior: DONTNEED\)'
    assert_lacks "$output" exit_group
}

@test "libtraceevent prints by option or by configuration" {
    local printed='sched_switch\(prev_comm=sleep prev_pid=[0-9]+ prev_prio='
    run -0 with_tracefs cstat trace --libtraceevent_print -e sched:sched_switch sleep 0.01
    assert_matches "$output" "$printed"
    printf '[trace]\ntracepoint_beautifiers = libtraceevent\n' >config
    PERF_CONFIG=config run -0 with_tracefs cstat trace -e sched:sched_switch sleep 0.01
    assert_matches "$output" "$printed"
}

@test "exclusions, filters and JSON apply to tracepoints" {
    run -0 with_tracefs cstat trace -j -e 'syscalls:sys_e*_lseek,!syscalls:sys_exit_lseek' \
        --filter 'offset > 8' arguments calls 10
    check "$output" 'assert [(o["type"], o["comm"], o["args"]) for o in objects()] == [
        ("tracepoint", "arguments", {"fd": -1, "offset": n, "whence": "SET"}) for n in (9, 10)]'
    run -125 with_tracefs cstat trace -e sched:sched_switch --filter 'nothing == 1' true
    assert_contains "$output" "refuses the filter"
    run -125 with_tracefs cstat trace -e sched:sched_switch --filter 'next_pid > 1' --filter 'prev_pid > 1' true
    assert_contains "$output" "takes one --filter"
    run -125 with_tracefs cstat trace -e sched:sched_swich true
    assert_contains "$output" "sched:sched_switch"
}

@test "lost tracepoints are counted" {
    run -0 with_tracefs cstat trace -m 1 -e syscalls:sys_enter_lseek arguments calls 100000
    # Before Linux 6.0 the records of the task's name, code and end count too.
    check "$output" '
import os
slack = 0 if int(os.uname().release.split(".")[0]) >= 6 else 4
lost = sum(int(n) for n in re.findall(r"LOST (\d+) events!", text))
assert lost and 0 <= lost + text.count("sys_enter_lseek(") - 100000 <= slack
assert f"Lost: {lost} events in all" in text'
}

@test "the end of tracepoints at a setuid exec is told, and an ordinary exec or exit is not" {
    install -o 65534 -m 4755 "$WORKLOADS/arguments" suid
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "the directory is mounted nosuid"
    run -0 with_tracefs cstat trace -e syscalls:sys_enter_lseek ./suid calls 1
    assert_contains "$output" "Lost: the tracepoints of 'suid'"
    run -0 with_tracefs cstat trace -D 60000 -e syscalls:sys_enter_lseek ./suid calls 1
    assert_contains "$output" "Lost: the tracepoints of 'suid'"
    run -0 with_tracefs cstat trace -e syscalls:sys_enter_lseek \
        sh -c 'arguments thread-exec; ./suid calls 1; arguments threads 1'
    assert_equal "$(grep -o "Lost: [^:]*" <<<"$output")" \
        "Lost: the tracepoints of 'suid' and its children are missing"
}

@test "-p traces the tracepoints of a running process" {
    start sh -c 'while :; do cd /; sleep 0.01; done'
    run -0 with_tracefs cstat trace -p "$PID" --no-inherit -e syscalls:sys_exit_chdir --max-events 1
    assert_matches "$output" "^ +[0-9.]+ sh/$PID syscalls:sys_exit_chdir\(ret: 0\)$"
}

@test "every format of the running kernel loads and prints without a word" {
    echo leak:libtraceevent >>.leaks # in the print formats that it gives up on
    run -0 --separate-stderr with_tracefs "$(dirname "$CSTAT")/unit/trace" all-formats
    assert_equal "$stderr" ""
    assert_between 100 "$output" 100000
}
