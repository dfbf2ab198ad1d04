#!/usr/bin/env bats
# Known answers, which both collectors must give. getppid is the workload's marker.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031,SC2034 # bats and helpers share variables; scripts for sh and awk

load ../helpers
load ../syscalls

summary_has() {
    # shellcheck disable=SC2086 # the words of the command
    run -0 counted -x, -n --errno-summary $1
    assert_counts "$output" "${@:2}"
    assert_lacks "$output" '# cstat'
}

# known_answer COMMAND NAME=VALUE...
known_answer() { under_each_collector summary_has "$@"; }

@test "threads count, and each clone once" {
    known_answer 'syscalls threads 10' getppid=40 exit=4 exit_group=1 execve=1 exit.in_progress=
    assert_equal "$(awk -F, '$3 ~ /^syscall.clone3?$/ { n += $1 } $3 ~ /^syscall.clone3.errors/ { n -= $1 }
        END { print n }' <<<"$output")" 4
}

@test "a crowd of threads loses nothing" { known_answer 'syscalls crowd 400' getppid=4000 exit=400; }

@test "under ptrace, busy threads do not starve an older one" {
    # In strict turns the others make some 3,000 calls. The shell keeps it from being cstat's child.
    COLLECTOR=ptrace run -0 counted -x, --timeout 20000 -e syscall.getuid,syscall.getppid sh -c 'syscalls jostle 20; :'
    assert_between 100 "$(count_of syscall.getuid)" 105
    assert_between 0 "$(count_of syscall.getppid)" 100000
}

@test "forks count once, and their programs count" {
    known_answer 'syscalls forkexec' clone=10 execve=11 getppid=50 wait4=10 exit_group=11
}

@test "vforks count once" {
    known_answer 'syscalls vfork' "$([[ $HOSTTYPE == x86_64 ]] && echo vfork || echo clone)=10" exit_group=11
}

@test "nothing before the command's exec counts, nor the tries along PATH" {
    PATH=/none1:/none2:$PATH known_answer 'syscalls mark 3' execve=1 execve.errors= recvfrom= sendto=
}

@test "an exec from a thread is not charged with the leader's wait" {
    known_answer 'syscalls threadexec' execve=2 getppid=5 read=1 read.errors= read.in_progress=
    may_use_bpf || return 0
    # The leader's read spans the other thread's sleep of 100 ms, and its execve follows that.
    assert_between 100000000 "$(count_of syscall.read.time)" 1e12
    check "$output" '
time = {row[2]: float(row[0]) for row in rows() if row[2].endswith(".time")}
elapsed = next(float(row[3]) for row in rows() if row[2] == "syscall.read")
assert time["syscall.execve.time"] < elapsed - 1e8'
}

@test "32-bit calls have their own names" {
    [[ $HOSTTYPE == x86_64 ]] && syscalls compat || skip "no i386 calls here"
    known_answer 'syscalls compat' getpid=100 close=7 close.EBADF=7 writev= lstat=
    known_answer "$WORKLOADS/i386/program" execve=1 getpid=1 close.EBADF=1 exit_group=1 \
        exit_group.in_progress= munmap= oldolduname=
}

@test "unknown numbers count" {
    known_answer 'syscalls unknown' nr_400=5 nr_999.ENOSYS=5 nr_100000=5 nr_-2.errors=5
}

@test "a restarted call is no error" {
    known_answer 'syscalls restart' read=6 read.errors= rt_sigreturn=3 rt_sigreturn.errors=
}

@test "an interrupted call has the program's EINTR, and sigreturn none" {
    known_answer 'syscalls eintr' read=3 read.errors=3 read.EINTR=3 rt_sigreturn=3 rt_sigreturn.errors=
}

@test "tracing adds no restarts" {
    known_answer 'syscalls ignored' read=1 read.errors= restart_syscall=
}

@test "calls that seccomp refuses count" {
    known_answer 'syscalls seccomp' getppid=50 getppid.EPERM=50
}

@test "a negative result need not be an error" {
    known_answer 'syscalls negative' lseek=3 lseek.errors=
}

@test "calls that the exit ends count, without an error" {
    known_answer 'syscalls blockedexit' read=2 read.errors= read.in_progress=
}

@test "a flood from eight threads loses nothing" {
    known_answer 'syscalls flood 1000' getppid=8000
    may_use_bpf || return 0
    COLLECTOR=bpf summary_has 'syscalls flood 100000' getppid=800000
}

in_namespaces() {
    run -0 counted -x, -e syscall.getppid unshare -pf syscalls threads 10
    assert_counts "$output" getppid=40
    # Inside one, the ids are that namespace's.
    run -0 unshare -pf --mount-proc cstat --syscall-collector "$COLLECTOR" -x, --per-thread \
        -e syscall.getppid --hide-zero-events syscalls threads 10
    assert_matches "$(cut -d, -f1,2 <<<"$output" | xargs)" '^(w[0-3]-[0-9]{1,2},10 ?){4}$'
}

