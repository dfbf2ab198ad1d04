#!/usr/bin/env bats
# Where perf_event_open is limited or refused.
load ../helpers

@test "without privilege, switches and faults are true values under their plain names" {
    run -0 as_nobody cstat -x, sh -c 'work naps 40; work faults 3000; work spin 30'
    assert_between 40 "$(count_of context-switches)" 120
    assert_between 3000 "$(count_of page-faults)" 3500
    assert_between 30 "$(count_of task-clock)" 2000
    (($(paranoid_level) >= 2)) || return 0
    assert_equal "$(count_of cpu-migrations)" "<not supported>"
    run -0 as_nobody cstat true
    assert_contains "$output" "resource accounting"
}

@test "without privilege, intervals mark what is user-only and never show a false 0" {
    (($(paranoid_level) == 2)) || skip "needs perf_event_paranoid 2"
    run -0 as_nobody cstat -x, -I 60000 -e task-clock,cs,faults work naps 20
    check "$output" 'assert [(r[3], r[1] == "<not supported>") for r in rows()] == [
        ("task-clock", False), ("cs", True), ("faults:u", False)]'
}

@test "under a seccomp filter the counts come from accounting, and the filter is named" {
    for code in 1 38; do
        run -0 work deny "$code" cstat -x, work faults 2000
        assert_between 2000 "$(count_of page-faults)" 2100
        assert_equal "$(count_of cpu-migrations)" "<not supported>"
        run -0 work deny "$code" cstat true
        assert_contains "$output" "a seccomp filter blocks it"
        run -125 work deny "$code" cstat --require true
    done
}

@test "a setuid program's counts come from accounting, also under a shell" {
    needs_root
    install -o 65534 -m 4755 "$WORKLOADS/work" suid
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "the directory is mounted nosuid"
    run -0 cstat -x, ./suid faults 300
    assert_between 300 "$(count_of page-faults)" 400
    assert_equal "$(count_of cpu-migrations)" "<not counted>"
    run -0 cstat sh -c './suid spin 300; true'
    assert_between 300 "$(awk '/task-clock/ { print $1 }' <<<"$output")" 400
    assert_contains "$output" "detached the counters"
    run -0 cstat -x, -I 60000 ./suid spin 30
    assert_contains "$output" "# cstat: the kernel detached"
}

@test "large memory and many processes are not taken for a setuid program" {
    # shellcheck disable=SC2016
    for script in 'work faults 100000' 'for i in $(seq 200); do /bin/true; done' 'work naps 200'; do
        run -0 cstat sh -c "$script"
        assert_lacks "$output" "detached"
    done
}
