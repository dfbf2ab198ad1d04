#!/usr/bin/env bats
# Function-call counters. A uprobe slows all who run its file, so each test probes its own copies.
# shellcheck disable=SC2154,SC2030,SC2031 # bats shares $output

load ../helpers
load ../syscalls

setup() {
    common_setup
    cp "$WORKLOADS/functions" "$WORKLOADS"/versioned/* .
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
    run -125 as_nobody cstat -e call:target ./functions
    assert_contains "$output" "counting function calls needs BPF"
    assert_contains "$output" "CAP_BPF and CAP_PERFMON"
}