@test "PID namespaces, around the command and around cstat" {
    unshare -pf --mount-proc true || skip "may not make namespaces"
    under_each_collector in_namespaces
}

@test "other processes never count" {
    start syscalls mark 1000000000000
    known_answer 'syscalls sleep 30' getppid= nanosleep=2
}

hooks_and_leftovers() {
    run -0 counted -x, -r 3 --warmup 1 --pre 'syscalls mark 100' --post 'syscalls mark 1000' \
        -e syscall.getppid syscalls mark 7
    assert_matches "$output" '^7,,syscall.getppid,0.00%'
}

@test "--pre, --post and warm-ups never count" { under_each_collector hooks_and_leftovers; }

without_children() {
    run -0 counted -x, -i -e syscall.getppid,syscall.wait4 syscalls forkexec
    assert_counts "$output" getppid=0 wait4=10
}

@test "-i leaves the children out" { under_each_collector without_children; }

# assert_marks_after_release COUNT OPTION...
assert_marks_after_release() {
    start_counting -e syscall.getppid "${@:2}"
    release
    finish "$COUNTER"
    assert_counts "$(<counts)" "getppid=$1"
}

attach_during_births() {
    start_waiting syscalls births 100
    assert_marks_after_release 3000 -p "$TARGET"
}

@test "attaching while threads are born" {
    needs_ptrace_attach
    under_each_collector attach_during_births
}

attach_to_thread() {
    start_waiting syscalls pair 25
    assert_marks_after_release 25 -t "$(head -1 ready)"
}

@test "-t counts that thread alone" {
    needs_ptrace_attach
    under_each_collector attach_to_thread
}

attach_to_blocked() {
    start_waiting syscalls blocked 5
    eventually all_asleep "$TARGET"
    run -0 counted -x, -n -s -p "$TARGET" --timeout 50
    assert_counts "$output" read=4 read.in_progress=4 read.errors= restart_syscall=
    [[ $COLLECTOR == ptrace ]] || assert_between 200000000 "$(count_of syscall.read.time)" 1e12
    # It goes on unharmed. A call that began before the attach has no duration.
    eventually all_asleep "$TARGET"
    start_counting -n -s -p "$TARGET"
    release
    finish "$TARGET"
    assert_equal "$status" 0
    finish "$COUNTER"
    assert_counts "$(<counts)" read=4 read.in_progress= getppid=5
    assert_lacks "$(grep ,syscall.read.time, counts)" 'ns min'
}

@test "calls that were blocked at the attach" {
    needs_ptrace_attach
    under_each_collector attach_to_blocked
}

leave_blocked_child() {
    rm -f input
    mkfifo input
    exec {INPUT}<>input
    counted -n -s -o table syscalls leave <input >woken 3>&-
    release
    eventually grep -q woken woken
    assert_matches "$(<table)" ' read +1 +0 +[0-9.]+( +-){4} +[0-9.]+%  1 in progress'
}

@test "a call still blocked at the end is in progress, and its process goes on" {
    under_each_collector leave_blocked_child
}

# The intervals follow cstat's clock and the calls the collector's, so late reads shift time between
# neighbours. The running sums cannot drift apart, though.
blocked_in_intervals() {
    start_waiting sh -c 'echo ready; read -r _'
    eventually all_asleep "$TARGET"
    run -0 counted -I 100 --interval-count 4 -e syscall.read.time -p "$TARGET"
    release
    check "$output" '
times = [(float(at) * 1e9, int(ns)) for at, ns in re.findall(r"(\S+) +(\d+) ns +syscall", text)]
assert len(times) == 4 and all(spent > 0 for _, spent in times)
assert 0.9 < sum(spent for _, spent in times) / times[-1][0] < 1.5'
    run -0 counted -I 100 --summary -e syscall.nanosleep.time syscalls sleep 500
    check "$output" '
*spent, total = map(int, re.findall(r"(\d+) ns +syscall", text))
assert sum(spent) == total >= 501e6 and sum(part > 0 for part in spent) >= 3
mean = float(re.findall(r"(\S+) +ns avg", text)[-1])
assert abs(2 * mean - total) < 2'
}

@test "a blocked call's time belongs to the intervals that it spans" {
    needs_ptrace_attach
    under_each_collector blocked_in_intervals
}

blocked_while_disabled() {
    start_waiting sh -c 'echo ready; read -r _'
    eventually all_asleep "$TARGET"
    start_counting -D -1 -e syscall.read.time --export std:page -p "$TARGET"
    sleep 0.2
    local before=${EPOCHREALTIME/./}
    control enable
    sleep 0.05
    control disable
    local window=$((${EPOCHREALTIME/./} - before))
    sleep 0.2
    release
    finish "$COUNTER"
    assert_between 50000000 "$(awk '$3 == "syscall.read.time" { print $1 }' page)" "${window}000"
}

