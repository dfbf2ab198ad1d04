#!/usr/bin/env bats
# Rows by scope: one for each life, in every writer and through a recording.
load ../helpers

in_pid_namespace() {
    if ((EUID == 0)); then unshare -pf --mount-proc "$@"; else unshare -Urpf --mount-proc "$@"; fi
}

@test "two processes that had the same id get two rows, with either collector and in a report" {
    in_pid_namespace true || skip "needs a PID namespace"
    for collector in auto ptrace; do
        in_pid_namespace cstat record -o data --per-thread --syscall-collector "$collector" \
            -e syscall.getppid -x, --export ndjson:json lives reuse 2>live
        assert_equal "$(grep ^job live | cut -d, -f1,2 | xargs)" "job-500,1000 job-500#2,1"
        run -0 cstat report -i data -x,
        assert_equal "$(grep ^job <<<"$output")" "$(grep ^job live)"
        assert_contains "$(cat json)" '"label":"job-500#2","comm":"job","tid":500,"life":2}'
    done
}

@test "a row that merges the threads of repeated runs by name says so, and has no id" {
    run -0 cstat -r 2 --per-thread -e syscall.getppid --export csv:csv --export ndjson:json \
        --export sheet:sheet lives churn 3 0
    assert_matches "$output" 'lives-\* +3 +syscall.getppid'
    assert_contains "$output" "a row marked -* sums every thread of that name"
    assert_contains "$(cat csv)" "lives-*,3,"
    assert_contains "$(cat json)" '"place":{"kind":"thread","label":"lives-*","comm":"lives"}'
    assert_contains "$(cat sheet)" "2,lives,,"
}

# The size of the last interval but one in a recording.
late_interval_bytes() {
    cstat report -D -i "$1" | awk '$2 == "STAT_ROUND" { a = b; b = c; c = $1 } END { print b - a }'
}

@test "threads that have ended are not recorded again" {
    cstat record --quiet -s -I 300 -o data lives churn 200 1500
    assert_between 1 "$(late_interval_bytes data)" 4000
    run -0 cstat report -i data --global --summary -x,
    assert_contains "$output" "summary,200,,syscall.getppid,"
}

@test "nor are those of -p" {
    needs_perf_events
    start lives linger 200 1000
    eventually test "$(find "/proc/$PID/task" -maxdepth 1 | wc -l)" -gt 1
    cstat record --quiet -e task-clock -p "$PID" -I 500 --interval-count 6 -o data
    assert_between 1 "$(late_interval_bytes data)" 1000
}

@test "wide characters take two cells of a column" {
    cp "$WORKLOADS/lives" 日本語
    run -0 cstat --per-thread -e duration_time ./日本語 churn 0 0
    assert_matches "$output" $'\n {10}日本語-[0-9]'
    run -0 cstat compare -r 2 --name 日本語 --name abcdef true true
    assert_matches "$output" $'A  日本語: true  \\(2 runs.*\n +B  abcdef: true  \\(2 runs'
}
