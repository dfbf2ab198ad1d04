# Hardware counters in marked regions. `regions loop N` enters ten times a loop of 2N instructions.
# machines: one
# workloads: regions
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

test_instructions_are_high_by_a_small_constant() {
    run 0 cstat -x, --region loop -e instructions:u,cycles:u,page-faults regions loop 1000
    short=$(count_of instructions:u)
    assert_between 20000 "$short" 23000
    run 0 as_nobody cstat -x, --region loop -e instructions:u,cycles:u,page-faults regions loop 100000
    assert_equal "$(($(count_of instructions:u) - short))" 1980000
}

test_metrics_and_page_faults() {
    run 0 cstat -x, --region loop --define-metric 'ipc=instructions:u / cycles:u' regions loop 100000
    assert_equal "$(from_csv '$NF == "ipc" { print $(NF - 1) }')" 0.50
    run 0 cstat -x, --region faults -e page-faults,instructions regions threads
    assert_equal "$(count_of page-faults)" 4000
}

test_events_that_take_turns_say_so() {
    run 0 cstat -x, --region loop -e r8:u,r8:u,r8:u,r8:u,r8:u,r8:u,r8:u,r8:u regions loop 5000000
    for count in $(count_of r8:u); do assert_between 95000000 "$count" 105000000; done
    assert_between 30 "$(from_csv '$3 == "r8:u" { print $5; exit }')" 70
}