@test "a blocked call has no time while counting is off" {
    needs_ptrace_attach
    under_each_collector blocked_while_disabled
}

@test "a child made with CLONE_UNTRACED counts, or is said to be missing" {
    run -0 cstat --syscall-collector ptrace -x, -e syscall.getppid syscalls untraced 100
    assert_contains "$output" '# cstat: syscalls made a child with CLONE_UNTRACED'
    may_use_bpf || return 0
    COLLECTOR=bpf summary_has 'syscalls untraced 100' getppid=100
}

attach_repeatedly() {
    start_waiting sh -c 'echo ready; read -r _'
    eventually grep -q '^State:.S' "/proc/$TARGET/status"
    run -0 counted -x, -r 3 -e syscall.read,syscall.read.in_progress -p "$TARGET" sleep 0.05
    assert_counts "$output" read=1 read.in_progress=1
    release
}

@test "with -r, a call that stays blocked counts in every run" {
    needs_ptrace_attach
    under_each_collector attach_repeatedly
}

@test "a five-second call overflows nothing" {
    may_use_bpf && start cstat --syscall-collector bpf -n -s -o bpf syscalls sleep 5000
    cstat --syscall-collector ptrace -n -s -o ptrace syscalls sleep 5000
    may_use_bpf && finish
    # Of two values, the standard error is half their distance.
    check "$(cat bpf ptrace 2>/dev/null)" '
lines = [line.split() for line in text.split("\n") if line.startswith(" nanosleep")]
assert lines
for _, calls, _, total, low, mean, high, spread, _ in lines:
    assert calls == "2" and float(high) >= 5000 and float(low) >= 1
    assert abs(float(spread[:-1]) - 100 * (float(high) - float(low)) / float(total)) < 0.02'
}

peak_of() { count_of max_rss "$(counted -x, -e max_rss "$@" work faults 2000 2>&1)"; }

same_peak() {
    local plain
    plain=$(peak_of)
    assert_between $((plain - 400000)) "$(peak_of -s)" $((plain + 400000))
    plain=$(count_of max_rss "$(counted -x, -e max_rss syscalls mark 2>&1)")
    assert_between 1 "$(count_of max_rss "$(counted -x, -e max_rss -s syscalls mark 2>&1)")" $((plain + 400000))
}

@test "max_rss is the same with -s" { under_each_collector same_peak; }

@test "a full map says how much was dropped" {
    needs_bpf
    local numbers=$((4096 + 1024 * $(getconf _NPROCESSORS_CONF)))
    run -0 cstat -x, -e syscall.all,syscall.all.errors syscalls distinct 0
    local others
    others=$(count_of syscall.all)
    run -0 cstat -x, -e syscall.all,syscall.all.errors syscalls distinct "$numbers"
    assert_matches "$output" '# cstat: counting syscalls: ([0-9]+) calls and errors were dropped'
    # The last call to get a sum may get none for its error.
    assert_between $((numbers + others)) $((BASH_REMATCH[1] + $(count_of syscall.all))) $((numbers + others + 1))
}

@test "a set-user-ID program keeps its privilege under BPF; under ptrace, cstat says it has not" {
    needs_root
    cp "$WORKLOADS/syscalls" privileged
    chmod 4755 privileged
    [[ $(as_nobody ./privileged identity) == 0 ]] || skip "set-user-ID has no effect here"
    run -0 as_nobody cstat -e syscall.getppid ./privileged identity 4
    assert_matches "$output" '^65534.* 4 +syscall.getppid.*privileged ran without its set-user-ID'
    may_use_bpf || return 0
    run -0 cstat -x, -e syscall.getppid setpriv --reuid 65534 ./privileged identity 4
    assert_equal "${lines[0]}" 0
    assert_counts "$output" getppid=4
}

exit_statuses() {
    run -3 counted -s sh -c 'exit 3'
    run -139 counted -s sh -c 'ulimit -c 0; kill -SEGV $$'
    run -127 counted -s ./missing
}

@test "the exit status is the command's" { under_each_collector exit_statuses; }

@test "under ptrace, cstat says that a program has lost its file capabilities" {
    needs_root
    cp "$WORKLOADS/syscalls" capable
    # CAP_NET_RAW, permitted, in revision 2 of the attribute.
    python3 -c 'import os, struct
os.setxattr("capable", "security.capability", struct.pack("<5I", 2 << 24, 1 << 13, 0, 0, 0))' ||
        skip "no file capabilities here"
    run -0 as_nobody cstat -e syscall.getppid ./capable identity 4
    assert_contains "$output" "capable ran without its set-user-ID, set-group-ID or file capabilities"
}
