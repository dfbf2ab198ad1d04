#!/usr/bin/env bats
# Where perf_event_open is limited or refused.
load ../helpers
load ../sim/sim

@test "without privilege, switches and faults are true values under their plain names" {
    run -0 as_nobody cstat -x, sh -c 'work naps 40; work faults 3000; work spin 30'
    assert_between 40 "$(count_of context-switches)" 1000 # a busy machine preempts it
    assert_between 3000 "$(count_of page-faults)" 3500
    assert_between 30 "$(count_of task-clock)" 2000
    (($(paranoid_level) >= 2)) || return 0
    assert_equal "$(count_of cpu-migrations)" "<not supported>"
    run -0 as_nobody cstat true
    assert_contains "$output" "resource accounting"
}

@test "without privilege, intervals mark what is user-only and never show a false 0" {
    (($(paranoid_level) == 2)) || skip "needs perf_event_paranoid 2"
    needs_perf_events
    run -0 as_nobody cstat -x, -I 60000 -e task-clock,cs,faults work naps 20
    check "$output" 'assert [(r[3], r[1] == "<not supported>") for r in rows()] == [
        ("task-clock", False), ("cs", True), ("faults:u", False)]'
}

@test "under a seccomp filter the counts come from accounting, and the filter is named" {
    for code in 1 38; do
        run -0 work deny "$code" cstat -x, work faults 2000
        assert_between 2000 "$(count_of page-faults)" 2100
        assert_equal "$(count_of cpu-migrations)" "<not supported>"
        run -0 work deny "$code" cstat true
        assert_contains "$output" "a seccomp filter blocks it"
        run -125 work deny "$code" cstat --require true
    done
}

@test "accounting covers the descendants that still run when the command is ended" {
    # shellcheck disable=SC2016
    start work deny 1 cstat -x, -o rows -e task-clock,faults,cs sh -c \
        '(work faults 5000; work spin 100; exec work threads 1 >ready) & echo $! >pid; wait'
    eventually test -s ready -a -s pid
    STARTED+=("$(<pid)")
    kill -TERM "$PID"
    finish
    assert_between 5000 "$(count_of faults "$(<rows)")" 5600
    assert_between 80 "$(count_of task-clock "$(<rows)")" 2000
}

make_setuid_workload() {
    needs_root
    needs_perf_events
    install -o 65534 -m 4755 "$WORKLOADS/work" suid
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "the directory is mounted nosuid"
}

@test "a setuid program's counts come from accounting, also under a shell" {
    make_setuid_workload
    run -0 cstat -x, ./suid faults 300
    assert_between 300 "$(count_of page-faults)" 400
    assert_equal "$(count_of cpu-migrations)" "<not counted>"
    # A VM may take long to start its PMU, which would narrow the gap that gives the program away.
    run -0 cstat -e task-clock,faults sh -c './suid spin 300; true'
    assert_between 300 "$(awk '/task-clock/ { print $1 }' <<<"$output")" \
        "$(awk '/time elapsed/ { print $1 * 1000 + 20 }' <<<"$output")"
    assert_contains "$output" "detached the counters"
    run -0 cstat -x, -I 60000 ./suid spin 30
    assert_contains "$output" "# cstat: the kernel detached"
}

@test "a setuid program is noticed even if the counters ran long before the kernel detached them" {
    make_setuid_workload
    # They run for two seconds on a simulated machine.
    run -0 on_machine skylakex cstat -x, -e cycles ./suid faults 300
    assert_equal "$(count_of cycles)" "<not counted>"
    run -0 on_machine skylakex cstat -x, -e cycles work faults 300
    assert_matches "$(count_of cycles)" '^[0-9]+$'
}

@test "large memory and many processes are not taken for a setuid program" {
    # shellcheck disable=SC2016
    for script in 'work faults 100000' 'for i in $(seq 200); do /bin/true; done' 'work naps 200'; do
        run -0 cstat sh -c "$script"
        assert_lacks "$output" "detached"
    done
}

@test "a large file that is freed at the exit does not cost the run its counts" {
    needs_perf_events
    run -0 cstat -x, -e faults:u python3 -Sc \
        'import os; os.posix_fallocate(os.memfd_create("large"), 0, 300 << 20)'
    assert_between 100 "$(count_of faults:u)" 20000
    assert_lacks "$output" "detached"
}

@test "an attached task that executes a setuid program is reported, and reads no false 0" {
    make_setuid_workload
    for target in -p -t; do
        rm -f cue rows
        start sh -c 'until test -e cue; do sleep 0.01; done; exec ./suid spin 60000'
        task=$PID
        start cstat -x, -o rows -I 10 -e task-clock "$target" "$task" 2>said
        eventually grep -q task-clock rows
        touch cue
        eventually grep -q '<not counted>' rows
        kill "$task"
        finish
        assert_contains "$(<said)" "# cstat: the kernel detached the counters from $task"
    done
}

@test "an exit, or an exec by another thread, is not taken for a setuid program" {
    make_setuid_workload
    start ./suid threads 1 >ready
    eventually test -s ready
    run -0 cstat -e task-clock -p "$PID" sh -c "kill $PID; exec sleep 100"
    assert_lacks "$output" "detached"
    start python3 -c '
import os, threading, time
def replace():
    print("ready", flush=True)
    while not os.path.exists("cue"): time.sleep(0.01)
    os.execvp("work", ["work", "spin", "100"])
threading.Thread(target=replace).start()' >threaded
    eventually test -s threaded
    run -0 cstat -e task-clock -p "$PID" sh -c 'touch cue; exec sleep 100'
    assert_lacks "$output" "detached"
    assert_between 50 "$(awk '/task-clock/ { print $1 }' <<<"$output")" 5000
}

@test "a command that cstat may not signal is not said to have been ended" {
    make_setuid_workload
    install -o 1 -m 4755 "$(command -v setpriv)" become
    run -3 as_nobody cstat --timeout 1000 ./become --reuid 1 sh -c 'sleep 1.5; exit 3'
    assert_contains "$output" "may not signal the command"
    assert_lacks "$output" "was ended"
}

@test "the /proc of another PID namespace adds nothing to the accounting" {
    unshare -pf true || skip "may not make a PID namespace"
    run -0 unshare -pf cstat -x, -e user_time,system_time sh -c 'sleep 60 &'
    assert_between 1 $(($(count_of user_time) + $(count_of system_time))) 100e6
    run -0 unshare -pf cstat -x, -I 60000 -e user_time true
    assert_contains "$output" "<not supported>"
}
