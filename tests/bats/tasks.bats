#!/usr/bin/env bats
# Rows by thread, process and program, and waits: with BPF, and as an ordinary user.
# Whole machines, hardware counters and the causes that depend on a quiet machine are in the guest.
# shellcheck disable=SC2030,SC2031,SC2154 # bats shares $output, $lines and $stderr
load ../helpers
load ../syscalls
load ../tasks
load ../sim/sim

# Run a function with `as` standing for each kind of user that there is.
as_each_user() {
    as() { as_nobody "$@"; }
    echo "as an ordinary user"
    "$@"
    if may_use_bpf; then
        as() { "$@"; }
        echo "with BPF"
        "$@"
    fi
}

has_exact_rows() {
    run -0 as cstat -x, "$1" -e page-faults,syscall.getppid waits faults 12 "$2"
    for i in {1..12}; do
        assert_between $((i * 100)) "$(value_of "touch-$i$3" page-faults)" $((i * 100 + 60))
        assert_equal "$(value_of "touch-$i$3" syscall.getppid)" $((i * 10))
    done
}

@test "each process, program and newborn thread has its own exact counts, under its last name" {
    as_each_user has_exact_rows --per-process processes '-[0-9]+'
    as_each_user has_exact_rows --per-comm processes ''
    as_each_user has_exact_rows --per-thread threads '-[0-9]+'
}

has_exact_events() {
    run -0 as cstat -x, --per-process -e page-faults:u waits faults 12 processes
    for i in {1..12}; do
        assert_between $((i * 100)) "$(value_of "touch-$i-[0-9]+" page-faults:u)" $((i * 100 + 60))
    done
    run -0 as cstat -x, --per-process -e page-faults:u waits faults 4 threads
    assert_equal "$(grep -c page-faults <<<"$output")" 1
    assert_between 1000 "$(value_of 'waits-[0-9]+' page-faults:u)" 1200
}

@test "so have perf events, and a process sums its threads" {
    needs_perf_events
    as_each_user has_exact_events
}

counts_programs() {
    run -0 as cstat -x, --per-comm -e task-clock sh -c 'waits execs 30; waits storm 2000; exit'
    assert_equal "$(value_of true processes) $(value_of drop processes)" "30 2000"
    assert_equal "$(value_of waits processes) $(value_of sh processes)" "2 1"
    assert_lacks "$output" "# cstat"
}

@test "work goes to the name after the exec, and no process of thousands is lost" {
    as_each_user counts_programs
}

@test "an ordinary user's rows add up to the command's accounting" {
    run -0 as_nobody cstat --per-comm -e task-clock --format ndjson waits execs 200
    check "$output" '
rows = [o for o in objects() if o["type"] == "counter"]
end = [o for o in objects() if "user_ns" in o][0]
assert {row["place"]["label"] for row in rows} == {"waits", "true", "(unattributed)"}, rows
total = sum(row["count"] for row in rows if row["name"] == "task-clock")
assert abs(total - end["user_ns"] - end["system_ns"]) < 1000, (total, end)'
}

has_memory_and_bytes() {
    run -0 as cstat -x, --per-comm -e max_rss,write_bytes sh -c 'waits memory 30 turns; sleep 0'
    assert_between 30e6 "$(value_of waits max_rss)" 40e6
    assert_between 1e5 "$(value_of sleep max_rss)" 10e6
    rm -f file
    run -0 as cstat -x, -e write_bytes dd if=/dev/zero of=file bs=1M count=2 status=none
    local all
    all=$(count_of write_bytes)
    rm file
    run -0 as cstat -x, --per-comm -e write_bytes \
        sh -c 'dd if=/dev/zero of=file bs=1M count=2 status=none; exit'
    assert_between $((all * 9 / 10)) "$(value_of dd write_bytes)" $((all * 11 / 10))
    assert_equal "$(value_of sh write_bytes)" 0
}

@test "peak memory and bytes belong to the program that had them, not to its parent" {
    as_each_user has_memory_and_bytes
}

