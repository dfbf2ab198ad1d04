#!/usr/bin/env bats
# Syscall counters and their summary, in each mode. getppid is the workload's marker.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats shares $output; scripts for sh and awk

load ../helpers
load ../syscalls

names_in() { awk -F, '$3 { print $3 }' <<<"$output" | xargs; }

named_counters() {
    run -0 counted -x, -e page-faults,syscall.getppid,syscall.getppid.errors,syscall.getppid.EPERM \
        -e syscall.getppid.ENOENT,syscall.mount,syscall.all.errors,syscall.all.EPERM syscalls seccomp
    assert_counts "$output" getppid=50 getppid.errors=50 getppid.EPERM=50 getppid.ENOENT=0 mount=0 \
        all.errors=50 all.EPERM=50
    run -0 counted -x, -e 'syscall.all,syscall.*' syscalls threads 3
    assert_equal "$(awk -F, 'NR > 1 { n += $1 } END { print n }' <<<"$output")" "$(count_of syscall.all)"
    run -0 counted -x, -e syscall.nr_999,syscall.nr_100000.ENOSYS syscalls unknown
    assert_counts "$output" nr_999=5 nr_100000.ENOSYS=5
}

@test "counters by name" { under_each_collector named_counters; }

globs() {
    run -0 counted -x, -e 'syscall.getp*,syscall.exit_group,syscall.*.E*' syscalls seccomp
    assert_equal "$(names_in)" "syscall.getppid syscall.exit_group syscall.getppid.EPERM"
    run -0 counted -x, -e 'syscall.getppid.*' syscalls seccomp
    assert_contains "$(names_in)" "syscall.getppid.errors syscall.getppid.EPERM"
    run -0 counted -x, -e 'syscall.a*' syscalls mark
    assert_lacks "$output" syscall.all
}

@test "a glob adds those that occurred, in its place" { under_each_collector globs; }

@test "mistakes in names are refused before the command runs" {
    assert_refused "did you mean 'syscall.openat'?" -e syscall.opnat touch ran
    assert_refused "did you mean 'syscall.read.errors'?" -e syscall.read.error touch ran
    assert_refused "did you mean 'syscall.read.ENOENT'?" -e syscall.read.ENOEN touch ran
    assert_refused "no syscall matches 'zz*'" -e 'syscall.zz*' touch ran
    assert_refused "takes no modifiers" -e syscall.read:u touch ran
    assert_refused "is no syscall counter" -e syscall. touch ran
    assert_refused "is no syscall counter" -e syscall.read. touch ran
    assert_refused "unknown syscall" -e syscall.nr_99999999999 touch ran
    assert_refused "auto, bpf, ptrace or seccomp" --syscall-collector dtrace -s touch ran
    assert_refused "syscalls-top" --syscalls-top 0 touch ran
    assert_refused "ptrace follows a command" --syscall-collector ptrace -s -a -n touch ran
    [[ ! -e ran ]]
}

table_layout() {
    run -0 counted --errno-summary sh -c 'syscalls sleep 20; syscalls seccomp'
    assert_contains "$output" task-clock
    assert_contains "$output" '
 syscall            calls  errors  total       min       avg       max       stddev   share
                                   (msec)    (msec)    (msec)    (msec)        (%)     (%)'
    assert_matches "$output" $'\n getppid               5[01]     50 [^\n]*\n {28}EPERM: 50\n'
    assert_lacks "$output" syscall.getppid
    check "$output" '
table = re.findall(r"^ (\w+) +\d+ +\d+" + r" +([\d.]+)" * 5 + "%", text, re.M)
totals = [float(row[1]) for row in table]
assert totals == sorted(totals, reverse=True) and len(totals) > 5
assert all(float(row[2]) <= float(row[3]) <= float(row[4]) <= float(row[1]) for row in table)
assert float(next(row[4] for row in table if row[0] == "nanosleep")) >= 20'
    run -0 counted -s syscalls seccomp
    assert_lacks "$output" EPERM
}

@test "the summary is a table, sorted by time" { under_each_collector table_layout; }

top_ones() {
    run -0 counted -n --syscalls-top 2 syscalls sleep 20
    assert_equal "$(grep -cP '^ (?!total )[a-z_0-9]+ +[0-9]+ +[0-9]+ ' <<<"$output")" 2
    run -0 counted -n -x, --syscalls-top 2 syscalls sleep 20
    assert_equal "$(grep -cE ',syscall\.[a-z_0-9]+,' <<<"$output")" 2
}

@test "--syscalls-top keeps the first, in rows too" { under_each_collector top_ones; }

@test "in JSON the summary is counters, and one that is also named has one row" {
    run -0 cstat -j -e syscall.getppid --errno-summary syscalls seccomp
    check "$output" '
values = [(o["event"], o["counter-value"]) for o in objects() if "getppid" in o.get("event", "")]
assert [(name, float(value)) for name, value in values if not name.endswith("time")] == [
    ("syscall.getppid", 50), ("syscall.getppid.errors", 50), ("syscall.getppid.EPERM", 50)]'
}

