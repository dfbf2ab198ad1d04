#!/usr/bin/env bats
# Attaching to processes and threads, and counting CPUs. Cgroups and hotplug are in the guest.
load ../helpers

setup() {
    common_setup
    needs_perf_events
}

# Start a workload and wait until it is ready. What it printed is in $ID.
start_ready() {
    rm -f ready
    start "$@" >ready
    eventually test -s ready
    ID=$(<ready)
}

is_asleep() { ! grep -qv ') S ' /proc/"$1"/task/*/stat; }
threads_of() { find "/proc/$1/task" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort -n; }

# As the command of a run: let the target go on, and outlast it.
CUE=(sh -c 'touch cue; exec sleep 100')

@test "-p counts a running process and its later children, once however often it is named" {
    start_ready sh -c 'echo ready; until test -e cue; do :; done; work faults 3000; exit'
    run -0 cstat -x, -e faults:u -p "$PID,$PID" "${CUE[@]}"
    assert_between 3000 "$(count_of faults:u)" 3300
}

@test "-p takes several processes, and lasts until the last has gone" {
    start_ready sh -c 'echo ready; until test -e cue; do :; done; exec work faults 1000'
    first=$PID
    start_ready sh -c 'echo ready; until test -e cue; do :; done; sleep 0.1; exec work faults 2000'
    run -0 cstat -x, -e faults:u -p "$first,$PID" "${CUE[@]}"
    assert_between 3000 "$(count_of faults:u)" 3400
}

@test "-t counts the named threads, and -p with any thread its whole process" {
    start_ready work threads 3
    mapfile -t tids < <(threads_of "$PID")
    run -0 cstat -x, --per-thread -e faults:u -t "${tids[3]},${tids[1]}" true
    assert_equal "$(cut -d, -f1 <<<"$output")" "$(printf 'work-%s\n' "${tids[1]}" "${tids[3]}")"
    run -0 cstat -x, --per-thread -e faults:u -p "${tids[2]}" true
    assert_equal "${#lines[@]}" 4
}

@test "a command only times the run: its status is passed on, and the target lives on" {
    start_ready work threads 1
    eventually is_asleep "$PID"
    run -3 cstat -e faults:u -p "$PID" sh -c 'work faults 1000; exit 3'
    assert_matches "$output" "for process id '$PID':[[:space:]]+0 +faults:u"
    is_asleep "$PID"
}

@test "attaching succeeds 100 times of 100 while threads are born and die" {
    start_ready work churn 2
    for _ in {1..100}; do
        cstat -x, -e '{faults:u,task-clock},minor-faults:u' -p "$PID" true 2>>rows
    done
    check "$(<rows)" 'assert len(rows()) == 300 and all(float(r[0]) >= 0 for r in rows())'
}

@test "threads born while it attaches are all counted once, or it says so" {
    for inherit in --inherit --no-inherit; do
        rm -f cue
        start work births 150 cue
        eventually grep -qx work "/proc/$PID/comm"
        [[ $inherit == --inherit ]] || eventually grep -q '^Threads:.151' "/proc/$PID/status"
        run -0 cstat -x, $inherit -e faults:u -p "$PID" "${CUE[@]}"
        least=15000
        [[ $output != *"# cstat: "*"were born while cstat attached"* ]] || least=100
        assert_between $least "$(count_of faults:u)" 15900
    done
}

@test "the run ends when the target exits, or becomes a zombie, or its thread ends" {
    for target in 'zombie -p' 'zombie -t' 'thread -t' 'leader -t'; do
        rm -f cue
        start_ready tasks "${target% *}" cue
        run -0 timeout 20 cstat -e task-clock "${target#* }" "$ID" "${CUE[@]}"
        assert_contains "$output" "the target exited"
    done
}

@test "without a command, the target's end or SIGINT ends the run with its counts" {
    start_ready tasks zombie cue
    start cstat -x, -o rows -I 10 -e faults:u -p "$ID"
    eventually grep -q faults rows
    touch cue
    finish
    assert_equal "$status" 0
    start env --default-signal=INT cstat -x, -o later -I 10 --summary -e faults:u -p $$
    eventually grep -q faults later
    kill -INT "$PID"
    finish
    assert_equal "$status" 130
    assert_contains "$(<later)" "summary,"
}

@test "a process whose first thread has exited is still counted" {
    touch cue
    start_ready tasks leader cue
    eventually grep -q ') Z ' "/proc/$PID/stat"
    run -0 cstat -x, -e task-clock -p "$PID" sh -c 'sleep 0.05; touch finished'
    assert_between 0 "$(count_of task-clock)" 100
    [[ -e finished ]]
}

@test "an idle thread reads 0, and rows keep their order from interval to interval" {
    start_ready work threads 20
    eventually is_asleep "$PID"
    run -0 cstat -x, --per-thread -I 5 --interval-count 3 -e task-clock -p "$PID"
    expected=$(threads_of "$PID" | sed 's/.*/work-&,0.00,0,100.00/')
    assert_equal "$(cut -d, -f2,3,6,7 <<<"$output")" "$(printf '%s\n' "$expected"{,,})"
}

