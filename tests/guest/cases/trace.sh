# cstat trace on arm64, and on the whole machine: -a and -G.
# machines: one
# workloads: arguments
# shellcheck shell=dash disable=SC2154 # $output

CGROUP=/sys/fs/cgroup/traced

count_lines() { echo "$output" | grep -c -- "$1" || true; }

test_arguments_by_content() {
    run 0 cstat trace --syscall-collector bpf -e 'openat,chdir,execve,clone' \
        sh -c 'arguments paths; arguments cold; true'
    assert_contains "$output" 'filename: "dir", flags: RDONLY|DIRECTORY) = 3'
    assert_contains "$output" "openat(dfd: 3<$PWD/dir>, filename: \"old\", flags: WRONLY|CREAT|EXCL"
    assert_contains "$output" 'chdir(filename: "/cold/missing") = -1 ENOENT'
    assert_contains "$output" 'execve(filename: "/proc/self/exe"'
    assert_equal "$(count_lines 'clone(.*) = [0-9]')" 2
    run 0 cstat trace --syscall-collector bpf -e execve sh -c 'arguments calls 1; true'
    assert_contains "$output" 'argv: ["arguments", "calls", "1"]'
    run 0 as_nobody cstat trace -e chdir arguments refused
    assert_contains "$output" 'chdir(filename: "/refused") = -1 EPERM'
}

test_all_tasks_but_cstats_own() {
    start sh -c 'while :; do cd /; sleep 0.1; done'
    run 0 cstat trace -a -o all -e '*,syscalls:sys_enter_read,syscalls:sys_enter_execve' sleep 0.2
    output=$(grep -E 'chdir|cstat/|nanosleep' all)
    assert_contains "$output" "sh/$PID chdir(filename: \"/\")"
    assert_lacks "$output" " cstat/"
    assert_contains "$output" "tv_nsec: 200000000"
}

test_one_cgroup_with_a_summary() {
    echo +cpu >"${CGROUP%/*}/cgroup.subtree_control"
    mkdir -p $CGROUP/inner
    run 0 cstat trace -G traced -S -e lseek,syscalls:sys_exit_lseek \
        sh -c "arguments calls 5; echo 0 >$CGROUP/inner/cgroup.procs; arguments calls 3; true"
    assert_equal "$(count_lines 'arguments/[0-9]* lseek(')" 3
    assert_equal "$(count_lines 'arguments/[0-9]* syscalls:sys_exit_lseek(')" 3
    assert_matches "$output" '^ lseek +3 +3 '
    assert_equal "$(count_lines '^ lseek ')" 1
}

test_the_whole_machine_needs_privilege() {
    run 125 as_nobody cstat trace -a true
    assert_contains "$output" "CAP_BPF"
}