@test "max_tree_rss sums the processes that overlap, and its row says that it is sampled" {
    run -0 as_nobody cstat -x, -e max_tree_rss waits memory 25 overlap
    assert_between 100e6 "$(count_of max_tree_rss)" 120e6
    assert_contains "$output" ",10,ms between samples"
    run -0 as_nobody cstat -x, -e max_tree_rss waits memory 25 turns
    assert_between 25e6 "$(count_of max_tree_rss)" 35e6
}

sums_to_lifetime() {
    run -0 --separate-stderr as cstat -x, --per-thread --waits -e task-clock waits life 150
    local own=$output output=$stderr elapsed
    local run_ms wait_ns blocked_ns
    run_ms=$(value_of 'liver-[0-9]+' task-clock)
    wait_ns=$(value_of 'liver-[0-9]+' wait.cpu)
    blocked_ns=$(value_of 'liver-[0-9]+' wait.blocked)
    # Its life is a little longer than it can see itself, and no longer than its parent's.
    elapsed=$(($(value_of 'waits-[0-9]+' task-clock) * 1000000 + $(value_of 'waits-[0-9]+' 'wait.cpu') +
        $(value_of 'waits-[0-9]+' wait.blocked)))
    assert_between $((own * 98 / 100)) $((run_ms * 1000000 + wait_ns + blocked_ns)) $((elapsed * 102 / 100))
    assert_between 149e6 "$blocked_ns" $((elapsed - 149000000))
}

@test "a thread's CPU time and waits are its lifetime" {
    as_each_user sums_to_lifetime
}

waits_for_a_shared_cpu() {
    run -0 as cstat -x, --waits -e duration_time waits share 100
    assert_between 120e6 "$(count_of wait.cpu)" $((3 * $(count_of duration_time)))
}

@test "two spinners on one CPU wait for it" {
    as_each_user waits_for_a_shared_cpu
}

@test "wait.io says so where it cannot be seen" {
    [[ $(cat /proc/sys/kernel/task_delayacct) != 1 ]] || skip "the kernel accounts delays"
    run -0 as_nobody cstat --waits -n true
    assert_matches "$output" "<not supported> +ns +wait.io"
    assert_contains "$output" "task_delayacct"
}

@test "root is shown the syscalls that blocked, also from a recording" {
    needs_bpf
    run -0 cstat record -o data --per-comm --waits sh -c 'sleep 0.2; exit'
    local live=$output
    assert_matches "$output" $'\n +sleep +clock_nanosleep +[0-9]{3,}\\.'
    assert_matches "$output" $'\n +sh +wait4 +[0-9]'
    run -0 cstat report -i data
    assert_equal "$output" "$live"
}

blames_the_sleeper() {
    run -0 as cstat --explain sh -c 'waits sleep 1500; exit'
    assert_matches "${output//$'\n'/}" "Sleep took [0-9]+% of the time, with nothing to run, mostly in waits"
    assert_contains "$output" "Look deeper: cstat --per-comm --waits -s -- sh -c 'waits sleep 1500; exit'"
    assert_between 12 "${#lines[@]}" 24
}

@test "--explain blames a sleeper, and neither its parent nor its idle threads" {
    as_each_user blames_the_sleeper
}

has_family() {
    rm -f ready cue
    # shellcheck disable=SC2016
    as sh -c 'echo $$ >ready; waits spin 20000 & echo $! >child
        until test -e cue; do sleep 0.02; done; waits sleep 20000 & echo $! >>child; wait' 3>&- &
    eventually test -s child
    STARTED+=("$(<ready)" "$(<child)")
    run -0 as cstat -x, -p "$(<ready)" --children --per-process -e task-clock \
        sh -c 'touch cue; sleep 0.6'
    eventually test "$(wc -l <child)" = 2
    STARTED+=("$(tail -1 child)")
    assert_between 1 "$(value_of "waits-$(head -1 child)" task-clock)" 20000
    assert_between 0 "$(value_of "waits-$(tail -1 child)" task-clock)" 100
    run -0 as cstat -x, -p "$(<ready)" --per-process -e task-clock sleep 0.05
    assert_lacks "$output" "waits-"
    run -0 as cstat -x, -p "$(<ready)" --children -e task-clock sleep 0.3
    assert_between 1 "$(count_of task-clock)" 20000
    xargs kill <child
    rm child
}

