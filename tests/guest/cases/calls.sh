# Function counters on arm64. Linux 6.1 has only the uprobe PMU, and 6.12 has links.
# machines: eight newer
# workloads: functions timed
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

test_times_under_recursion_and_static_probes() {
    run 0 cstat -x, -e call:recurse,call:recurse.time,call:recurse.p50,sdt:shop:sale timed threads
    assert_equal "$(count_of call:recurse) $(count_of sdt:shop:sale)" "1212 7"
    assert_between 120000000 "$(count_of call:recurse.time)" "$(from_csv 'NF == 1')"
    assert_between 9700000 "$(count_of call:recurse.p50)" 60000000
}

test_an_ifunc() {
    run 0 cstat -x, -e call:strlen timed strings 0
    before=$(count_of call:strlen)
    run 0 cstat -x, -e call:strlen timed strings 100
    assert_equal "$(($(count_of call:strlen) - before))" 100
}
