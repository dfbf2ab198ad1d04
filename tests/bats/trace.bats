#!/usr/bin/env bats
# cstat trace on workloads whose calls are known, under each collector that this user may have.
load ../helpers

collectors() { if ((EUID == 0)) && built_with_bpf; then echo bpf ptrace; else echo ptrace; fi; }

# Trace into $output, less ptrace's note, and put the lines without times and threads in $calls.
trace() {
    cstat trace ${collector:+--syscall-collector "$collector"} -o trace.txt "$@" >stdout.txt
    sed -i '/^ Note: ptrace stops/d; /built without it; ptrace was used/d' trace.txt
    output=$(<trace.txt)
    calls=$(sed -E 's/^ *[0-9.?]+ \([ 0-9.ms]+\): [^/]*\/[0-9]+ //; s/0x[0-9a-f]{5,}/ADDRESS/g
                    s/:\[[0-9]+\]/:[N]/' trace.txt)
}

# Each line of stdin is one of $calls, and they come in this order.
assert_calls() {
    local rest=$'\n'$calls$'\n' line
    while IFS= read -r line; do
        [[ $rest == *$'\n'"$line"$'\n'* ]] || fail "${collector:-}: no '$line' in order in: $calls"
        rest=$'\n'${rest#*$'\n'"$line"$'\n'}
    done
}

@test "a line has the time, the duration, the thread, the call and its result" {
    for collector in $(collectors); do
        trace arguments calls 1
        assert_matches "$output" '^         \? \(         \): arguments/[0-9]+  \.\.\. \[continued\]: execve\(\)\) = 0'
        assert_matches "$output" $'\n''[ 0-9]{6}\.[0-9]{3} \( *[0-9]+\.[0-9]{3} ms\): arguments/[0-9]+ lseek\(fd: -1, offset: 1, whence: SET\) = -1 EBADF \(Bad file descriptor\)'
        assert_matches "$output" '\.[0-9]{3} \(         \): arguments/[0-9]+ exit_group\(\) = \?$'
    done
}

@test "paths and flags are shown by content, and strings are escaped" {
    for collector in $(collectors); do
        trace arguments paths
        local dir="3<$PWD/dir>"
        assert_calls <<EOT
mkdirat(dfd: CWD, pathname: "dir", mode: 0750) = 0
openat(dfd: CWD, filename: "dir", flags: RDONLY|DIRECTORY) = 3
openat(dfd: $dir, filename: "old", flags: WRONLY|CREAT|EXCL, mode: 0640) = 4
openat2(dfd: $dir, filename: "old", how: { .flags: RDWR|CLOEXEC, resolve: BENEATH }, usize: 24) = 5
renameat2(olddfd: $dir, oldname: "old", newdfd: $dir, newname: "new", flags: NOREPLACE) = 0
symlinkat(oldname: "target", newdfd: $dir, newname: "link") = 0
newfstatat(dfd: $dir, filename: "link", statbuf: ADDRESS, flag: SYMLINK_NOFOLLOW) = 0
faccessat(dfd: $dir, filename: "missing", mode: R|X) = -1 ENOENT (No such file or directory)
inotify_add_watch(fd: 6<anon_inode:inotify>, pathname: "dir", mask: CREATE|DELETE) = 1
mount(dev_name: "source", dir_name: "missing", type: "tmpfs", flags: RDONLY|NOEXEC) = -1 ENOENT (No such file or directory)
unlinkat(dfd: CWD, pathname: "dir", flag: REMOVEDIR) = 0
chdir(filename: "a\"b\\\\c\nd\x1b[2J\xffé") = -1 ENOENT (No such file or directory)
chdir(filename: 0x8) = -1 EFAULT (Bad address)
EOT
    done
}

@test "the longest path arrives whole, as an argument and behind a descriptor" {
    local long deep
    long=$(printf 'x/%.0s' {1..2047})y
    deep=$PWD$(printf '/directory%.0s' {1..300})
    mkdir -p "$deep"
    for collector in $(collectors); do
        trace -e chdir,close sh -c "cd -P $long 2>&-; exec 7<$deep 7<&-"
        assert_contains "$calls" "chdir(filename: \"$long\")"
        assert_contains "$calls" "<$deep>) = 0"
    done
}

@test "a descriptor has the path that it had at the call" {
    for collector in $(collectors); do
        trace -e close arguments descriptors
        assert_calls <<EOT
close(fd: 3<pipe:[N]>) = 0
close(fd: 3</dev/null>) = 0
close(fd: 3</>) = 0
close(fd: 3<$PWD/a\x3eb>) = 0
close(fd: 3<$PWD/gone (deleted)>) = 0
close(fd: 3<socket:[N]>) = 0
close(fd: 3<anon_inode:[eventfd]>) = 0
close(fd: 3</memfd:memory (deleted)>) = 0
close(fd: 777) = -1 EBADF (Bad file descriptor)
EOT
    done
}

@test "socket addresses are shown by content" {
    for collector in $(collectors); do
        trace arguments sockets
        assert_calls <<EOT
socket(family: INET, type: DGRAM|CLOEXEC, protocol: UDP) = 3
setsockopt(fd: 3<socket:[N]>, level: SOCKET, optname: KEEPALIVE, optval: ADDRESS, optlen: 4) = 0
bind(fd: 3<socket:[N]>, umyaddr: { .family: INET, port: 0, addr: 127.0.0.1 }, addrlen: 16) = 0
sendto(fd: 3<socket:[N]>, buff: ADDRESS, len: 1, flags: DONTWAIT|NOSIGNAL, addr: { .family: INET, port: $(<stdout.txt), addr: 127.0.0.1 }, addr_len: 16) = 1
EOT
        assert_contains "$calls" '{ .family: INET6, port: 0, addr: ::1, flowinfo: 7, scope_id: 1 }'
        assert_contains "$calls" 'uservaddr: { .family: LOCAL, path: socket }, addrlen: 110) = 0'
        assert_matches "$calls" '\{ \.family: LOCAL, path: @cstat-[0-9]+ \}'
    done
}

@test "pids have names, signals and enums too, and an unknown call is in hex" {
    for collector in $(collectors); do
        trace --no-inherit arguments processes
        assert_matches "$calls" 'CHILD_SETTID\|SIGCHLD, child_tidptr: ADDRESS\) = ([0-9]+) \(arguments\)'
        local child="${BASH_REMATCH[1]} (arguments)"
        assert_calls <<EOT
kill(pid: $child, sig: TERM) = 0
mmap(len: 4096, prot: READ|WRITE, flags: PRIVATE|ANONYMOUS) = ADDRESS
madvise(start: ADDRESS, len_in: 4096, behavior: DONTNEED) = 0
fcntl(fd: 1<$PWD/stdout.txt>, cmd: SETFD, arg: CLOEXEC) = 0
lseek(fd: 777, offset: -5, whence: END) = -1 EBADF (Bad file descriptor)
umask(mask: 027) = 022
nr_999(arg0: 0x1, arg2: 0xabc) = -1 ENOSYS (Function not implemented)
EOT
        assert_contains "$calls" "wait4(upid: $child, options: UNTRACED) = $child"
    done
}

@test "a pid of another namespace gets no name" {
    needs_root
    for collector in $(collectors); do
        trace -e getpid unshare -pf sh -c 'echo $$'
        assert_calls <<<'getpid() = 1'
    done
}

@test "arguments on an untouched page are read, even those of a successful exec" {
    for collector in $(collectors); do
        trace arguments cold
        assert_calls <<'EOT'
chdir(filename: "/cold/missing") = -1 ENOENT (No such file or directory)
bind(fd: 5<socket:[N]>, umyaddr: { .family: LOCAL, path: cold-socket }, addrlen: 110) = 0
EOT
        assert_matches "$calls" 'execve\(filename: "/proc/self/exe", argv: .*, envp: ADDRESS\) = 0'
    done
}

@test "an exec shows its argv, and says where a long one is cut" {
    for collector in $(collectors); do
        trace -e execve env /bin/true '' 'a "b' $'\e'
        assert_calls <<<'execve(filename: "/bin/true", argv: ["/bin/true", "", "a \"b", "\x1b"], envp: ADDRESS) = 0'
        trace -e execve env /bin/true a "$(printf %5000s b)" c
        assert_contains "$calls" 'argv: ["/bin/true", "a", ...], envp'
        for count in 254 255; do
            # shellcheck disable=SC2046
            run -127 cstat trace --syscall-collector "$collector" -o trace.txt -j --failure \
                -e execve env /missing $(seq $count)
            check "$(<trace.txt)" "assert objects()[0]['args']['argv'] == \
                ['/missing', *map(str, range(1, 255))] + [None] * ($count - 254)"
        done
    done
}

@test "refused, restarted and 32-bit calls are shown for what they are" {
    for collector in $(collectors); do
        trace arguments refused
        assert_calls <<<'chdir(filename: "/refused") = -1 EPERM (Operation not permitted)'
        trace arguments signalled
        assert_matches "$calls" 'rt_sigsuspend\(.*\) = \? ERESTARTNOHAND .*rt_sigreturn\(\) = -4'
        trace --failure -e 'rt_sig*' arguments signalled
        assert_equal "$output" ""
        if [[ $(uname -m) == x86_64 ]] && arguments compat; then
            trace -e access,dup2 arguments compat
            assert_equal "$calls" 'access(filename: "/compat", mode: W) = -1 ENOENT (No such file or directory)'
        fi
    done
}

@test "an interrupted call ends in dots and is continued" {
    for collector in $(collectors); do
        trace -e 'vfork,clone,lseek' arguments interrupted
        assert_matches "$calls" '^(vfork|clone)\(.*\) \.\.\.
lseek\(fd: -1, offset: 1, whence: SET\) = -1 EBADF \(Bad file descriptor\)
 \.\.\. \[continued\]: (vfork|clone)\(\)\) = [0-9]+ \(arguments\)$'
    done
}

@test "the calls of several threads are all there, in time order" {
    for collector in $(collectors); do
        trace -e lseek arguments threads 1500
        check "$output" '
begun = re.findall(r"^ *([\d.]+) .*/(\d+) lseek\(fd: -1, offset: (\d+)", text, re.M)
times = [float(time) for time, _, _ in begun]
assert times == sorted(times)
tids = {tid for _, tid, _ in begun}
assert len(tids) == 4 and text.count("EBADF") == 6000
assert text.count(" ...\n") == text.count("[continued]")
for tid in tids:
    assert [int(n) for _, t, n in begun if t == tid] == list(range(1, 1501))'
    done
}

@test "an exec from a thread is one call, though the thread changes its id" {
    for collector in $(collectors); do
        trace -j -e execve arguments thread-exec
        check "$output" 'assert [(o["args"].get("filename"), o["result"]) for o in objects()] == \
            [(None, 0), ("/proc/self/exe", 0)]'
    done
}

@test "-e takes names, globs and exclusions" {
    names() { sed -E 's/\(.*//' <<<"$calls" | sort -u | xargs; }
    trace -e 'mkdirat,*link*at' -e 'exit*' arguments paths
    assert_equal "$(names | sed 's/readlinkat //')" "exit_group mkdirat symlinkat unlinkat"
    trace -e 'open*,!openat' arguments paths
    assert_equal "$(names)" openat2
    trace -e '!openat,mkdirat' arguments paths
    assert_contains "$(names)" "mount"
    assert_lacks "$(names)" "openat "
    assert_lacks "$(names)" "mkdirat"
}

@test "--failure, --duration and --max-events choose among the lines" {
    for collector in $(collectors); do
        trace --failure arguments descriptors
        assert_equal "$calls" 'close(fd: 777) = -1 EBADF (Bad file descriptor)'
        trace --duration 100 -e '*sleep' sh -c 'sleep 0.1; sleep 0'
        assert_contains "$calls" '{ .tv_sec: 0, .tv_nsec: 100000000 }'
        trace --duration 60000 arguments paths
        assert_equal "$output" ""
        trace --duration 0.000001 -e close,execve arguments cold
        assert_contains "$calls" 'execve(filename: "/proc/self/exe"'
        trace --duration 0.000001 -e close arguments descriptors
        assert_calls <<<'close(fd: 3</dev/null>) = 0'
        trace --max-events 3 -e lseek arguments calls 1000000000
        assert_equal "$(grep -o 'offset: [0-9]*' <<<"$calls" | xargs)" "offset: 1 offset: 2 offset: 3"
    done
}

@test "zeros are left out unless trace.show_zeros is set" {
    trace -e exit_group true
    assert_equal "$calls" 'exit_group() = ?'
    printf '[trace]\nshow_zeros = yes\n' >config
    PERF_CONFIG=config trace -e exit_group true
    assert_equal "$calls" 'exit_group(error_code: 0) = ?'
}

@test "-s is the summary alone; with --failure -S it still covers all calls" {
    for collector in $(collectors); do
        trace -s arguments threads 10
        assert_lacks "$output" "lseek("
        assert_equal "$(grep -cE '^ lseek +10 +10 ' trace.txt)" 4
        assert_equal "$(grep -cE '^ arguments \([0-9]+\), [0-9]+ events, [0-9.]+%' trace.txt)" 5
        trace --failure -S arguments descriptors
        assert_matches "$calls" '^close\(fd: 777\) = -1 EBADF[^=]*Summary of events:[^=]* close +9 +1 '
    done
    trace --errno-summary -e 'clos?' arguments descriptors
    assert_matches "$output" '^[^=]* close +9 +1 [^=]*EBADF: 1'
    assert_lacks "$output" openat
    assert_lacks "$output" Warning
    trace -s --failure -e close arguments descriptors
    assert_matches "$output" ' close +9 +1 .*Warning: --failure, .* do not affect the summary'
}

@test "-j prints one object for each event" {
    for collector in $(collectors); do
        trace -j arguments paths
        check "$output" '
import os
calls = {o["name"]: o for o in objects()}
assert all(o["type"] == "syscall" and o["comm"] == "arguments" for o in objects())
failed = calls["faccessat"]
assert failed["args"] == {"dfd": 3, "dfd_path": os.getcwd() + "/dir", "filename": "missing", "mode": "R|X"}
assert (failed["result"], failed["error"]) == (-2, "ENOENT") and failed["duration_ns"] > 0
assert "result" not in calls["exit_group"] and "time_ns" not in calls["execve"]
assert "a\"b\\c\nd\x1b[2J\ufffd\xe9" in [o["args"].get("filename") for o in objects()]'
        trace -j -S -e 'vfork,clone,lseek' arguments interrupted
        check "$output" '
assert [o["name"] == "lseek" for o in objects() if "type" in o] == [True, False]
assert "syscall.lseek" in [o.get("event") for o in objects()]'
    done
}

@test "lost events are counted in place and in all, and the summary stays exact" {
    needs_root
    built_with_bpf || skip "built without BPF"
    trace -m 1 -S -e lseek arguments calls 200000
    check "$output" '
lost = [int(n) for n in re.findall(r"^ +[\d.]+ LOST (\d+) events!$", text, re.M)]
assert lost and sum(lost) + text.count("= -1 EBADF") == 200000
assert f"Lost: {sum(lost)} events in all" in text
assert re.search(r"lseek +200000 +200000 ", text)
seen = 0
for line in text.split("\n"):
    if found := re.search(r"LOST (\d+)", line):
        seen += int(found[1])
    elif "= -1 EBADF" in line:
        seen += 1
        found = re.search(r"offset: (\d+)", line)
        assert not found or int(found[1]) == seen, line'
}

@test "-p and -t trace a running process and leave it running" {
    for collector in $(collectors); do
        for option in -p -t; do
            start sh -c 'while :; do cd /; sleep 0.01; done'
            local target=$PID
            ((EUID == 0)) || [[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) -lt 1 ]] ||
                skip "may not attach"
            trace "$option" "$target" -e chdir --max-events 4
            assert_matches "$output" "sh/$target chdir\(filename: \"/\"\) = 0"
            kill -0 "$target"
        done
    done
}

