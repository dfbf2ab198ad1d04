#!/usr/bin/env bats
# Tracepoints and breakpoints.
load ../helpers

needs_breakpoints() {
    needs_perf_events
    [[ $(cstat -x, -e mem:0x1000:w:u true 2>&1) == 0,* ]] || skip "no hardware breakpoints"
}

@test "a glob gives each tracepoint a row with its exact count, and filters are ANDed" {
    needs_tracepoints
    copy=(dd if=/dev/zero of=/dev/null bs=3 count=50 status=none)
    run -0 with_tracefs cstat -x, -e 'syscalls:sys_e*_write:u' "${copy[@]}"
    assert_equal "$(cut -d, -f1,3 <<<"$output")" \
        $'50,syscalls:sys_enter_write:u\n50,syscalls:sys_exit_write:u'
    run -0 with_tracefs cstat -x, -e syscalls:sys_enter_read --filter 'fd == 0' \
        --filter 'count == 3 && comm != "a || b"' -e syscalls:sys_enter_write --filter 'fd == 9' \
        "${copy[@]}"
    assert_equal "$(cut -d, -f1 <<<"$output")" $'50\n0'
}

@test "a filter is checked before the command starts, without a word from the library" {
    needs_tracepoints
    run -125 with_tracefs cstat -e syscalls:sys_enter_read --filter '!(fd > 0 || size > 1)' touch ran
    assert_matches "$output" "^cstat: syscalls:sys_enter_read has no field 'size'.*it has: .*fd buf"
    run -125 with_tracefs cstat -e syscalls:sys_enter_read --filter 'fd =' touch ran
    assert_contains "$output" "refuses the filter 'fd ='"
    [[ ! -e ran ]]
    # libtraceevent cannot parse this one's print format.
    mkdir -p fake/events/toy/odd
    with_tracefs cat /sys/kernel/tracing/events/syscalls/sys_enter_read/id >fake/events/toy/odd/id
    with_tracefs sed 's/^print fmt.*/print fmt: "%d", unknown(REC->fd ? ]/' \
        /sys/kernel/tracing/events/syscalls/sys_enter_read/format >fake/events/toy/odd/format
    TRACEFS_PATH=fake run -0 cstat -x, -e toy:odd --filter 'fd == 99' true
    assert_matches "$output" '^0,,toy:odd,[0-9]+,100.00,,$'
}

@test "without tracefs, or the permission for it, the error says what to do" {
    mkdir -p sys/kernel/tracing fake/events
    SYSFS_PATH=sys assert_refused "mount -t tracefs" -e sched:sched_switch true
    chmod 0 fake
    TRACEFS_PATH=$PWD/fake run -125 as_nobody cstat -e syscalls:sys_enter_read true
    chmod 755 fake
    assert_contains "$output" "need permission to read $PWD/fake"
    assert_contains "$output" "syscall.read"
}

@test "a mistyped tracepoint gets the nearest name, and a mistyped modifier is not taken for one" {
    mkdir -p fake/events/sched/sched_switch
    echo 1 >fake/events/sched/sched_switch/id
    export TRACEFS_PATH=fake
    assert_refused "did you mean 'sched:sched_switch'?" -e sched:sched_swich true
    assert_refused "did you mean 'sched:sched_switch'?" -e sched_switch true
    assert_refused "no tracepoint matches 'sched:x*'" -e 'sched:x*' true
    mkdir -p fake/events/probe/up
    echo 7 >fake/events/probe/up/id
    run cstat -vv -e probe:up true
    assert_contains "$output" "probe:up: type 2 config 0x7 "
    assert_refused "unknown modifier 'z'" -e cs:z true
    assert_refused "--filter is for tracepoints" -e cs --filter 'a == 1' true
}

@test "a breakpoint counts accesses by address, symbol or offset, and calls of a function" {
    needs_breakpoints
    address=0x$(nm "$WORKLOADS/watched" | awk '$3 == "tally" { print $1 }')
    run -0 cstat -x, -e "mem:$address/8:w:u,mem:tally:u,mem:table+8/8:w/name=second/u,mem:step:u" \
        watched 300
    assert_equal "$(cut -d, -f1 <<<"$output" | paste -sd' ')" "300 300 300 300"
    assert_equal "$(count_of second)" 300
    run -0 as_nobody cstat -x, -e mem:step watched 70
    assert_equal "${output%%,*}" 70
}

@test "a position-independent program's symbol is found only once it runs" {
    needs_breakpoints
    assert_refused "so 'tally' has no fixed address" -e mem:tally watched-pie 1
    mkfifo go
    start watched-pie 200 go
    eventually grep -q watched-pie "/proc/$PID/maps"
    run -0 cstat -x, -e mem:tally:w:u -p "$PID" sh -c \
        "echo >go; while grep -qs watched-pie /proc/$PID/maps; do sleep 0.01; done"
    assert_equal "$(count_of mem:tally:w:u)" 200
}

@test "a breakpoint that cannot be what was meant is refused" {
    assert_refused "did you mean 'tally'?" -e mem:taly watched 1
    assert_refused "the symbol has 32 bytes" -e mem:table watched 1
    assert_refused "x, or r and w, but not both" -e mem:0x1000:wx true
    assert_refused "'10z' is no address" -e mem:10z true
    assert_refused "an address or a symbol must follow" -e mem: true
    assert_refused "needs one program to be in" compare -e mem:tally 'watched 1' 'work nap 1'
}

@test "on whole CPUs a symbol is the kernel's" {
    needs_root
    address=$(awk '$3 == "schedule" { print $1 }' /proc/kallsyms)
    [[ $address =~ [1-9a-f] ]] || skip "the kernel hides its addresses"
    run cstat -a -vv -e mem:schedule/1:w true
    assert_contains "$output" "config1 0x$address "
    assert_refused "the kernel has no symbol 'tally'" -a -e mem:tally watched 1
}

@test "without libelf a symbol asks for the package" {
    touch libelf.so.1
    LD_LIBRARY_PATH=$PWD assert_refused "install the package libelf1" -e mem:tally:w watched 1
}

@test "without libtraceevent tracepoints and their filters still count" {
    needs_tracepoints
    touch libtraceevent.so.1
    LD_LIBRARY_PATH=$PWD run -0 with_tracefs cstat -x, -e syscalls:sys_enter_write \
        --filter 'fd == 1' dd if=/dev/zero of=/dev/null count=5 status=none
    assert_matches "$output" '^5,'
}
