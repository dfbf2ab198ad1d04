# cstat trace -C.
# machines: newer
# workloads: arguments
# shellcheck shell=dash disable=SC2154 # $output

count_lines() { echo "$output" | grep -c -- "$1" || true; }

test_one_cpu_with_a_summary() {
    run 0 cstat trace -C 1 -S -e lseek,syscalls:sys_exit_lseek \
        sh -c 'taskset 1 arguments calls 5; taskset 2 arguments calls 3'
    assert_equal "$(count_lines 'arguments/[0-9]* lseek(')" 3
    assert_equal "$(count_lines 'arguments/[0-9]* syscalls:sys_exit_lseek(ret: -9)')" 3
    assert_equal "$(count_lines '^ arguments ([0-9]*), ')" 1
    assert_matches "$output" '^ lseek +3 +3 '
}