@test "later threads count in the row of their creator, as std's footer says, without BPF" {
    start_ready sh -c 'echo ready; until test -e cue; do :; done; exec work births 10 cue'
    run -0 without_bpf cstat --per-thread -e faults:u -p "$PID" "${CUE[@]}"
    assert_matches "$output" "sh-$PID +1[01][0-9][0-9] +faults:u"
    assert_contains "$output" "count in the row of the thread that made them"
}

@test "odd thread names leave CSV and JSON valid, and the terminal untouched" {
    start_ready work threads 0 'a,b' 'say "hi"' $'two\nlines' $'\e[2J' $'\xff\xc2\x9b' "back\\" 'né'
    for shape in --no-metric-only --metric-only; do
        run -0 cstat -x, $shape --per-thread -e task-clock -p "$PID" true
        check "$output" '
names = [r[0].rsplit("-", 1)[0] for r in rows()[-7:]]
assert names == ["a,b", "say \"hi\"", r"two\x0alines", r"\x1b[2J", r"\xff\xc2\x9b", "back\\", "né"], names
assert len({len(r) for r in rows()}) == 1'
        run -0 cstat -j $shape --per-thread -e task-clock -p "$PID" true
        check "$output" '
names = [o["thread"].rsplit("-", 1)[0] for o in objects()[1:]]
assert names[:4] == ["a,b", "say \"hi\"", "two\nlines", "\x1b[2J"] and names[5:] == ["back\\", "né"], names
assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", text)'
        run -0 on_terminal cstat $shape --per-thread -e task-clock -p "$PID" true
        check "$output" 'assert r"\x1b[2J" in text and not re.search("[\x1b\x9b]", text)'
    done
}

@test "the descriptor limit is raised for cstat alone" {
    start_ready work threads 200
    (($(ulimit -Hn) > 500)) || skip "the hard limit is too low"
    run -0 --separate-stderr prlimit --nofile=64: cstat -x, --per-thread -e faults:u,task-clock \
        -p "$PID" sh -c 'ulimit -Sn'
    assert_equal "$output" 64
    # shellcheck disable=SC2154 # bats sets it
    assert_equal "${#stderr_lines[@]}" 402
}

@test "past the hard limit the message gives the numbers, and the one that it advises is enough" {
    start_ready work threads 200
    run -125 prlimit --nofile=100 cstat -e faults:u,task-clock -p "$PID" touch ran
    assert_matches "$output" 'need (4[0-9]{2}) file descriptors, and the hard limit is 100'
    [[ ! -e ran ]]
    run -0 prlimit --nofile="${BASH_REMATCH[1]}" cstat -e faults:u,task-clock -p "$PID" true
    # shellcheck disable=SC2016 # the inner shell expands it
    run -125 prlimit --nofile=100 bash -c 'for _ in {1..60}; do exec {fd}</dev/null; done; exec "$@"' \
        - cstat -e faults:u -t "$(threads_of "$PID" | head -n 50 | paste -sd,)" true
    assert_matches "$output" 'need 1[0-9]{2} file descriptors, and the hard limit is 100'
}

@test "a target that does not exist is named" {
    assert_refused "No such process: 2147483646" -p 2147483646 true
    assert_refused "No such thread: 2147483646" -t "$$,2147483646" true
    assert_refused "'12x' is not a process id" -p 12x true
    assert_refused "'' is not a process id" -p "$$," true
    assert_refused "-p and -t exclude each other" -p $$ -t $$ true
    assert_refused "CPU 32767 is offline or does not exist" -C 32767 true
    assert_refused "'1-0' is not a list of CPUs" -C 1-0 true
    assert_refused "-G must follow the -e" -a -G / -e cs true
}

@test "-a and -C count whole CPUs, -a is the default without a command, and -p beats both" {
    needs_cpu_events
    run -0 cstat -x, -A -e faults,cpu-clock --timeout 20
    check "$output" "
assert len(rows()) == 2 * $(getconf _NPROCESSORS_ONLN)
assert all(float(r[1]) > 0 for r in rows() if r[3] == 'cpu-clock')"
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    run -0 cstat -C "$cpu" -e cs,faults taskset -c "$cpu" work faults 3000
    assert_contains "$output" "'CPU(s) $cpu'"
    check "$output" 'assert int(re.search(r"(\d+) +faults", text)[1]) >= 3000'
    run -0 cstat -a -p $$ true
    assert_matches "$output" "process id '$$'.*-p and -t override -a and -C"
}

@test "a refused -a names the setting, its value and the least privilege" {
    (($(paranoid_level) > 0)) || skip "anyone may count whole CPUs"
    run -125 as_nobody cstat -a touch ran
    assert_contains "$output" "kernel.perf_event_paranoid is $(paranoid_level); set it to 0, or grant CAP_"
    [[ ! -e ran ]]
}

@test "perf's inner options are accepted, and those that cstat lacks are refused by name" {
    run -0 cstat -x, --bpf-counters --bpf-attr-map map --no-affinity -e faults:u work faults 1000
    assert_between 1000 "$(count_of faults:u)" 1100
    for option in --bpf-prog=1 --iostat --record-tpebs --tpebs-mode=min; do
        assert_refused "${option%=*}" "$option" true
    done
}