@test "a time has its minimum, mean, maximum and deviation beside it" {
    needs_bpf
    run -0 cstat -j -e syscall.nanosleep.time syscalls sleep 20
    check "$output" '
total = float(objects()[0]["counter-value"])
low, mean, high, deviation = (float(o["metric-value"]) for o in objects())
assert [o["metric-unit"] for o in objects()] == ["ns min", "ns avg", "ns max", "ns stddev"]
assert low >= 1e6 and high >= 2e7 and low + high == total == 2 * mean
assert abs(deviation - (high - low) / 2 ** 0.5) < 2'
    # Nanoseconds per second of CPU time would mean nothing.
    run -0 cstat -j -e syscall.nanosleep.time,task-clock syscalls sleep 1
    [[ $output != */sec* ]] || fail "a time has a rate: $output"
}

per_thread() {
    run -0 counted -n -s --per-thread syscalls threads 10
    check "$output" '
tables = re.split(r"^ (\S+) \((\d+)\), (\d+) events, ([\d.]+)%$", text, flags=re.M)[1:]
names, tids, events, shares, bodies = (tables[i::5] for i in range(5))
assert sorted(names) == ["syscalls", "w0", "w1", "w2", "w3"] and len(set(tids)) == 5
assert abs(sum(map(float, shares)) - 100) < 0.3
for name, count, body in zip(names, events, bodies):
    calls = dict(re.findall(r"^ ([a-z_0-9]+) +(\d+) +\d+ ", body, re.M))
    assert int(calls.pop("total")) == sum(map(int, calls.values())) == int(count)
    assert calls.get("getppid") == (None if name == "syscalls" else "10")'
    # A child goes by the name of the program that it became.
    run -0 counted -x, --per-thread -e syscall.pipe2,syscall.rt_sigprocmask sh -c 'syscalls mark; :'
    assert_matches "$output" 'syscalls-[0-9]+,2,,syscall.pipe2'
}

@test "--per-thread does not repeat an event for the threads that a command makes" {
    run -0 cstat -x, --per-thread -e cycles,syscall.getppid syscalls threads 10
    assert_equal "$(grep -c ',cycles' <<<"$output")" 1
}

@test "--per-thread has a table for each thread, also for those that are gone" {
    under_each_collector per_thread
}

repeats() {
    rm -f seen
    run -0 counted -n -r 2 -s sh -c '[ -e seen ] || syscalls mark 5; : >seen'
    assert_matches "$output" ' pipe2 +1\.00 .* execve +1\.50 | execve +1\.50 .* pipe2 +1\.00 '
    run -0 counted -x, -r 3 --per-thread -e syscall.getppid syscalls threads 10
    assert_equal "$(grep -cE '^w[0-3]-\*,10,,syscall.getppid,0.00%' <<<"$output")" 4
}

@test "-r shows means, with 0 for the runs that lack a syscall" { under_each_collector repeats; }

intervals() {
    run -0 counted -x, -I 1 --summary -n -s syscalls flood 2000
    check "$output" '
calls = [(row[0].strip(), int(row[1])) for row in rows() if row[3] == "syscall.getppid"]
assert calls[-1] == ("summary", 16000) and sum(count for _, count in calls[:-1]) == 16000'
}

@test "intervals add up" { under_each_collector intervals; }

@test "each interval has its own extremes" {
    needs_bpf
    run -0 cstat -j -I 10 -e syscall.nanosleep.time sh -c 'syscalls sleep 60; sleep 0.05; syscalls sleep 1'
    check "$output" '
totals = {o["interval"]: float(o["counter-value"]) for o in objects() if "counter-value" in o}
highs = {o["interval"]: float(o["metric-value"]) for o in objects() if o["metric-unit"] == "ns max"}
assert max(highs.values()) >= 6e7
# A call began no earlier than the interval in which the one before it ended.
for earlier, time in zip([0, *highs], highs):
    assert highs[time] <= sum(total for at, total in totals.items() if earlier <= at <= time)'
}

serve() {
    printf %s "$1" >&"$INPUT"
    eventually grep -q "$1" ready
    eventually all_asleep "$TARGET"
}

switching() {
    start_waiting sh -c 'echo ready; exec syscalls serve'
    serve 9
    start_counting -D -1 -e syscall.getppid,syscall.write -p "$TARGET"
    serve 1
    control enable syscall.getppid
    serve 2
    control enable
    serve 4
    control disable
    serve 8
    kill "$TARGET"
    finish "$COUNTER"
    assert_counts "$(<counts)" getppid=6 write=1
}

@test "--control switches all counters or one" {
    needs_ptrace_attach
    under_each_collector switching
}

delays() {
    run -0 counted -x, -D 60000 -e syscall.getppid syscalls mark 5
    assert_counts "$output" 'getppid=<not counted>'
    start_waiting cstat --syscall-collector "$COLLECTOR" -x, -D 1 -e syscall.getppid syscalls blocked 5 2>counts
    eventually grep -q 'Events enabled' counts
    release
    finish
    assert_counts "$(<counts)" getppid=5
}

