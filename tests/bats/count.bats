#!/usr/bin/env bats
# Counting a command: the values, against workloads of known size.
# shellcheck disable=SC2154 # bats sets $stderr
load ../helpers

@test "page faults grow by exactly the pages touched" {
    run -0 cstat -x, -e faults work faults 0
    base=$(count_of faults)
    run -0 cstat -x, -e faults work faults 5000
    assert_between 4995 $(($(count_of faults) - base)) 5005
}

@test "task-clock, user time and elapsed time follow a spinning command" {
    run -0 cstat -x, -e task-clock,user_time,system_time,duration_time work spin 100
    # The workload's own clock also covers the edges of each preemption, which no counter sees.
    assert_between 80 "$(count_of task-clock)" $(($(count_of duration_time) / 1000000 + 2))
    assert_between 99e6 $(($(count_of user_time) + $(count_of system_time))) \
        $(($(count_of duration_time) + 10000000))
}

@test "each sleep is a context switch" {
    run -0 cstat -x, -e cs work naps 50
    # A busy machine preempts it, and a stalled one lets a timer expire before its sleep begins.
    assert_between 45 "$(count_of cs)" 500
}

@test "descendants count, unless -i leaves them out" {
    needs_perf_events
    run -0 cstat -x, -e faults:u sh -c 'work faults 3000; work faults 3000; true'
    assert_between 6000 "$(count_of faults:u)" 6500
    run -0 cstat -x, -i -e faults:u sh -c 'work faults 3000; true'
    assert_between 1 "$(count_of faults:u)" 500
}

@test "the default events are perf's, and -d to -ddd add cache events" {
    run -0 cstat -x, true
    check "$output" 'assert [r[2].split(":")[0] for r in rows() if r[2] and "stalled" not in r[2] and "/" not in r[2]][:4] == [
        "task-clock", "context-switches", "cpu-migrations", "page-faults"]'
    for level in -d:4 -dd:10 -ddd:12; do
        run -0 cstat -x, -n "${level%:*}" true
        check "$output" "assert len({r[2].split('/')[-2:][0] for r in rows()}) == ${level#*:}"
    done
    run -0 cstat -x, -n true
    assert_equal "$output" ""
}

@test "max_rss is the command's own, and the footer shows it" {
    run -0 cstat -x, -e max_rss work faults 0
    small=$(count_of max_rss)
    assert_between 100e3 "$small" 30e6 # the sanitizers enlarge the launcher
    [[ $SANITIZED ]] || assert_between 100e3 "$small" 1.2e6
    run -0 cstat work faults 25600
    assert_between 102400 "$(awk '/KiB peak memory/ { print $1 }' <<<"$output")" 104400
}

@test "under -I the accounting follows a running descendant, and adds up to the footer's" {
    run -0 cstat -I 20 --summary --export csv:rows -e user_time,system_time,max_rss \
        sh -c 'work faults 5000; work spin 600; true'
    total=$(awk '/seconds (user|sys)/ { sum += $1 } END { printf "%.0f", sum * 1e9 }' <<<"$output")
    check "$(<rows)" "
times = [int(r[1]) for r in rows() if r[3].endswith('_time') and r[0] != 'summary']
assert 600e6 <= sum(times) and abs(sum(times) - $total) <= 20e6
assert sum(times[:-2]) > 200e6 and sum(map(bool, times)) > 2
assert 20e6 < int(rows()[-1][1]) < 30e6 * $(getconf PAGESIZE) / 4096"
}

@test "write_bytes counts what went to storage" {
    [[ $(stat -f -c %T .) =~ ext|xfs|btrfs ]] || cd "$CSTAT_BUILD"
    [[ $(stat -f -c %T .) =~ ext|xfs|btrfs ]] || skip "no file system with storage accounting"
    run -0 cstat -x, -e write_bytes,read_bytes dd if=/dev/zero of=written bs=1M count=4 conv=fsync status=none
    rm written
    assert_between 4194304 "$(count_of write_bytes)" 5e6
}

@test "-r gives the true mean and standard error of every counter" {
    # shellcheck disable=SC2016
    run -0 cstat -x, -r 3 -e faults sh -c 'echo >>runs; exec work faults $(($(wc -l <runs) * 10000))'
    assert_between 20000 "$(count_of faults)" 20500
    # 10000, 20000 and 30000 have a standard error of 5774.
    check "$output" 'assert 28.0 < float(rows()[0][3].rstrip("%")) < 28.9'
}

@test "--table lists every run with a bounded bar, and the footer has user and sys" {
    run -0 cstat -r 4 --table -e faults sh -c '[ -e slow ] || sleep 0.5; touch slow'
    check "$output" '
bars = re.findall(r"^ +[\d.]+ \([-+][\d.]+\) (#+)$", text, re.M)
assert len(bars) == 4 and max(map(len, bars)) == 20
assert re.search(r"# Final result:\n +[\d.]+ \+- [\d.]+ seconds time elapsed  \( \+- *[\d.]+% \)", text)
assert "(4 runs)" in text and "seconds user" in text and "seconds sys" in text'
}

@test "--pre, --post and warm-ups run in order and stay uncounted" {
    run -0 cstat -x, -e faults -r 2 --warmup 1 -S --pre 'echo pre >>log; work faults 9000' \
        --post 'echo post >>log; work faults 9000' sh -c 'grep -q run log || work faults 9000; echo run >>log'
    assert_between 1 "$(count_of faults)" 1000
    assert_equal "$(xargs <log)" "pre run post pre run post pre run post"
}

