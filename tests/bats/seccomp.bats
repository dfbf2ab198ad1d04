#!/usr/bin/env bats
# --syscall-collector seccomp. getppid is the workload's marker.
# shellcheck disable=SC2154,SC2016 # bats and helpers share variables; scripts for sh

load ../helpers
load ../syscalls

filtered() { cstat --syscall-collector seccomp "$@"; }

# same_counts EVENTS COMMAND...
same_counts() {
    run -0 cstat --syscall-collector ptrace -x, -e "$1" "${@:2}"
    local expected
    expected=$(grep -v '^#' <<<"$output" | cut -d, -f1,3)
    assert_contains "$expected" syscall.
    run -0 filtered -x, -e "$1" "${@:2}"
    assert_equal "$(grep -v '^#' <<<"$output" | cut -d, -f1,3)" "$expected"
}

@test "the chosen calls count as under ptrace, through threads, forks and execs" {
    local mode
    for mode in 'threads 10' forkexec vfork threadexec 'crowd 300'; do
        # shellcheck disable=SC2086 # a mode and its number
        PATH=/none:$PATH same_counts syscall.getppid,syscall.execve,syscall.execve.errors,syscall.exit_group \
            syscalls $mode
    done
}

@test "interrupted and restarted calls have the program's errors" {
    local mode
    for mode in restart eintr ignored; do
        same_counts 'syscall.read,syscall.read.errors,syscall.read.EINTR,syscall.exit_group' syscalls "$mode"
    done
}

@test "unknown numbers and 32-bit calls pass the filter" {
    same_counts syscall.all syscalls unknown
    [[ $HOSTTYPE != x86_64 ]] || same_counts syscall.getppid,syscall.all syscalls compat
}

@test "other calls do not stop the command" {
    run -0 filtered -x, -e syscall.getppid syscalls sparse 100
    assert_counts "$output" getppid=100
    run -0 filtered -o /dev/null -e syscall.getppid sh -c 'i=0; while [ $((i += 1)) -lt 999 ]; do echo; done >/dev/null
        exec grep ^voluntary /proc/self/status'
    assert_between 0 "${output##*[[:space:]]}" 500
}

@test "it needs no privilege" {
    run -0 as_nobody cstat --syscall-collector seccomp -x, -e syscall.getppid syscalls mark 7
    assert_counts "$output" getppid=7
}

@test "descendants are waited for, or said to be left with the filter" {
    run -0 filtered -x, -e syscall.getppid sh -c '(sleep 0.2; exec syscalls mark 50) &'
    assert_between 50 "$(count_of syscall.getppid)" 55
    run filtered --timeout 200 -e syscall.getppid sh -c 'sleep 1 >/dev/null 2>&1 & wait'
        assert_contains "$output" 'live on with its seccomp filter'
    filtered -I 20 -x, --log-fd 1 -e syscall.getppid sh -c 'sleep 1 >/dev/null 2>&1 & wait' 2>errors | head -n 1
    assert_contains "$(cat errors)" 'live on with its seccomp filter'
}

@test "what the filter cannot see is said" {
    run -0 filtered -e syscall.getppid syscalls untraced 3
    assert_contains "$output" 'CLONE_UNTRACED'
    assert_contains "$output" 'another seccomp filter'
}

@test "it takes only a whole command" {
    run -125 filtered -e syscall.read -i true
    assert_contains "$output" 'not under -i'
    run -125 filtered -e syscall.read -p $$ true
    assert_contains "$output" 'not -p or -t'
    run -127 filtered -s -I 1 no-such-program
}

@test "trace prints the chosen calls" {
    run -0 cstat trace --syscall-collector seccomp -e getppid syscalls sparse 3
    assert_equal "$(grep -c 'getppid()' <<<"$output")" 3
    assert_lacks "$output" getuid
}
