# Function counters on arm64. Linux 6.1 has only the uprobe PMU, and 6.12 has links.
# machines: eight newer
# workloads: functions
# files: /lib/aarch64-linux-gnu/libc.so.6
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

test_in_the_program_and_the_c_library() {
    run 0 cstat -x, -e call:target,call:pthread_create,call:fork,syscall.execve functions
    assert_equal "$(from_csv '{ print $1 }')" "40 1 1 2"
}

test_on_the_whole_machine() {
    run 0 cstat -x, -a -e "call:$(which functions):target" sh -c 'functions; functions'
    assert_equal "$(from_csv '{ print $1 }')" 80
}

test_an_instruction_that_cannot_be_probed() {
    run 125 cstat -e call:unprobeable functions
    assert_contains "$output" "cannot probe the instruction"
}
