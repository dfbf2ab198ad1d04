#!/usr/bin/env bats
# Jobs and fleets: record --output-dir, and reports of many recordings. The launchers' variables are
# set by hand here; tests/peers/launchers.bats runs the real ones.
# shellcheck disable=SC2016,SC2154 # inner shells expand; bats sets $stderr
load ../helpers
load ../sim/sim
load ../writers/writers

# as_rank RANK/SIZE COMMAND...
as_rank() {
    env SLURM_JOB_ID="${JOB:-7}" SLURM_STEP_ID=0 SLURM_PROCID="${1%/*}" \
        SLURM_STEP_NUM_TASKS="${1#*/}" "${@:2}"
}

# rank RANK/SIZE ARGUMENT...
rank() { as_rank "$1" cstat record --output-dir "${DIR:-job}" "${@:2}"; }

needs_hosts() { unshare -u true 2>/dev/null || skip "may not make UTS namespaces"; }
ON_HOST=(unshare -u sh -ec 'echo "$0" >/proc/sys/kernel/hostname; exec "$@"')

# Rank 1 faults four times as many pages as the others.
make_job() {
    rank 0/3 -e faults,task-clock,duration_time "$@" work faults 1000
    rank 1/3 -e faults,task-clock,duration_time "$@" work faults 4000
    rank 2/3 -e faults,task-clock,duration_time "$@" work faults 1000
}

# The first value of an event in CSV, whatever privilege has added to its name.
value_of() { awk -F, -v event="$1" '$3 ~ "^" event "(:u)?$" { print $1; exit }' <<<"${2-$output}"; }
value_in() { value_of "$2" "$(cstat report -x, -i "$1" 2>&1)"; }

# The table "job" in JSON, as job[COUNTER] and job[REGION, COUNTER]: check_job CODE
check_job() {
    check "$(grep '^{' <<<"$output")" "
job = {}
for row in objects():
    if row.get('table') == 'job':
        name = row['counter'].removesuffix(':u')
        job[(row['region'], name) if row['region'] else name] = row
$1"
}

