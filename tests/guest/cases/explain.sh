# The causes that --explain names, where the host's load cannot add a wait for a CPU.
# machines: newer
# workloads: waits
# shellcheck shell=dash disable=SC2154 # $output

# assert_cause USER CAUSE WORKLOAD...
assert_cause() {
    local user="$1" cause="$2"
    shift 2
    run 0 "$user" cstat -x, --explain waits "$@"
    assert_matches "$output" "(^|,)$cause,"
}

test_explain_names_the_cause_without_privilege() {
    assert_cause as_nobody cpu spin 40
    assert_cause as_nobody cpu_wait share 30
    assert_cause as_nobody serial tail 50
}

test_explain_names_a_lock_with_bpf() {
    assert_cause env turns lock 50 fair
    assert_contains "$output" "blocked in futex"
}