@test "lines appear while the command runs, and a signal ends both" {
    start cstat trace -o trace.txt -e chdir,exit_group sh -c 'cd /; exec sleep 100'
    eventually grep -q 'chdir(filename: "/") = 0' trace.txt
    kill -TERM "$PID"
    finish
    assert_equal "$status" 143
}

@test "the exit status is the command's, and a failed write is cstat's" {
    run -3 cstat trace sh -c 'exit 3'
    assert_contains "$output" 'exit_group(error_code: 3) = ?'
    run -127 cstat trace -o trace.txt ./missing
    [[ ! -e trace.txt ]]
    assert_refused "No space left" trace -o /dev/full true
    run bash -c 'cstat trace arguments calls 1000000000 2>&1 | head -1; echo "${PIPESTATUS[0]}"'
    assert_equal "${lines[1]}" 125
}

@test "perf trace is the same command" {
    ln -s "$CSTAT" perf
    run -0 ./perf trace -e lseek arguments calls 1
    assert_contains "$output" 'lseek(fd: -1, offset: 1, whence: SET) = -1 EBADF'
}

@test "without privilege calls come through ptrace, and the rest is refused" {
    run -0 as_nobody cstat trace -S -e lseek arguments calls 2
    assert_matches "$output" 'offset: 2, whence: SET\) = -1 EBADF.* lseek +2 +2 '
    run -0 as_nobody cstat trace -e lseek arguments calls 1
    assert_contains "$output" "Note: ptrace stops"
    run -125 as_nobody cstat trace -e sched:sched_switch touch ran
    assert_matches "$output" 'tracefs|perf_event_paranoid'
    [[ ! -e ran ]]
}

@test "bad options are refused by name" {
    assert_refused "did you mean 'openat'?" trace -e opnat true
    assert_refused "no syscall matches 'zz*'" trace -e 'zz*' true
    assert_refused "leave nothing to trace" trace -e 'read,!rea*' true
    assert_refused "empty name" trace -e 'read,,write' true
    assert_refused "--duration takes milliseconds" trace --duration -1 true
    assert_refused "max-events" trace --max-events 0 true
    assert_refused "-m takes pages" trace -m 2G true
    assert_refused "--filter must follow" trace -e read --filter 'fd == 1' true
    assert_refused "not -p or -t" trace -G x -p $$
    printf '[trace]\ntracepoint_beautifiers = pretty\n' >config
    PERF_CONFIG=config assert_refused "libbeauty or libtraceevent, not 'pretty'" trace true
}