@test "each rank gets a file of its own in a new directory, and prints nothing" {
    for _ in 1 2; do
        DIR=a/b run -3 rank 1/2 sh -c 'echo out; echo err >&2; exit 3'
        assert_equal "$output" $'out\nerr'
    done
    files=(a/b/*)
    assert_equal "${#files[@]}" 2
    assert_matches "${files[0]}" "^a/b/rank1-$(uname -n)-[[:alnum:]]{6}\.data$"
    assert_refused "-o and --output-dir exclude each other" record -o x --output-dir y true
    assert_refused "Not a directory" record --output-dir "${files[0]}" touch ran
    assert_refused "are for cstat report" --per-rank touch ran
    [[ ! -e ran ]]
}

@test "each launcher's job, rank and size are recorded, and a batch script is no rank" {
    title_of() {
        env "$@" cstat record -o one.data -e duration_time true 2>/dev/null
        cstat report -i one.data --per-rank 2>&1 | grep -E 'Performance|^ [0-9] ' | xargs
        rm one.data
    }
    slurm=(SLURM_JOB_ID=5 SLURM_PROCID=0 SLURM_NTASKS=9)
    step=("${slurm[@]}" SLURM_STEP_ID=1 SLURM_STEP_NUM_TASKS=2)
    assert_contains "$(title_of "${step[@]}")" "(job 5.1: 1 of 2 ranks on 1 host, partial): 0 "
    assert_contains "$(title_of "${step[@]}" OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=4 PMIX_NAMESPACE=n)" \
        "(job n: 1 of 4 ranks on 1 host, partial): 3 "
    assert_contains "$(title_of "${step[@]}" PMI_RANK=2 PMI_SIZE=6)" "(1 of 6 ranks on 1 host, partial): 2 "
    assert_contains "$(title_of PMIX_RANK=1 PMIX_NAMESPACE=p)" "(job p: 1 of 2 ranks on 1 host, partial): 1 "
    assert_contains "$(title_of "${slurm[@]}")" "(1 host): 0 "
    assert_contains "$(title_of PMI_RANK=junk)" "(1 host): 0 "
}

@test "a second cstat is refused the file that the first is writing" {
    cstat record -o r.data -e duration_time true 2>/dev/null
    for options in "record -o r.data" "record -o new.data" "-o counts.txt"; do
        rm -f ready
        # shellcheck disable=SC2086 # several words
        start cstat $options -e duration_time sh -c 'touch ready; until [ -e go ]; do sleep 0.02; done' 2>/dev/null
        eventually test -e ready
        # shellcheck disable=SC2086
        assert_refused "another cstat is writing it" $options touch ran
        assert_contains "$output" --output-dir
        touch go && finish && rm go
        assert_equal "$status" 0
    done
    [[ ! -e ran && -e r.data.old && ! -e new.data.old ]]
    run -0 cstat report -i r.data
    assert_contains "$output" "touch ready"
    grep -q duration_time counts.txt
}

@test "a rank is refused the file that another rank has finished" {
    run -0 as_rank 0/2 cstat record -o r.data true
    run -125 as_rank 1/2 cstat record -o r.data true
    assert_contains "$output" "rank 0 of this job has written it"
    JOB=8 run -0 as_rank 1/2 cstat record -o r.data true
}

@test "a signal for a rank reaches its command once, however it was sent" {
    for target in process group; do
        rm -f ready go
        start setsid cstat record --output-dir job -e duration_time python3 -c '
import os, signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
open("ready", "w").close()
count = 0
while signal.sigtimedwait([signal.SIGUSR1], 0.5 if count else 20):
    count += 1
os._exit(count)'
        eventually test -e ready
        if [[ $target == group ]]; then kill -USR1 -- "-$PID"; else kill -USR1 "$PID"; fi
        finish
        assert_equal "$status" 1
    done
}

@test "counts are summed, the elapsed time is the longest, and ratios are of the sums" {
    make_job
    echo "a log" >job/slurm-7.out
    faults=0 longest=0
    for file in job/*.data; do
        faults=$((faults + $(value_in "$file" faults)))
        time=$(value_in "$file" duration_time)
        longest=$((time > longest ? time : longest))
    done
    run -0 cstat report -i job -x, --define-metric 'twice=2 * faults'
    assert_equal "$(value_of faults)" $faults
    assert_equal "$(value_of duration_time)" $longest
    assert_contains "$output" ",$((2 * faults)).00,twice"
    files=(job/*.data)
    run -0 cstat report -x, -i "${files[2]}" -i <(cat "${files[0]}") -i - <"${files[1]}"
    assert_equal "$(value_of faults)" $faults
    run -0 cstat report -i job -j
    check_job "
row = job['faults']
assert (row['sum'], row['members'], row['max_rank'], row['partial']) == ($faults, 3, 1, False)
assert 1000 < row['minimum'] < 1100 and 4000 < row['maximum'] < 4100 and abs(row['mean'] - $faults / 3) < 1e-6
assert abs(row['imbalance'] - 100 * (row['maximum'] / row['mean'] - 1)) < 1e-6
assert job['elapsed']['sum'] is None and abs(job['elapsed']['maximum'] - $longest / 1e6) < 1e-6"
}

@test "a rank's row is what its own recording shows, rates and all" {
    make_job
    run -0 cstat report -i job --per-rank -x,
    for number in 0 1 2; do
        alone=$(cstat report -x, -i job/rank$number-* 2>&1 | grep -v '^#' | sort)
        assert_equal "$(sed -n "s/^$number,//p" <<<"$output" | sort)" "$alone"
    done
    run -0 cstat report -i job --per-rank --top 1
    assert_matches "$output" $'\n 1 +40[0-9][0-9] .*\n \\(others.*\n \\(total\\) +6[0-9]{3} '
}

@test "every writer has the balance, and HTML plots it" {
    make_job
    run -0 cstat report -i job "${EXPORT_ALL[@]}"
    assert_matches "$output" 'faults(:u)? +6[0-9]{3} +10[0-9]{2} +20[0-9]{2} +40[0-9]{2} +9[0-9]\.[0-9]%  rank 1 on '
    read_back '
def faults(rows):
    return next(row for row in rows if row.get("counter", "").startswith("faults"))
assert faults(sheet(load("sheet")))["max_rank"] == "1"
assert faults(markdown(load("markdown")).table("rank of max"))["rank of max"] == "1"
assert any("max_rank" in str(line) for line in ndjson(load("ndjson")))
found = [s for s in samples(load("openmetrics")) if s[1].get("counter", "").startswith("faults")]
assert sample(found, "cstat_table", table="job", column="max_rank") == 1
page = report(load("html"))
assert faults(page.table("rank of max"))["rank of max"] == "1"
assert re.search(r"faults(:u)? +rank 1 on \S+: 1\.9\d × the mean", page.text), page.text'
}

@test "hosts have rows of their own, and a fleet is balanced by host" {
    needs_hosts
    for who in 0:a 1:b 2:b; do
        as_rank "${who%:*}/3" "${ON_HOST[@]}" "${who#*:}" cstat record --output-dir job -e faults,duration_time work faults 1000
    done
    run -0 cstat report -i job --per-host -j
    check_job "
counts = {(row['host'], row['event']): float(row['counter-value']) for row in objects() if 'event' in row}
assert 2000 < counts['b', 'faults'] < 2200 and 1000 < counts['a', 'faults'] < 1100
assert (job['faults']['over'], job['faults']['max_host'], job['faults']['members']) == ('hosts', 'b', 2)
assert abs(max(counts[host, 'duration_time'] for host in 'ab') / 1e6 - job['elapsed']['maximum']) < 1e-6"
    "${ON_HOST[@]}" a cstat record --output-dir fleet -e faults work faults 1000
    "${ON_HOST[@]}" b cstat record --output-dir fleet -e faults work faults 3000
    run -0 cstat report -i fleet
    assert_contains "$output" "(2 hosts)"
    assert_matches "$output" 'faults .*%  host b'
    assert_contains "$output" "not all made at the same time"
}

@test "counters of whole CPUs and sockets count once for each host" {
    needs_hosts
    events=(-e 'power/energy-pkg/,instructions')
    on() { as_rank "$2" "${ON_HOST[@]}" "$1" env CSTAT_BUILD="$CSTAT_BUILD" "$ROOT/tests/sim/on-machine" sapphirerapids "${@:3}"; }
    for who in a:0 a:1 a:2 b:3; do
        on "${who%:*}" "${who#*:}/4" cstat record --output-dir job -a "${events[@]}" true
    done
    run -0 cstat report -i job -x,
    assert_equal "$(value_of instructions)" $((2 * $(value_in job/rank3-* instructions)))
    energy=$(value_in job/rank3-* power/energy-pkg/)
    assert_between 1.99 "$(awk "BEGIN { print $(value_of power/energy-pkg/) / $energy }")" 2.01
    assert_contains "$output" "job,instructions,,,,hosts,2,"
    assert_refused "those of several hosts" report -i job --per-socket

    # Ranks that count their own CPUs add up, and only one of them can open the socket's counter.
    on a 0/2 cstat record --output-dir split -C 0 "${events[@]}" true
    on a 1/2 cstat record --output-dir split -C 1 "${events[@]}" true
    run -0 cstat report -i split -x,
    assert_equal "$(value_of instructions)" $(($(value_in split/rank0-* instructions) + $(value_in split/rank1-* instructions)))
    assert_equal "$(value_of power/energy-pkg/)" "$(value_in split/rank0-* power/energy-pkg/)"
}

@test "missing, killed, damaged and foreign ranks are named, and the rest is shown" {
    for number in 0 1 2 5; do rank $number/8 -e faults work faults 1000; done
    run -137 rank 3/8 -e faults sh -c 'kill -KILL $$'
    JOB=6 rank 4/8 -e faults work faults 9000
    : >job/rank6-killed.data
    printf X | dd of="$(echo job/rank5-*)" bs=1 seek=400 conv=notrunc status=none
    cp job/rank0-* job/z.data
    run -125 cstat report -i job
    assert_contains "$output" "(job 7.0: 4 of 8 ranks on 1 host, partial)"
    assert_matches "$output" ' 3[0-9]{3} +faults'
    assert_contains "$output" "ranks 4-7 of 8 are missing"
    assert_matches "$output" 'rank 3 on [^ ]+: killed by signal 9'
    assert_matches "$output" "rank4-[^ ]*: left out: from another job: the job 6.0 of 8 ranks"
    assert_matches "$output" "rank5-[^ ]* is damaged"
    assert_contains "$output" "'job/rank6-killed.data' is cut short"
    assert_contains "$output" "'job/z.data': left out: the same recording as in job/rank0-"
    run -125 cstat report -i job -x,
    assert_contains "$output" "# cstat: ranks 4-7 of 8 are missing"
    assert_matches "$output" 'job,faults.*,true'
}

@test "what cannot be a job is refused" {
    mkdir empty bad
    echo text >bad/a.data
    assert_refused "holds no recording" report -i empty
    assert_refused "no perf.data" report -i bad
    assert_refused "stdin can be only one" report -i - -i -
    rank 0/1 true
    assert_refused "read one recording" report -D -i job
    assert_refused "would overwrite the recording" report -i job -o job/*.data
    run -125 cstat report -i job -i nowhere
    assert_contains "$output" "cannot read 'nowhere'"
    assert_contains "$output" "seconds time elapsed"
}

@test "an event that some ranks lack is named, and is in no ratio of the sums" {
    rank 0/2 -e task-clock,faults work faults 1000
    rank 1/2 -e task-clock work faults 1000
    run -125 cstat report -i job -x,
    assert_matches "$output" 'rank 1 on [^ ]+: different events: did not count faults'
    assert_matches "$(grep -m1 ,faults <<<"$output")" '^10[0-9][0-9],.*,,$'
    run -125 cstat report -i job -x, --per-rank
    assert_matches "$output" $'\n0,10[0-9][0-9],,faults[^\n]*/sec'
    assert_contains "$output" "1,<not counted>,,faults"
}

@test "syscalls merge by name, with their distributions" {
    rank 0/2 -e 'syscall.*,syscall.clock_nanosleep.time,syscall.clock_nanosleep.p99' sleep 0.01
    rank 1/2 -e 'syscall.*,syscall.clock_nanosleep.time,syscall.clock_nanosleep.p99' sh -c 'sleep 0.1; sleep 0.1'
    run -0 cstat report -i job --format ndjson
    assert_matches "$(grep -m1 '"syscall.clock_nanosleep"' <<<"$output")" '"count": ?3[,}]'
    run -0 cstat report -i job -j
    check_job "
calls, tail = job['syscall.clock_nanosleep'], job['syscall.clock_nanosleep.p99']
assert (calls['sum'], calls['minimum'], calls['max_rank']) == (3, 1, 1)
assert (job['syscall.wait4']['minimum'], job['syscall.wait4']['members']) == (0, 2)
assert tail['sum'] is None and tail['maximum'] >= 0.95e8 and tail['minimum'] >= 0.95e7"
}

@test "a region's counts are balanced over the ranks, and shown by rank" {
    needs_perf_events
    rank 0/2 --per-region -e faults regions faults 2
    rank 1/2 --per-region -e faults regions faults 6
    run -0 cstat report -i job -j
    check_job "
row = job['faults', 'faults']
assert (row['sum'], row['minimum'], row['maximum'], row['max_rank']) == (800, 200, 600, 1)"
    run -0 cstat report -i job --per-rank --region faults -x,
    assert_matches "$output" $'\n1,600,,faults'
    assert_refused "choose one with --region" report -i job --per-rank
}

@test "a job has no percentiles where only some ranks kept buckets" {
    rank 0/2 --histogram -e region.empty.time regions empty 10
    rank 1/2 -e region.empty.time regions empty 30
    run -0 cstat report -i job
    assert_contains "$output" "recorded without their histograms"
    [[ $output != *Percentiles* ]]
    run -0 cstat report -i job --format openmetrics
    [[ $output != *cstat_duration_seconds_count* ]]
}

@test "a rank that never entered a region has a row, and regions are listed once" {
    rank 0/3 --per-region -n regions empty 1
    rank 1/3 --per-region -n regions faults 2
    rank 2/3 --per-region -n regions unended 3
    run -0 cstat report -i job --per-rank --region faults -x,
    assert_matches "$output" $'(^|\n)0,0,,region.calls'
    assert_matches "$output" $'(^|\n)1,2,,region.calls'
    run -125 cstat report -i job --region typo
    assert_matches "$output" 'the regions are empty, faults$'
}

@test "a rank's histogram is named as a rank's" {
    rank 0/2 --histogram --per-region -n regions empty
    rank 1/2 --histogram --per-region -n regions empty
    run -0 cstat report -i job --per-rank --region empty
    assert_contains "$output" "Percentiles in rank 0:"
    run -0 cstat report -i job --per-rank --region empty --format html
    assert_contains "$output" "duration_time in rank 1"
}

@test "repeated runs are matched by number" {
    make_job -r 3
    run -0 cstat report -i job -j
    check_job "
total, = [float(row['counter-value']) for row in objects() if row.get('event', '').startswith('faults')]
assert 6000 < total < 6300 and abs(job['faults']['sum'] - total) < 1"
    rm job/rank2-*
    rank 2/3 -e faults,task-clock,duration_time -r 2 work faults 1000
    run -125 cstat report -i job
    assert_matches "$output" 'rank 2 on [^ ]+: has only 2 runs'
    run -125 cstat report -i job -j
    check_job "assert 1000 < job['faults']['minimum'] < 1100 and 6000 < job['faults']['sum'] < 6300"
}

@test "a rank that a signal or a timeout cut short makes the job partial" {
    rank 0/2 -e faults true
    rank 1/2 -e faults sh -c 'trap "exit 0" TERM; kill $PPID; while :; do sleep 0.01; done'
    run -125 cstat report -i job -j
    assert_matches "$output" 'rank 1 on [^ ]+: cut short by a signal'
    check_job "assert job['faults']['partial']"
    rm job/rank1-*
    rank 1/2 -e faults --timeout 20 sleep 60
    run -125 cstat report -i job
    assert_matches "$output" 'rank 1 on [^ ]+: cut short by --timeout'
}

@test "one rank does not pass for its job, nor the job's time for a rank's" {
    make_job
    run -0 cstat report -x, -i job/rank1-*
    assert_contains "$output" "# cstat: this is rank 1 alone"
    run -0 cstat report -i job --per-rank --format sheet
    assert_matches "${lines[0]}" '^run,rank,job elapsed \(s\),.*,job exit status,'
    DIR=small rank 0/2 -e faults true
    DIR=small rank 1/2 -e faults true
    run -0 cstat compare -x, -i job -i small
    assert_contains "$output" "different numbers of ranks: 3 against 2"
}

@test "a job's rows by process say which rank they are of" {
    for number in 0 1; do rank $number/2 -e faults --per-process work faults 10; done
    run -0 cstat report -i job -x,
    assert_equal "$(sed -n 's/^work-[0-9]*@\(rank.\),.*,faults.*/\1/p' <<<"$output" | sort | xargs)" "rank0 rank1"
    run -0 cstat report -i job --format sheet
    assert_matches "${lines[0]}" ',pid,rank,'
}

@test "intervals line up by their start times" {
    shifted() { CLOCK_SHIFT=$1 LD_PRELOAD=$WORKLOADS/shift_clock.so rank "$2" -I 100000 -e faults work faults "$3"; }
    shifted 0 0/3 1000
    shifted 300 1/3 2000
    shifted 280 2/3 4000
    run -0 cstat report -i job -x, --summary
    assert_equal "$(awk -F, '$4 ~ /^faults/ { print int($1), int($2 / 1000) }' <<<"$output" | xargs)" "0 1 300 6 0 7"
}

@test "recordings that differ in -I are merged as totals" {
    rank 0/2 -I 10 -e faults sh -c 'work faults 1000; sleep 0.05; work faults 1000'
    rank 1/2 -e faults work faults 4000
    run -0 cstat report -i job
    assert_matches "$output" ' 6[0-9]{3} +faults'
    assert_contains "$output" "differ in -I"
}

@test "more recordings than descriptors are read in step" {
    for number in {0..49}; do
        rank "$number/50" -r 3 -e faults true
    done
    run -0 cstat report -i job -x,
    expected=$output
    run -0 sh -c 'ulimit -n 20; exec cstat report -i job -x,'
    assert_equal "$output" "$expected"
    assert_matches "$output" 'job,faults(:u)?,,,,ranks,50,'
}

@test "perf's recordings merge with each other and with cstat's" {
    PYTHONPATH=$ROOT/tests/bats python3 -B -c '
from perfdata import *
open("perf.stream", "wb").write(PerfData().head().counts().stream())'
    cstat record -o own.data -e page-faults:u work faults 1000 2>/dev/null
    run -0 cstat report -x, -i perf.stream -i own.data
    assert_equal "$(value_of page-faults)" $((1111 + $(value_in own.data page-faults)))
}

@test "a silent host does not freeze the live view, and is taken up again" {
    mkfifo a b never
    start cstat record -o a -I 100 -e duration_time,faults sleep 100 2>/dev/null
    first=$PID
    start cstat record -o b -I 100 -e duration_time,faults sleep 100 2>/dev/null
    second=$PID
    start cstat report -i a -i b -i never --per-rank -x, -o view --export ndjson:log 2>errors
    eventually grep -q ',1,[0-9]*,ns' view
    kill -STOP "$second"
    eventually grep -q "# cstat: 'b': silent after" errors
    shown=$(tail -n 1 view | cut -d, -f1)
    eventually awk -F, -v time="$shown" '$1 > time + 0.3 { found = 1 } END { exit !found }' view
    kill -CONT "$second"
    eventually grep -q "'b': is in the intervals again" log
    kill "$first" "$second"
    finish
    assert_equal "$status" 125
    assert_contains "$(cat errors)" "'never': silent from the start"
}

@test "a live host whose clock is wrong is lined up by arrival" {
    mkfifo a b
    start cstat record -o a -I 100 -e duration_time sleep 100 2>/dev/null
    first=$PID
    start env CLOCK_SHIFT=3600 LD_PRELOAD="$WORKLOADS/shift_clock.so" \
        cstat record -o b -I 100 -e duration_time sleep 100 2>/dev/null
    second=$PID
    start cstat report -i a -i b --per-rank -x, -o view 2>errors
    eventually grep -q ',1,[0-9]*,ns' view
    assert_between 0 "$(grep -m1 ',1,[0-9]*,ns' view | cut -d, -f1 | xargs)" 60
    kill "$first" "$second"
    finish
    assert_matches "$(cat errors)" "'b': its clock is about 3(59|60)[0-9] s ahead"
}

@test "compare takes two jobs, of one run or of several" {
    DIR=before make_job
    for number in 0 1 2; do DIR=after rank $number/3 -e faults,task-clock,duration_time work faults 1000; done
    run -0 cstat compare -i before -i after
    assert_matches "$output" ' B +3[0-9]{3} .* -(49|50)\.[0-9]+%'
    DIR=old make_job -r 3
    for number in 0 1 2; do DIR=new rank $number/3 -r 3 -e faults,task-clock,duration_time work faults 3000; done
    run -1 cstat compare -i old -i new --fail-if 'faults>10%'
    rm new/rank1-*
    assert_refused "rank 1 of 3 is missing" compare -i old -i new
}

@test "the balance marks the times of valgrind and of ptrace, and partial simulated counts" {
    rank 0/2 --simulate counted 10
    run rank 1/2 --simulate counted fork kill
    run cstat report -i job -j
    check_job "
assert all(job[name]['distorted'] for name in ('elapsed', 'user', 'sys', 'peak memory'))
assert job['sim.instructions']['partial'] and not job['sim.instructions']['distorted']"
    run cstat report -i job
    assert_matches "$(grep '^  elapsed ' <<<"$output")" '\(distorted\)$'
    assert_matches "$(grep '^  sim.instructions ' <<<"$output")" '\(partial\)$'

    DIR=traced rank 0/2 -e syscall.read --syscall-collector ptrace true
    DIR=traced rank 1/2 -e syscall.read --syscall-collector ptrace true
    run -0 cstat report -i traced -j
    check_job "
assert all(job[name]['distorted'] for name in ('elapsed', 'user', 'sys'))
assert not job['peak memory']['distorted'] and not job['syscall.read']['distorted']"
}
