#!/usr/bin/env bats
# Under the name perf: its text, its newer spellings, and the real perf behind it.
# shellcheck disable=SC2016 # scripts for other shells
load ../helpers
load ../sim/sim

setup() {
    common_setup
    mkdir first copy script real
    ln -s "$CSTAT" first/perf
    cp "$CSTAT" copy/perf
    printf '#!/bin/bash\nexec -a perf %q "$@"\n' "$CSTAT" >script/perf
    printf '#!/bin/sh\necho "real: $*"\nexit 7\n' >real/perf
    chmod +x script/perf real/perf
}

# The machine's own perf is never on this PATH.
perf() { PATH=$PWD/first:$PWD/copy:$PWD/script:$PWD/real first/perf "$@"; }

@test "what cstat does not do goes to the next perf that is not cstat, word for word" {
    for words in "record -g true" "--no-pager report" "stat -e cs -b 7" "stat --iostat" \
        "trace record true" "trace -s --call-graph dwarf true" "stat record --iostat" "-vv" "" \
        "trace --max-stack 3 true"; do
        # shellcheck disable=SC2086
        run -7 perf $words
        assert_equal "$output" "real: $words"
    done
    rm real/perf
    run -125 perf record true
    assert_contains "$output" "'perf record' is not supported"
    assert_contains "$output" "there is no other perf on PATH"
    assert_refused "perf's --iostat is not supported" --iostat true
}

@test "perf's own options may come before the subcommand" {
    run -0 perf --no-pager --buildid-dir /tmp --debug verbose=0 -p stat -x, -e faults /bin/true
    assert_between 10 "$(count_of faults)" 500
    run -125 perf --debugfs-dir="$PWD" list tracepoint
    assert_contains "$output" "not mounted"
}

@test "std has perf's lines and no others" {
    perf stat -e duration_time,cycles:D /bin/true 2>out
    assert_equal "$(sed -E '/cycles/d; s/[0-9.]+/N/; s/ +/ /g' out | tr '\n' '|')" \
        "| Performance counter stats for '/bin/true':|| N ns duration_time || N seconds time elapsed|| N seconds user| N seconds sys|||"
    perf stat --null -r 3 /bin/true 2>out
    assert_equal "$(wc -l <out) $(tail -n 2 out | grep -c 'time elapsed')" "5 1"
    perf stat --null --table -r 2 /bin/true 2>out
    assert_contains "$(sed -n 4p out)" "Table of individual"
}

@test "a list has none of cstat's own families, unless a pattern asks" {
    run -0 perf list sw
    assert_contains "$output" task-clock
    for family in syscall. sim. wait. max_tree_rss; do assert_lacks "$output" $family; done
    perf list --debug -o listed 'syscall.open*'
    assert_contains "$(cat listed)" syscall.openat
}

@test "every name of libpfm4 that is listed can be encoded" {
    run -0 cstat list --raw-dump pfm
    [[ -n $output ]] || skip "libpfm4 does not know this CPU"
    run cstat -n --pfm-events "$(xargs <<<"$output" | tr ' ' ,)" --require true
    assert_lacks "$output" "libpfm4 cannot"
    assert_lacks "$output" "libpfm4 knows no"
}

@test "perf 7.2's spellings, tool events and default metrics" {
    run -0 cstat -x, -e software/faults/,tool/duration_time/,num_cpus_online,target_cpu work faults 1000
    assert_between 1000 "$(count_of software/faults/)$(count_of software/faults/u)" 1100
    assert_between 1 "$(count_of tool/duration_time/)" 60000000000
    assert_equal "$(count_of num_cpus_online) $(count_of target_cpu)" "$(getconf _NPROCESSORS_ONLN) 0"
    run -0 cstat -x, -I 20 --summary --no-csv-summary -e num_cpus_online sleep 0.1
    assert_equal "$(count_of num_cpus_online "${lines[-1]}")" "$(getconf _NPROCESSORS_ONLN)"
    SIM_ANY_EVENT=1 run -0 on_machine sapphirerapids cstat -M Default,Default3,Default4 true
    for name in cycles_frequency branch_frequency l1i_miss_rate l1_prefetch_miss_rate; do
        assert_contains "$output" "$name"
    done
}

@test "the term cpu counts only what a task does on those CPUs" {
    needs_perf_events
    taskset -c 1 true || skip "needs two CPUs"
    run -0 taskset -c 1 cstat -x, -e faults/cpu=0,name=here/,faults/cpu=0-1,name=both/ work faults 1000
    assert_equal "$(count_of here)$(count_of here:u)" 0
    assert_between 1000 "$(count_of both)$(count_of both:u)" 1100
    assert_refused "one CPU or one range" -e faults/cpu=0,cpu=1/ true
}

@test "root needs no mounted tracefs, and mounts none that others see" {
    unshare -m true || skip "needs a mount namespace"
    run -0 unshare -m sh -c 'umount -q -a -l -t tracefs,debugfs
        cstat -x, -e sched:sched_process_exec sh -c "grep -c tracefs /proc/mounts; env true"'
    assert_equal "${lines[0]} $(count_of sched:sched_process_exec)" "0 4"
}

@test "trace takes groups of syscalls, a total summary and --no-comm" {
    for group in file %file string; do
        run -0 cstat trace -s -e "$group" cat /dev/null
        assert_contains "$output" " openat "
        assert_lacks "$output" " close "
    done
    run -0 cstat trace -e %network python3 -c 'import socket; socket.socketpair()'
    assert_contains "$output" "socketpair("
    assert_lacks "$output" "openat("
    run -0 cstat trace --summary-mode=total -e getppid lives churn 3 0
    assert_matches "$output" 'getppid +3 '
    run -0 cstat trace --no-comm -e getppid lives churn 1 0
    assert_matches "$output" 'ms\): [0-9]+ getppid\('
}

@test "a report from a pipe is titled as perf titles it, under that name only" {
    ln -s "$CSTAT" perf
    cstat record -e task-clock -o - true 2>/dev/null >piped
    run -0 ./perf stat report -i - <piped
    assert_contains "$output" "stats for 'pipe':"
    run -0 cstat report -i - <piped
    assert_contains "$output" "stats for 'true':"
}

@test "a wrapper that leads back to cstat is tried once, and a comment makes no wrapper cstat" {
    mkdir shim
    printf '#!/bin/sh\nexec ./first/perf "$@"\n' >shim/perf
    chmod +x shim/perf
    echo '# unlike cstat, this is the real one' >>real/perf
    PATH=$PWD/shim:$PWD/real:$PATH run -7 timeout 20 shim/perf record true
    assert_equal "$output" "real: record true"
}

@test "a command that a signal killed is told of as perf does" {
    run -137 perf stat -n /bin/sh -c 'kill -9 $$'
    assert_equal "${lines[0]}" "/bin/sh: Killed"
}

@test "beside CSV, a metric that cannot be computed is still named" {
    run -0 on_machine no-pmu first/perf stat -x, -M insn_per_cycle true
    assert_contains "$output" "# cstat: cannot compute insn_per_cycle"
}