@test "--children takes the descendants that run already, and those to come" {
    needs_perf_events
    as_each_user has_family
}

@test "-p never puts a running process under ptrace" {
    as_nobody sh -c 'echo $$ >ready; exec sleep 20' 3>&- &
    eventually test -s ready
    STARTED+=("$(<ready)")
    for option in --per-thread --per-process --explain; do
        run -0 as_nobody cstat -p "$(<ready)" "$option" grep TracerPid "/proc/$(<ready)/status"
        assert_contains "$output" $'TracerPid:\t0'
    done
}

@test "with BPF, -p --per-thread gives newborn threads their own rows" {
    needs_bpf
    start sh -c 'until test -e cue; do sleep 0.01; done; exec waits faults 3 threads'
    run -0 cstat -x, -p "$PID" --per-thread -e page-faults sh -c 'touch cue; exec sleep 100'
    assert_between 300 "$(value_of 'touch-3-[0-9]+' page-faults)" 330
}

behaves_as_alone() {
    run -7 as cstat --per-process waits reexec
    assert_lacks "$output" "Lost"
    # shellcheck disable=SC2016
    run -139 as cstat --per-comm sh -c 'kill -SEGV $$'
    # shellcheck disable=SC2016
    run -0 as cstat --per-comm sh -c 'sleep 20 & kill -STOP $!
        until grep -q "^State:.[Tt]" /proc/$!/status; do sleep 0.01; done
        kill -TERM $!; kill -CONT $!; wait $!; test $? = 143'
}

@test "exit statuses, signals and stops are the command's own" {
    as_each_user behaves_as_alone
}

@test "ptrace gets out of the way of a tracer, and says what it missed" {
    run -0 as_nobody cstat --per-comm -e task-clock \
        sh -c 'cstat -x, --syscall-collector ptrace -e syscall.getppid waits faults 1 threads; exit'
    assert_contains "$output" "10,,syscall.getppid"
    assert_matches "$output" "Lost: cstat did not follow cstat, which (may use ptrace|is built with)"
}

@test "and of LeakSanitizer" {
    echo 'int main(void) { return 0; }' | cc -x c -fsanitize=leak -o checked -
    run -0 as_nobody env -u LSAN_OPTIONS cstat --per-comm -e task-clock sh -c './checked && exit'
    assert_contains "$output" "did not follow checked, which is built with a sanitizer"
}

@test "and of a setuid program, which keeps its privilege, arguments and environment" {
    needs_root
    install -m 4755 /usr/bin/env setuid-env
    [[ $(as_nobody ./setuid-env id -u) == 0 ]] || skip "setuid has no effect here"
    run -0 as_nobody cstat --per-comm -e task-clock \
        sh -c './setuid-env id -u; WORD="a b" ./setuid-env printenv WORD; exit'
    assert_equal "${lines[0]} ${lines[1]}" "0 a b"
    assert_contains "$output" "which has privileges that ptrace would take away"
}

repeats_and_sums_intervals() {
    run -0 as cstat -x, --per-process -e page-faults -I 20 --summary waits faults 6 processes
    output=$(sed -n 's/^ *summary,//p' <<<"$output")
    assert_between 600 "$(value_of 'touch-6-[0-9]+' page-faults)" 660
    run -0 as cstat -x, --per-comm -e page-faults -r 3 waits execs 5
    assert_equal "$(value_of true processes)" 5
}

@test "the rows work with -I and -r" {
    as_each_user repeats_and_sums_intervals
}

@test "a thread that stays on its CPU has counts in each interval" {
    needs_bpf
    run -0 cstat -x, --per-comm -e page-faults -I 10 waits memory 100 overlap
    assert_between 6 "$(grep -c '^[0-9.]*,waits,[1-9][0-9]*,,page-faults' <<<"$output")" 100000
}

@test "a recording by thread can be shown by process and by program" {
    as_nobody cstat record --quiet -o data --per-thread -e task-clock,page-faults waits faults 3 threads
    run -0 cstat report -i data -x, --per-comm
    assert_between 600 "$(value_of waits page-faults)" 800
    run -0 cstat report -i data -x, --per-process
    assert_between 600 "$(value_of 'waits-[0-9]+' page-faults)" 800
}

