# Syscall counters on arm64 and Debian's kernel, and for the whole machine.
# machines: eight
# workloads: syscalls
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

counts() { from_csv '{ print $1 }'; }

# known_answer EVENTS COUNTS COMMAND...
known_answer() {
    local collector events="$1" expected="$2"
    shift 2
    for collector in bpf ptrace; do
        run 0 cstat -x, --syscall-collector $collector -e "$events" "$@"
        assert_equal "$(counts)" "$expected"
    done
}

test_known_answers() {
    cat >load <<END
syscalls threads 10; syscalls forkexec; syscalls seccomp; syscalls unknown; syscalls negative
syscalls threadexec; syscalls eintr
END
    known_answer "$(echo getppid getppid.EPERM nr_999.ENOSYS lseek.errors read.EINTR \
        rt_sigreturn.errors all.in_progress | sed 's/[^ ]*/syscall.&/g; s/ /,/g')" \
        "146 50 5 0 3 0 0" sh load
    known_answer syscall.clone,syscall.execve,syscall.exit_group "10 11 11" syscalls forkexec
}

test_attach_to_a_blocked_thread() {
    mkfifo input
    exec 7<>input
    syscalls pair 25 <input >ready &
    eventually grep -q ready ready
    sleep 0.1
    known_answer syscall.read,syscall.read.in_progress "1 1" -t "$(head -1 ready)" --timeout 50
    run 0 cstat -x, -e syscall.getppid -t "$(head -1 ready)" -- sh -c 'echo >&7; sleep 5'
    assert_equal "$(counts)" 25
}

test_blocked_time_is_in_each_interval() {
    sleep 60 &
    sleep 0.1
    for target in "-p $!" -a; do
        # shellcheck disable=SC2086 # two words
        run 0 cstat --syscall-collector bpf -x, -I 500 --interval-count 3 \
            -e syscall.clock_nanosleep.time $target
        assert_equal "$(echo "$output" | awk -F, '$4 ~ /time$/ && $2 > 45e7 && $2 < 55e7' | wc -l)" 3
    done
}

test_cpus() {
    echo 'taskset 1 syscalls mark 100; taskset 2 syscalls mark 2000' >load
    run 0 cstat -x, -a -A -e syscall.getppid,syscall.ppoll --hide-zero-events sh load
    # The shell makes one more, on any CPU. cstat's own ppoll is not there.
    assert_equal "$(from_csv '$2 > 1 { print $1 ":" int($2 / 10) }')" "CPU0:10 CPU1:200"
    assert_lacks "$output" ppoll
    run 0 cstat -x, -C 1 -e syscall.getppid sh load
    assert_between 2000 "$(counts)" 2001
    run 0 cstat -a --per-socket -n -s sh load
    assert_matches "$output" '^ S0, [0-9]+ events, [0-9.]+%$'
    assert_matches "$output" '^ getppid +210[01] '
}

test_all_threads() {
    run 0 cstat -a --per-thread -n -s syscalls threads 10
    assert_equal "$(echo "$output" | grep -Ec '^ w[0-3] \([0-9]+\), [0-9]+ events')" 4
    assert_lacks "$output" cstat
}

assert_cgroups_are_told_apart() {
    mkdir -p "$1/web" "$1/db/main"
    cat >load <<END
sh -c 'echo 0 >$1/web/cgroup.procs; exec syscalls mark 100'
sh -c 'echo 0 >$1/db/main/cgroup.procs; exec syscalls mark 2000'
END
    run 0 cstat -x, -a -e syscall.getppid --for-each-cgroup web,db,db/main,/ sh load
    assert_equal "$(from_csv '{ print $4 ":" int($1 / 10) }')" "web:10 db:200 db/main:200 /:210"
}

test_cgroups_of_version_2() {
    assert_cgroups_are_told_apart /sys/fs/cgroup
    run 0 cstat -a -n -s --for-each-cgroup db sh load
    assert_matches "$output" '^ getppid +2000 '
    run 0 cstat -a -G web -s sh load
    assert_matches "$output" '^ cgroup web, [0-9]+ events$'
    assert_matches "$output" '^ getppid +100 '
}

test_without_privilege() {
    set_paranoid 3
    run 0 as_nobody cstat -x, -e syscall.getppid syscalls threads 10
    assert_equal "$(counts)" 40
    run 125 as_nobody cstat -a -n -s true
    assert_contains "$output" CAP_BPF
}

test_cgroups_of_version_1() {
    mkdir /v1
    mount -t cgroup -o perf_event none /v1
    assert_cgroups_are_told_apart /v1
}