@test "-D leaves out the start, in the counts and in the elapsed time" {
    needs_perf_events
    mkfifo said
    began=$(date +%s%N)
    # shellcheck disable=SC2094 # the command hears what cstat says
    cstat -x, -o rows -D 1000 -e faults:u,duration_time sh -c \
        'work faults 1000; head -n 2 >heard; sleep 0.3; work faults 2000' <>said 2>said
    assert_between 2000 "$(count_of faults:u "$(<rows)")" 2500
    assert_between 0.05e9 "$(count_of duration_time "$(<rows)")" $(($(date +%s%N) - began - 1000000000))
    assert_equal "$(<heard)" $'Events disabled\nEvents enabled'
}

@test "a command that ends before the delay is not counted, rather than 0" {
    needs_perf_events
    run -0 cstat -x, -D 5000 -e faults:u true
    assert_equal "$(count_of faults:u)" "<not counted>"
}

@test "user and kernel faults add up, by modifier and by option" {
    needs_kernel_events
    run -0 cstat -x, -e faults,faults:u,faults:k dd if=/dev/zero of=/dev/null bs=1M count=1 status=none
    assert_equal $(($(count_of faults:u) + $(count_of faults:k))) "$(count_of faults)"
    run -0 cstat -x, --all-kernel -e faults work faults 2000
    assert_between 0 "$(count_of faults)" 50
    run -0 cstat -x, --all-user -e faults work faults 2000
    assert_between 2000 "$(count_of faults)" 2100
}

@test "groups, terms and name= count the same thing" {
    needs_perf_events
    run -0 cstat -x, -e "g{faults, software/config=2,name=b/}:uW,faults/name='c d'/u" work faults 700
    assert_between 700 "$(count_of faults)" 800
    assert_equal "$(count_of b) $(count_of 'c d')" "$(count_of faults) $(count_of faults)"
}

@test "an unsupported event has its row, a reason in std, and spares its group" {
    needs_perf_events
    run -0 cstat -x, -e '{software/config=99,name=none/,faults}:u' true
    assert_equal "$(count_of none)" "<not supported>"
    assert_between 10 "$(count_of faults)" 500
    run -0 cstat -e software/config=99/u true
    assert_contains "$output" "Note: the kernel refuses software/config=99/u"
}

@test "--require fails before the command starts" {
    assert_refused "is required and cannot be counted" --require -e software/config=99/ touch ran
    [[ ! -e ran ]]
    run -0 cstat --require -e task-clock true
}

@test "descendants that live on are reported, or waited for" {
    # shellcheck disable=SC2016
    run -0 cstat -e faults sh -c 'setsid sleep 60 >&- 2>&- 3>&- & echo $! >pid'
    STARTED+=("$(<pid)")
    assert_contains "$output" "descendants of the command live on"
    run -0 cstat -x, --wait-descendants -e faults work daemon 4000
    assert_between 4000 "$(count_of faults)" 4200
    run -0 cstat -e faults --pre 'work daemon 0 >/dev/null 2>&1' true
    assert_lacks "$output" "live on"
}

@test "a bad event shows where the fault is" {
    assert_refused $'unknown event \'cycels\'\n  cs,cycels\n     ^ did you mean \'cycles\'?' -e cs,cycels true
    assert_refused $'  faults:uq\n          ^' -e faults:uq true
    assert_refused $'  software/confg=1/\n           ^ did you mean \'config\'?' -e software/confg=1/ true
    assert_refused "did you mean 'max_rss'?" -e max_rs true
    assert_refused "max_rss takes no terms" -e max_rss/name=peak/ true
    assert_refused "no '}' closes" -e '{cs,faults' true
    assert_refused "no slash closes" -e software/config=1 true
    assert_refused "name is missing" -e cs,,faults true
    assert_refused "is repeated" -e cs:uu true
    assert_refused "is for groups" -e cs:W true
    assert_refused "is for sampling" -e cs/freq=9/ true
    assert_refused "cannot hold another" -e '{cs,{faults}}' true
    assert_refused "is for tracepoints" -e cs --filter 'a == 1' true
}

@test "a mean that leaves out a run says so, and its rate is of the runs that it has" {
    needs_kernel_events
    mkfifo control ack
    # Counting is on in the first run only.
    local script='[ ! -e ran ] || exit 0; : >ran; echo enable >control; read -r _ <ack; work spin 100'
    run -0 --separate-stderr cstat record -o data -x, -D -1 --control fifo:control,ack -r 4 \
        -e task-clock --export ndjson:- sh -c "$script"
    assert_contains "$stderr" "# cstat: a mean leaves out the runs in which nothing was counted: for task-clock, 3 of 4"
    check "$output" '
used = {o["run"]: o["value"] for o in objects() if o.get("name") == "CPUs_utilized"}
assert abs(used[None] / used[1] - 1) < 1e-6, used'
    run -0 cstat report -i data
    assert_contains "$output" "for task-clock, 3 of 4"
}

@test "the footer says when it covers more than the counts do" {
    local option
    for option in -i -D1; do
        run -0 cstat "$option" true
        assert_contains "$output" "whatever -D, -i or --control left uncounted"
    done
    run -0 cstat true
    assert_lacks "$output" "left uncounted"
}

@test "a clock says that it ignores u and k" {
    run -0 cstat -e task-clock:u true
    assert_contains "$output" "the clocks run in user space and the kernel alike"
    run -0 cstat --all-user -e task-clock true
    assert_contains "$output" "the clocks run in user space and the kernel alike"
    run -0 cstat -e task-clock,task-clock:uk true
    assert_lacks "$output" "the clocks run"
}

@test "--quiet leaves no earlier results in the file of -o" {
    echo old >out
    run -0 cstat --quiet --append -o out true
    assert_equal "$(<out)" old
    run -0 cstat --quiet -o out true
    [[ -e out && ! -s out ]]
}