@test "every writer takes the rows, cut by --top in the order of --sort" {
    for format in std csv json sheet ndjson markdown openmetrics html; do
        run -0 as_nobody cstat --format "$format" --per-comm --waits --sort page-faults --top 2 \
            waits faults 4 processes
        assert_matches "$output" 'touch-4.*touch-3.*\(others\)'
        [[ $format == html ]] || assert_lacks "$output" touch-2
    done
    assert_contains "$output" "<title>touch-2-"
}

@test "the table fits a terminal, and its live view fits the screen" {
    run -0 on_terminal sh -c 'stty cols 60 rows 16; cstat --per-comm --waits waits faults 3 processes'
    check "$output" '
lines = re.sub(r"\x1b\[[0-9;]*m", "", text).split("\r\n")
table = [line for line in lines if re.match(r" (comm|touch-|\(total\))", line)]
assert max(map(len, table)) <= 60 and sum("touch-3" in line for line in table) > 1, text'
    run -0 on_terminal sh -c \
        'stty cols 60 rows 16; cstat --per-process -I 5000 --interval-clear waits execs 40'
    assert_contains "$output" "(others)"
    assert_contains "$output" "no room for: "
    assert_between 1 "$(grep -c true- <<<"$output")" 5
}

@test "--explain adds topdown where there is a PMU" {
    run -0 on_machine sapphirerapids cstat --explain true
    assert_matches "${output//$'\n'/}" 'Topdown: .*retiring [0-9]+%'
    assert_lacks "$output" slots
}

@test "options that cannot apply are refused by name" {
    assert_refused "cannot sort by 'task-clok'" --per-comm --sort task-clok true
    assert_contains "$output" "did you mean task-clock?"
    assert_refused "--top needs rows" --top 3 true
    assert_refused "--children needs -p" --children true
    assert_refused "--explain tells of one whole run" --explain -r 2 true
    assert_refused "--explain needs a command, -p or -t" --explain
    assert_refused "--explain is not kept in recordings" record --explain true
    assert_refused "rows by process and -C exclude each other" --per-process -C 0 true
    assert_refused "rows by process and by comm exclude each other" --per-process --per-comm true
}

@test "a parent that waits for its vfork is not said to wait for I/O" {
    run -0 as_nobody cstat --explain -x, waits vfork 400
    assert_between 0 "$(awk -F, '$2 ~ /^I.O/ { print $3 }' <<<"$output")" 0.1
}

@test "--explain names no sleep as the cause where it did not follow every thread" {
    echo 'int system(const char *); int main(void) { return system("sleep 1"); }' |
        cc -x c -fsanitize=leak -o checked -
    run -0 as_nobody env -u LSAN_OPTIONS cstat --explain -x, ./checked
    assert_matches "$output" 'explain,(none,"The cause is not known|cpu_wait)'
}

has_peak_from_before_exec() {
    run -0 as cstat -x, --per-process -e max_rss waits swell 100
    assert_between 100000000 "$(value_of '.*' max_rss)" 130000000
}

@test "a peak of memory from before an exec is in some row" { as_each_user has_peak_from_before_exec; }

@test "a gate refuses recordings whose threads were followed in different ways" {
    needs_root
    needs_bpf
    cstat record -o root.data -r 2 --per-comm -e faults true
    as_nobody cstat record -o user.data -r 2 --per-comm -e faults true
    assert_refused "cannot be judged" compare -i root.data -i user.data --fail-if 'faults>1%'
    assert_contains "$output" "BPF against ptrace"
}

@test "a sum of rows has no spread over runs, rather than one of 0" {
    run -0 cstat -x, --per-comm --top 1 -r 2 -e task-clock sh -c 'sleep 0; ls /; /bin/true; exit'
    assert_matches "$output" '\(others\),[0-9.]+,msec,task-clock,,[0-9]'
}

@test "--explain gives a sleep that never ends to the only thread" {
    start sleep 60
    eventually grep -q '(sleep) S' "/proc/$PID/stat"
    run -0 cstat --explain -x, -p "$PID" --timeout 200
    assert_contains "$output" "mostly in sleep"
}
