#!/usr/bin/env bats
# Function-call counters. A uprobe slows all who run its file, so each test probes its own copies.
# shellcheck disable=SC2154,SC2030,SC2031 # bats shares $output

load ../helpers
load ../syscalls

setup() {
    common_setup
    cp "$WORKLOADS/functions" "$WORKLOADS"/versioned/* "$WORKLOADS/timed" .
    cp "$WORKLOADS/names/program" names
}

needs_uprobes() {
    needs_bpf
    [[ -d /sys/bus/event_source/devices/uprobe ]] || skip "the kernel has no uprobes"
}

@test "calls count across threads, fork and exec, and other processes' do not" {
    needs_uprobes
    start sh -c 'while :; do ./functions; done'
    run -0 cstat -x, -r 2 -e "call:target,call:never_called,call:$PWD/functions:target" ./functions
    assert_equal "$(cut -d, -f1,4 <<<"$output" | xargs)" "40,0.00% 0,0.00% 40,0.00%"
}

@test "a function of a stripped library counts in all its versions" {
    needs_uprobes
    run -0 cstat -x, -e call:versioned,call:./libversioned.so:versioned ./program
    assert_equal "$(cut -d, -f1 <<<"$output" | xargs)" "7 7"
}

@test "a script's functions are its interpreter's" {
    needs_uprobes
    echo "#! $PWD/program" >script
    chmod +x script
    run -0 cstat -x, -e call:versioned ./script
    assert_equal "$(count_of call:versioned)" 7
}

@test "by thread, without children, and beside syscalls under ptrace" {
    needs_uprobes
    run -0 cstat -x, --per-thread -e call:target ./functions
    assert_equal "$(cut -d, -f2 <<<"$output" | xargs)" "10 10 20"
    run -0 cstat -x, -i -e call:target ./functions
    assert_equal "$(count_of call:target)" 10
    run -0 cstat -x, --syscall-collector ptrace -e call:target,syscall.execve ./functions
    assert_equal "$(cut -d, -f1 <<<"$output" | xargs)" "40 2"
}

@test "-p finds the function in a running process, even if its file is gone" {
    needs_uprobes
    start_waiting ./functions wait
    rm functions
    start_counting -e call:target -p "$TARGET"
    release
    finish "$COUNTER"
    assert_equal "$(count_of call:target "$(<counts)")" 40
}

# Whether a process's code differs from the file's, as a breakpoint makes it.
is_patched() {
    python3 - "$1" <<'END'
import sys
line = next(line for line in open(f"/proc/{sys.argv[1]}/maps") if "r-xp" in line and "functions" in line)
start, end = (int(address, 16) for address in line.split()[0].split("-"))
with open(f"/proc/{sys.argv[1]}/mem", "rb") as memory, open("functions", "rb") as file:
    memory.seek(start)
    file.seek(int(line.split()[2], 16))
    code = file.read(end - start)
    sys.exit(memory.read(len(code)) == code)
END
}

is_clean() { ! is_patched "$1"; }

@test "kill -9 leaves no probe behind" {
    needs_uprobes
    start_waiting ./functions wait
    start_counting -e call:target -p "$TARGET"
    is_patched "$TARGET"
    kill -KILL "$COUNTER"
    eventually is_clean "$TARGET"
}

@test "a time is that of each thread's outermost calls, however deep the recursion" {
    needs_uprobes
    measured=$(cstat -x, -o counts -e call:recurse,call:recurse.time,call:recurse.p50 ./timed threads)
    output=$(<counts)
    assert_equal "$(count_of call:recurse)" 1212
    assert_between 120000000 "$(count_of call:recurse.time)" "$measured"
    assert_between 9700000 "$(count_of call:recurse.p50)" "$((measured / 6))"
}

@test "a call that never returns is reported, and spoils no later one" {
    needs_uprobes
    run -0 cstat -j --histogram -e call:leave.time ./timed longjmp
    assert_matches "$output" '"counter" ?: ?"call:leave", ?"calls" ?: ?2,'
    assert_contains "$output" "leaves out 1 of its calls"
    run -0 cstat -x, -e call:leave.time ./timed exit
    assert_equal "$(count_of call:leave.time)" "<not counted>"
}

@test "a symbol that ends in .time is counted" {
    needs_uprobes
    run -0 cstat -x, -e call:dotted.time,call:./timed:dotted.time ./timed
    assert_equal "$(cut -d, -f1,2 <<<"$output" | xargs)" "1, 1,"
}

@test "IFUNCs count the calls of whichever variant runs" {
    needs_uprobes
    run -0 cstat -x, -e call:strlen,call:memcpy ./timed strings 1000
    more=$output
    run -0 cstat -x, -e call:strlen,call:memcpy ./timed strings 0
    assert_equal "$(($(count_of call:strlen "$more") - $(count_of call:strlen)))" 1000
    assert_equal "$(($(count_of call:memcpy "$more") - $(count_of call:memcpy)))" 1000
    [[ $(uname -m) != x86_64 ]] || assert_contains "$output" "memcpy shares its code with memmove"
}

@test "C++ functions go by their names in the source, and timing one breaks no exception" {
    needs_uprobes
    run -0 cstat -x';' -e 'call:Cart::add,call:shop::Cart::add(int, int),call:./names:add(int) const' \
        -e 'call:pick,call:shop::pick<long,int>,call:Cart::operator()' ./names
    assert_equal "$(cut -d';' -f1 <<<"$output" | xargs)" "3 1 2 3 2 1"
    run -0 cstat -j --histogram -e call:shop::pay.time ./names
    assert_matches "$output" '"counter" ?: ?"call:shop::pay", ?"calls" ?: ?4,'
    assert_refused "no function 'art::add'" -e call:art::add ./names
}

@test "a callback may throw through a timed qsort" {
    needs_uprobes
    cp "$(cc -print-file-name=libc.so.6)" .
    LD_LIBRARY_PATH=. run -0 cstat -x, -e call:./libc.so.6:qsort,call:./libc.so.6:qsort.time ./names
    assert_equal "$(count_of call:./libc.so.6:qsort)" 2
    assert_contains "$output" "leaves out 1 of its calls"
}

@test "Rust functions go by their paths, in both of its manglings" {
    needs_uprobes
    # shellcheck disable=SC2016 # the dollars are Rust's
    objcopy --redefine-sym 'target=_ZN46_$LT$shop..Cart$u20$as$u20$core..ops..Drop$GT$4drop17h0123456789abcdefE' \
        functions legacy
    objcopy --redefine-sym target=_RNvMCs1234_4shopNtB2_4Cart4drop functions newer
    run -0 cstat -x';' -e 'call:shop::Cart::drop,call:<shop::Cart as core::ops::Drop>::drop' ./legacy
    assert_equal "$(cut -d';' -f1 <<<"$output" | xargs)" "40 40"
    run -0 cstat -x, -e 'call:<Cart as Drop>::drop' ./legacy
    assert_equal "$(count_of 'call:<Cart as Drop>::drop')" 40
    run -0 cstat -x, -e call:Cart::drop ./newer
    assert_equal "$(count_of call:Cart::drop)" 40
}

@test "a return probe that would break the program is refused" {
    needs_uprobes
    echo Go >section
    objcopy --add-section .go.buildinfo=section functions go
    assert_refused "Go moves its stacks" -e call:target.time ./go
    assert_refused "depends on its return address" -e call:_setjmp.time ./timed
}

@test "a static probe is switched on and counted" {
    needs_uprobes
    run -0 cstat -x, -e sdt:shop:sale,sdt:./timed:shop:sale ./timed
    assert_equal "$(cut -d, -f1 <<<"$output" | xargs)" "7 7"
    assert_refused "has shop:sale" -e sdt:other:thing ./timed
    assert_refused "neither sdt:PROVIDER:NAME" -e sdt:sale ./timed
}

@test "cstat list shows the families" {
    run -0 cstat list
    for family in 'call:[<path>:]<function>[.time' 'sdt:[<path>:]<provider>' 'region.[<name>.]'; do
        assert_contains "$output" "$family"
    done
}

@test "what cannot be counted truly is refused" {
    needs_uprobes
    assert_refused "did you mean 'target'?"$'\n'"  for one in a child's" -e call:targte ./functions
    assert_refused "did you mean 'versioned'?" -e call:./libversioned.so:versiond ./program
    assert_refused "is not a function" -e call:some_data ./functions
    assert_refused "cannot probe the instruction" -e call:unprobeable ./functions
    assert_refused "cannot read ./missing" -e call:./missing:target ./functions
    echo text >notes
    assert_refused "not an ELF file" -e call:./notes:target ./functions
    run -127 cstat -e call:target ./missing
}

@test "malformed names are refused" {
    local name
    for name in call: call:target:u call:./functions call:./functions:; do
        assert_refused "neither call:FUNCTION nor call:PATH:FUNCTION" -e "$name" ./functions
    done
}

@test "without privilege the error says which is needed" {
    built_with_bpf || skip "built without BPF"
    run -125 as_nobody cstat -e call:target ./functions
    assert_contains "$output" "counting function calls needs BPF"
    assert_contains "$output" "CAP_BPF and CAP_PERFMON"
}

@test "a loop that would pass for calls is warned of" {
    needs_uprobes
    run -0 cstat -x, -e call:looping,call:target ./functions
    assert_contains "$output" "# cstat: a loop in looping jumps to its first instruction"
    assert_lacks "$output" "loop in target"
}

@test "a call's time that may lie outside its interval or window is warned of" {
    needs_uprobes
    run -0 cstat -x, -I 20 -e call:shop::nap.time ./names
    assert_contains "$output" "all its time is in the one in which it returned"
    run -0 cstat -x, -D 1 -e call:shop::nap.time ./names
    assert_contains "$output" "the calls that began while counting was on"
}