@test "-D delays them" { under_each_collector delays; }

@test "they serve in metrics" {
    run -0 cstat -j --define-metric 'per_exit=syscall.getppid / syscall.exit' syscalls threads 10
    check "$output" 'assert [float(o["metric-value"]) for o in objects() if "per_exit" in o["metric-unit"]] == [10]'
}

replay() {
    counted -n "$@" -o live record -o data syscalls threads 10
    cstat report -i data "${@:2}" 2>replayed
    assert_matches "$(<live)" ' getppid +[14]0 '
    assert_equal "$(grep -E '%$|: [0-9]+$' replayed)" "$(grep -E '%$|: [0-9]+$' live)"
}

@test "a recording replays the summary" {
    under_each_collector replay --errno-summary
    under_each_collector replay -s --per-thread
    run -0 cstat report -i data --syscalls-top 3
    assert_equal "$(grep -cP '^ (?!total )[a-z_0-9]+ +[0-9]+ +[0-9]+ ' <<<"$output")" $((3 * 5))
}

@test "without privilege it is ptrace, and what that inflates is marked" {
    run -0 as_nobody cstat -s -e task-clock,context-switches,page-faults syscalls mark 10
    assert_matches "$output" $'task-clock[^\n]*\\(distorted\\)\n[^\n]*context-switches[^\n]*\\(distorted\\)'
    assert_matches "$output" $'page-faults[^\n(]*\n'
    assert_contains "$output" '(times distorted)'
    assert_contains "$output" 'Note: ptrace stops the target'
    run -0 as_nobody cstat -x, -s -e user_time syscalls mark 10
    assert_counts "$output" getppid=10 'getppid.time=<not counted>'
    assert_equal "$(count_of user_time)" '<not counted>'
    run -125 as_nobody cstat -s --syscall-collector bpf true
    ! built_with_bpf || assert_contains "$output" CAP_BPF
}

@test "another user's process is refused, with both remedies" {
    needs_root
    start sleep 60
    run -125 as_nobody cstat -e syscall.all -p "$PID"
    assert_contains "$output" $'must allow it;\n  as root, or with CAP_BPF'
}

@test "CAP_BPF with CAP_PERFMON is enough for BPF" {
    needs_bpf
    cp "$CSTAT" "$WORKLOADS/syscalls" .
    run -0 setpriv --reuid 65534 --inh-caps +bpf,+perfmon --ambient-caps +bpf,+perfmon \
        ./cstat -x, --syscall-collector bpf -e syscall.getppid ./syscalls threads 10
    assert_counts "$output" getppid=40
}

@test "under ptrace, a child's resource usage counts once" {
    run -0 as_nobody cstat -x, -e minor-faults,syscall.read sh -c 'work faults 5000; work faults 5000; :'
    assert_between 10000 "$(awk -F, '/minor-faults/ { print $1 }' <<<"$output")" 12000
}

state_is() { [[ $(cut -d' ' -f3 "/proc/$1/stat") == ["$2"] ]]; }

@test "under ptrace, signals reach the command, and it stays stopped until continued" {
    start_waiting cstat --syscall-collector ptrace -s -o counts \
        sh -c 'trap "echo caught" USR1; echo $$ >pid; echo ready; read -r _; read -r _; echo ended'
    # The shell puts off the trap of a signal that comes just before its read.
    eventually all_asleep "$(<pid)"
    kill -USR1 "$(<pid)"
    eventually grep -q caught ready
    kill -STOP "$(<pid)"
    eventually state_is "$(<pid)" tT
    release
    release
    sleep 0.1
    assert_lacks "$(<ready)" ended
    kill -CONT "$(<pid)"
    finish "$TARGET"
    assert_contains "$(<ready)" ended
}

@test "under ptrace, Ctrl-Z stops the command and then cstat" {
    set -m
    start_waiting cstat --syscall-collector ptrace -s -o counts \
        sh -c 'trap "echo tidied; kill -STOP $$" TSTP; echo $$ >pid; echo ready; until read -r _; do :; done'
    set +m
    eventually all_asleep "$(<pid)"
    kill -TSTP -- "-$TARGET"
    eventually state_is "$TARGET" T
    assert_contains "$(<ready)" tidied
    kill -CONT -- "-$TARGET"
    release
    finish "$TARGET"
    assert_equal "$status" 0
}

@test "under ptrace, the command outlives a killed cstat" {
    start_waiting cstat --syscall-collector ptrace -s sh -c 'echo ready; read -r _; echo ended'
    kill -KILL "$TARGET"
    release
    eventually grep -q ended ready
}

@test "under ptrace, a flood does not hold up the timeout" {
    run -0 cstat --syscall-collector ptrace -s --timeout 50 syscalls flood 1000000000
    assert_contains "$output" 'timed out'
}
