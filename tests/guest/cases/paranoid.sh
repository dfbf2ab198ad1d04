# What a user without privilege gets at each level of kernel.perf_event_paranoid.
# machines: one newer
# workloads: loop tasks
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

CAP_SYS_ADMIN=21
CAP_PERFMON=38

assert_counted() { assert_between "$1" "$(count_of "$2")" 1000000000; }

assert_cpus_refused() {
    run 125 as_nobody cstat -a true
    assert_contains "$output" "kernel.perf_event_paranoid is $1; set it to 0, or grant $2"
}

test_level_3_leaves_resource_accounting() {
    set_paranoid 3
    run 0 as_nobody cstat -x, -e faults,instructions work faults 1000
    assert_between 1000 "$(count_of faults)" 1100
    assert_equal "$(count_of instructions)" "<not supported>"
    run 0 as_nobody cstat -e instructions true
    assert_contains "$output" "kernel.perf_event_paranoid is 3; set it to 2"
    run 125 as_nobody sh -c 'cstat -p $$ true'
    assert_contains "$output" "kernel.perf_event_paranoid is 3; set it to 2"
}

test_level_3_names_the_least_capability_that_works() {
    set_paranoid 3
    if tasks capable $CAP_PERFMON cstat -a true; then
        assert_cpus_refused 3 CAP_PERFMON
    else
        assert_cpus_refused 3 CAP_SYS_ADMIN
        run 0 tasks capable $CAP_SYS_ADMIN cstat -a true
    fi
}

test_level_2_counts_user_space() {
    run 0 as_nobody cstat -x, -e instructions,cycles:k,cs loop
    assert_counted 2000008 instructions:u
    assert_equal "$(count_of cycles:k)" "<not supported>"
    assert_counted 0 cs
    assert_cpus_refused 2 CAP_PERFMON
    run 0 tasks capable $CAP_PERFMON cstat -x, -a -e cycles:k true
    assert_counted 1000 cycles:k
}

test_level_1_counts_the_kernel_too() {
    set_paranoid 1
    run 0 as_nobody cstat -x, -e instructions,cycles:k loop
    assert_counted 2001000 instructions
    assert_counted 1000 cycles:k
    assert_cpus_refused 1 CAP_PERFMON
}

test_level_0_counts_whole_cpus() {
    set_paranoid 0
    run 0 as_nobody cstat -x, -a -e instructions loop
    assert_counted 2001000 instructions
}

test_the_tasks_of_others_need_a_capability_at_any_level() {
    set_paranoid 0
    run 125 as_nobody cstat -p 1 true
    assert_contains "$output" "CAP_PERFMON"
    run 125 as_nobody cstat -a --per-thread true
    assert_contains "$output" "kernel.perf_event_paranoid is 0"
    assert_contains "$output" "CAP_PERFMON"
    run 0 tasks capable $CAP_PERFMON cstat -p 1 true
    run 0 tasks capable $CAP_PERFMON cstat -a --per-thread true
}
