#!/usr/bin/env bats
# The syscall tables against the kernel's headers and tracefs, and the counts against strace.
# shellcheck disable=SC2154,SC2016 # bats shares $output; scripts for sh and awk

load ../helpers
load ../syscalls

TABLE=$ROOT/sources/syscalls/numbers.def

@test "the table is what the kernel's headers give" {
    diff <("$ROOT/scripts/syscall_numbers.py") "$TABLE"
}

@test "the numbers that the headers lack are those of the running kernel's tracepoints" {
    needs_root
    # All arguments are invalid, and each call is made in a child of its own.
    cat >probe <<'END'
import ctypes, os, sys
for number in range(451, 470):
    for _ in range(number - 450):
        if os.fork() == 0:
            ctypes.CDLL(None).syscall(number, *[ctypes.c_long(-1)] * 6)
            os._exit(0)
        os.wait()
END
    awk -F'[(), ]+' '/^SYSCALL/ && $5 > 450 && $5 < 470 { print $2, $5 - 450 }' "$TABLE" >expected
    with_tracefs true || skip "cannot mount tracefs"
    with_tracefs bash -c '
        while read -r name _; do
            [[ ! -d /sys/kernel/tracing/events/syscalls/sys_enter_$name ]] ||
                events+=(-e "syscalls:sys_enter_$name")
        done <expected
        ((${#events[@]} == 0)) || cstat -x, -o counts "${events[@]}" python3 probe'
    [[ -e counts ]] || skip "the kernel has none of them"
    awk -F, '$3 { print substr($3, length("syscalls:sys_enter_") + 1), $1 }' counts >seen
    assert_equal "$(grep -vxFf expected seen)" ""
}

same_as_strace() {
    counted -x, -n -s -o counts "$@" >/dev/null
    # strace -c leaves out the call that never returns.
    assert_equal "$(awk -F, '{ split($3, part, ".") } part[2] && part[2] != "exit_group" {
            if (part[3] == "") calls[part[2]] = $1; else if (part[3] == "errors") errors[part[2]] = $1 }
        END { for (name in calls) print name, calls[name], errors[name] + 0 }' counts | sort)" "$(<expected)"
}

@test "the calls and errors of real programs are those of strace -c" {
    mkdir -p tree/a/b
    seq 1000 >tree/a/b/numbers
    local command
    for command in "ls -lR tree" "gzip -c tree/a/b/numbers" "python3 -I -c pass"; do
        read -ra command <<<"$command"
        strace -c -f -U name,calls,errors -o strace.txt "${command[@]}" >/dev/null
        awk '$2 ~ /^[0-9]+$/ && $1 != "total" { print $1, $2, $3 + 0 }' strace.txt | sort >expected
        assert_between 10 "$(wc -l <expected)" 100
        under_each_collector same_as_strace "${command[@]}"
    done
}

# Too slow for tests/bats/, which gives ptrace a hundredth of it.
@test "under ptrace, 800,000 calls from eight threads lose nothing" {
    run -0 cstat --syscall-collector ptrace -x, -e syscall.getppid syscalls flood 100000
    assert_counts "$output" getppid=800000
}
