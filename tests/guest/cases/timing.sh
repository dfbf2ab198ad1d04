# What needs a clock that the host's load cannot disturb: the ends of tasks, and deadlines.
# machines: one newer
# workloads: tasks
# shellcheck shell=dash disable=SC2154 # $output

# assert_ends_at_once MODE OPTION: the task ends after 100 ms, and the run within 30 more.
assert_ends_at_once() {
    start tasks "$1" "$1.cue" >"$1.id"
    eventually test -s "$1.id"
    run 0 cstat -x, -e duration_time "$2" "$(cat "$1.id")" sh -c "sleep 0.1; : >$1.cue; exec sleep 9"
    assert_between 100000000 "$(count_of duration_time)" 130000000
}

test_a_zombie_ends_the_run_at_once() { assert_ends_at_once zombie -p; }
test_a_thread_ends_the_run_at_once() { assert_ends_at_once thread -t; }
test_a_first_thread_ends_the_run_at_once() { assert_ends_at_once leader -t; }

test_intervals_do_not_drift() {
    run 0 cstat -x, -a -e cs -I 10 --interval-count 1000
    # shellcheck disable=SC2016 # an awk program
    assert_equal "$(from_csv '$1 >= NR / 100 && $1 < NR / 100 + 0.002 { n++ } END { print n }')" 1000
}
