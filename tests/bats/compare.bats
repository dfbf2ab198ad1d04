#!/usr/bin/env bats
# cstat compare. Verdicts are tested on page faults, which the machine's load does not move.
# shellcheck disable=SC2154 # bats sets $stderr

load ../helpers
load ../sim/sim

# compare_check 'assert ...' ARGUMENT...: `table(id)` gives the rows of a table, and
# `row(counter, side)` one of the main table. The exit status must be $EXPECT, or 0.
compare_check() {
    run "-${EXPECT:-0}" --separate-stderr ${AS:+"$AS"} cstat compare -j "${@:2}"
    check "$output" "
table = lambda id: [row for row in objects() if row['table'] == id]
row = lambda name, side='B': next(r for r in table('compare') if (r['counter'], r['side']) == (name, side))
counters = [r['counter'] for r in table('compare') if r['side'] == 'A']
verdicts = [r['verdict'] for r in table('compare_gates')]
$1"
}

# A command that faults 100 and 3000 pages by turns.
make_unsteady() {
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'read -r n <state; echo $((3100 - n)) >state; exec work faults $n' >unsteady
    chmod +x unsteady
    echo 100 >state
}

@test "compare: statistics and the change of a known count" {
    compare_check "
assert counters[:4] == ['duration_time', 'task-clock', 'max_rss', 'page-faults']
a, b = row('page-faults', 'A'), row('page-faults')
assert a['runs'] == b['runs'] == 6 and a['change'] is None
assert b['min'] <= b['median'] <= b['max'] and 1995 < b['mean'] - a['mean'] < 2005
assert 180 < b['change_low'] <= b['change'] <= b['change_high'] < 200 and b['significant']
# Under ASan the launcher, whose size a command starts with, is larger than these.
assert '${SANITIZED-}' or abs(row('max_rss')['difference'] - 2000 * $(getconf PAGESIZE)) < 1e6
assert 'page-faults' in [r['counter'] for r in table('compare_movers')]
" -r 6 -e page-faults 'work faults 1000' 'work faults 3000'
}

@test "compare: the text goes to stdout, and ends in a sentence and what moved" {
    run -0 --separate-stderr cstat compare -r 6 --name old --name new -e page-faults \
        'work faults 1000' 'work faults 3000'
    assert_equal "$stderr" ""
    assert_matches "$output" 'A +old: work faults 1000 +\(6 runs, baseline\)'
    assert_matches "$output" 'mean ± +dev. +median +min +max +outliers +change +95% interval'
    assert_matches "$output" 'B +30[0-9]{2} ± +[0-9]+ +30[0-9]{2} [^%]*\+19[0-9.]+% \* +\+19[0-9.]+% to '
    assert_matches "$output" 'B \(new\) .* A \(old\).*What moved most:.*page-faults'
}

@test "compare: the sentence says which is slower" {
    compare_check "
assert [r['result'] for r in table('compare_summary')] == ['faster']
assert re.match(r'B \(true\) is faster than A \(sleep 0.25\): it takes .*% less time', table('compare_summary')[0]['sentence'])" \
        -r 12 -e faults 'sleep 0.25' true
}

@test "compare: runs are interleaved, balanced and shuffled" {
    cstat compare -r 60 'printf a' 'printf b' --show-output -o result >order
    check "$(cat order)" "
blocks = re.findall('....', text)
assert len(text.strip()) == 120 and set(blocks) == {'abba', 'baab'}"
}

@test "compare: hooks and warm-ups surround every run, uncounted" {
    compare_check "assert row('page-faults')['runs'] == 2 and row('page-faults')['max'] < 1000" \
        -r 2 --warmup 1 --pre 'printf "<" >>log; work faults 2000' --post 'printf ">" >>log' \
        'printf a >>log' 'printf a >>log'
    assert_equal "$(cat log)" '<a><a><a><a><a><a>'
}

@test "compare: a shell is used only for its syntax, and the text says so" {
    run -0 cstat compare -r 2 --show-output "printf '[%s]' 'a b' \\\$c" 'printf x | tr x y'
    assert_contains "$output" "[a b][\$c]"
    assert_matches "$output" '\(2 runs, baseline\).*tr x y +\(2 runs, under sh -c, interleaved\)'
    assert_contains "$output" "only some commands ran under sh -c"
}

@test "compare: output is discarded" {
    run -0 cstat compare -r 2 --quiet 'echo out' 'echo err >&2'
    assert_equal "$output" ""
}

@test "compare: every run gets the same stdin" {
    echo input >file
    local four=$'input\ninput\ninput\ninput' quietly=(-r 2 --quiet --show-output cat cat)
    assert_equal "$(cstat compare "${quietly[@]}" <file)" ""
    assert_equal "$(cstat compare --stdin file "${quietly[@]}")" "$four"
    assert_equal "$(echo input | cstat compare --stdin - "${quietly[@]}")" "$four"
    assert_equal "$(cstat compare --stdin <(echo input) "${quietly[@]}")" "$four"
}

@test "compare: the commands inherit none of cstat's descriptors" {
    local own
    own=$(ls /proc/self/fd)
    cstat compare -r 2 --quiet --stdin - 'ls /proc/self/fd >fds' true <<<input
    assert_equal "$(cat fds)" "$own"
}

@test "compare: a gate fails, passes, and takes a signed threshold" {
    local sides=(-r 4 'work faults 1000' 'work faults 1100')
    EXPECT=1 compare_check "assert verdicts == ['fail', 'pass', 'pass']" "${sides[@]}" \
        --fail-if 'page-faults>3%' --fail-if 'page-faults>20%' --fail-if 'page-faults<-3%'
    compare_check "assert verdicts == ['pass']" "${sides[@]}" --fail-if 'page-faults>20%' \
        --fail-undecided
    EXPECT=1 compare_check "assert verdicts == ['pass', 'fail']" -r 4 \
        --fail-if 'page-faults<-3%' 'work faults 1100' 'work faults 1100' 'work faults 1000'
}

@test "compare: an undecided gate says so, and exits 0 or 2" {
    make_unsteady
    local arguments=(-r 4 --fail-if 'page-faults>3%' 'work faults 1000' ./unsteady)
    run -0 cstat compare "${arguments[@]}"
    assert_matches "$output" 'page-faults>3% +undecided.*a gate is undecided'
    run -2 cstat compare "${arguments[@]}" --fail-undecided
}

@test "compare: a pass that rests on trimming says so" {
    # The typical runs must differ a little: where they all tie, nothing is trimmed.
    # shellcheck disable=SC2016
    local once='read -r n <state; echo $((n + 3)) >state; exec work faults $((n ? 1000 + n : 5000))'
    echo 0 >state
    run -0 cstat compare -r 10 --fail-if 'page-faults>10%' ':; exec work faults 1000' "$once"
    assert_matches "$output" 'page-faults>10% +pass.*a few others put its mean past the threshold'
    run -0 cstat compare -r 10 --fail-if 'page-faults>10%' ':; exec work faults 1000' "$once"
    assert_matches "$output" 'page-faults>10% +pass'
    assert_lacks "$output" "a few others"
}

@test "compare: a gate's event is counted without being named again" {
    EXPECT=1 compare_check "assert verdicts == ['fail'] and 'minor-faults' in counters" \
        -r 3 -e cs --fail-if 'minor-faults>3%' 'work faults 10' 'work faults 500'
}

@test "compare: it stops when the result is clear, or the time is spent" {
    EXPECT=1 compare_check "assert row('page-faults')['runs'] == 12" \
        --max-time 1h --fail-if 'page-faults>3%' 'work faults 100' 'work faults 500'
    compare_check "assert row('page-faults')['runs'] == 28" \
        --max-time 1h --fail-if 'page-faults>50%' 'work faults 100' 'work faults 100'
    compare_check "assert row('page-faults')['runs'] == 2" --max-time 10ms 'sleep 0.02' true
}

@test "compare: a count that is always 0 gives no nan" {
    compare_check "
b = row('write_bytes')
assert b['change'] == b['change_low'] == b['change_high'] == 0 and not b['significant']
" -r 2 --warmup 1 -e write_bytes true true # a first run may write a file's access time
    run -0 cstat compare -r 2 -e write_bytes,alignment-faults true true
    assert_lacks "${output,,}" nan
}

@test "compare: uncounted events are left out with one note, and cannot be gated" {
    run -0 work deny 38 cstat compare -r 2 -e cycles,instructions true true
    assert_equal "$(grep -c 'cycles\|instructions' <<<"$output")" 1
    assert_contains "$output" "left out cycles, instructions: "
    run -125 work deny 38 cstat compare --fail-if 'cycles>3%' 'touch ran' true
    assert_contains "$output" "cannot be judged: cycles is not counted"
    [[ ! -e ran ]]
}

@test "compare: a failing command stops it, with its last stderr lines" {
    echo kept >result
    run -125 cstat compare -o result 'echo other >&2' 'seq 100000 >&2; printf "\033x" >&2; exit 3'
    assert_contains "$output" "failed with status 3"
    assert_contains "$output" $'  | 100000\n  | \\x1bx'
    assert_lacks "$output" "| 99991"
    assert_lacks "$output" "| other"
    assert_equal "$(cat result)" kept
    assert_refused "was killed by signal 9" compare true 'kill -9 $$'
    assert_refused "timed out after 50 ms" compare --timeout 50 'sleep 5' 'sleep 5'
    assert_refused "a warm-up of 'false' failed" compare --warmup 1 true false
    assert_refused "nosuch: command not found" compare --ignore-failure true nosuch
    assert_refused "--pre 'false' failed" compare --pre false true true
}

@test "compare: --ignore-failure counts failed runs and says so" {
    run -0 cstat compare -r 3 --ignore-failure true false
    assert_contains "$output" "(3 runs, 3 failed, interleaved)"
    assert_contains "$output" "3 of 3 runs of 'false' failed"
}

@test "compare: a flood on stderr does not pile up in memory" {
    # shellcheck disable=SC2016
    local flood='head -c 20000000 /dev/zero >&2
        while [ "$(stat -Lc %b /proc/self/fd/2)" -gt 8192 ]; do sleep 0.05; done; exit 7'
    assert_refused "failed with status 7" compare --timeout 20000 "$flood" true
}

@test "compare: an interrupt shows the finished turns, and ends by the signal" {
    start cstat compare -r 100000 -o result 'echo >>log' 'sleep 0.01'
    eventually test -s log -a -e result
    eventually awk 'END { exit NR < 4 }' log
    kill -TERM "$PID"
    finish
    assert_equal "$status" 143
    assert_matches "$(cat result)" 'duration_time.*interrupted after [0-9]+ runs of each'
}

@test "compare: a terminal gets a progress line" {
    run -0 on_terminal cstat compare -r 3 'sleep 0.1' 'sleep 0.1'
    assert_contains "$output" "of 3 runs of each"
}

@test "compare: names stay text" {
    run -0 cstat compare -r 2 --name $'\e[2J\n' true true
    assert_lacks "$output" $'\e'
    compare_check "assert table('compare_sides')[0]['name'] == '\"a,\\n'" -r 2 --name $'"a,\n' true true
}

@test "compare: it works without privilege" {
    EXPECT=1 AS=as_nobody compare_check "assert verdicts == ['fail'] and 'task-clock' in counters" \
        -r 3 --fail-if 'page-faults>3%' 'work faults 10' 'work faults 500'
}

@test "compare: recordings stand on either side, unpaired" {
    cstat record -r 4 -e minor-faults --quiet -o few.data work faults 1000
    cstat record -r 5 -e minor-faults,cs --quiet -o many.data work faults 1500
    EXPECT=1 compare_check "
assert [(r['recording'], r['runs']) for r in table('compare_sides')] == [('few.data', 4), ('many.data', 5)]
assert not table('compare_sides')[1]['paired'] and 'cs' not in counters
assert 45 < row('minor-faults')['change_low'] <= row('minor-faults')['change_high'] < 52
" -i few.data -i many.data --fail-if 'minor-faults>3%'
    compare_check "assert row('minor-faults')['change_high'] < -30" -r 3 'work faults 1500' -i few.data
    compare_check "assert row('minor-faults')['change_low'] > 45" -r 3 -i few.data 'work faults 1500'
    run -0 cstat compare -i few.data -i many.data -e cs
    assert_contains "$output" "change nothing in recordings"
    assert_contains "$output" "left out cs: not counted for 'few.data'"
    assert_lacks "$output" "machines"
}

@test "compare: it warns when the machines differ" {
    # Format version 1 has no checksums, so it can be edited.
    python3 -c 'import sys
sys.stdout.buffer.write(open(sys.argv[1], "rb").read().replace(b"-sample", b"-edited"))' \
        "$ROOT/tests/recordings/version-1.stream" >there.data
    run -0 cstat compare -r 2 -i there.data true
    assert_matches "$output" "the machines of A and B differ: (.*; )?kernel 6.12.0-edited against "
    assert_contains "$output" " against $(uname -r)"
}

@test "compare: a recording must hold two good runs" {
    cstat record -e faults --quiet -o one.data true
    run -1 cstat record -r 2 -e faults --quiet -o failed.data false
    head -c -40 failed.data >cut.data
    assert_refused "'one.data' holds one run" compare -i one.data true
    assert_refused "2 of the 2 runs in 'failed.data' failed" compare -i failed.data true
    assert_refused "cut.data" compare --ignore-failure -i cut.data true
    assert_refused "none.data" compare -i none.data true
    run -0 cstat compare --ignore-failure -i failed.data -i failed.data
}

@test "compare: a syscall that one side never makes counts as 0 there" {
    local expected="
a, b = row('syscall.clock_nanosleep', 'A'), row('syscall.clock_nanosleep')
assert (a['max'], b['min'], b['difference'], b['change']) == (0, 3, 3, None) and b['significant']
assert row('syscall.madvise')['change'] == -100 and verdicts == ['fail', 'pass']
assert 'syscall.clock_nanosleep' in [r['counter'] for r in table('compare_movers')]"
    local gates=(--fail-if 'syscall.clock_nanosleep>3%' --fail-if 'syscall.fsync>0%')
    cstat record -r 2 -s --quiet -o a.data work faults 1
    cstat record -r 2 -s --quiet -o b.data work naps 3
    EXPECT=1 compare_check "$expected" "${gates[@]}" -r 2 -s 'work faults 1' 'work naps 3'
    EXPECT=1 compare_check "$expected" "${gates[@]}" -i a.data -i b.data
    EXPECT=1 compare_check "$expected" "${gates[@]}" -r 2 -i a.data 'work naps 3'
    assert_refused "named 'syscall.fsnc'" compare -i a.data -i b.data --fail-if 'syscall.fsnc>0%'
}

@test "compare: metrics are compared and gated, live or recorded" {
    local metric=(--define-metric 'kilo=minor\-faults / 1000' --fail-if 'kilo>3%') expected="
assert 1.5 < row('kilo')['mean'] < 1.6 and 45 < row('kilo')['change'] < 52 and verdicts == ['fail']"
    EXPECT=1 compare_check "$expected" "${metric[@]}" -r 3 'work faults 1000' 'work faults 1500'
    cstat record -r 3 -e minor-faults --quiet -o a.data work faults 1000
    EXPECT=1 compare_check "$expected" "${metric[@]}" -r 3 -i a.data 'work faults 1500'
    run -125 work deny 38 cstat compare --define-metric 'x=2 * cycles' --fail-if 'x>1%' 'touch ran' true
    assert_contains "$output" "x is not counted"
    [[ ! -e ran ]]
}

@test "compare: a command takes on the metrics of a recording" {
    cstat record -r 3 --define-metric 'kilo=minor\-faults / 1000' --quiet -o a.data work faults 1000
    EXPECT=1 compare_check "assert 45 < row('kilo')['change'] < 52" \
        --fail-if 'kilo>3%' -r 3 -i a.data 'work faults 1500'
    on_machine skylakex cstat record -r 2 -M TopdownL1 --quiet -o b.data true
    run -0 on_machine skylakex cstat compare -r 2 -i b.data true --fail-if 'tma_retiring<-3%'
    assert_matches "$output" 'tma_retiring<-3% +pass'
    run -0 on_machine alderlake cstat compare -r 2 -i a.data -i b.data true
    run -0 work deny 38 cstat compare -r 2 -i b.data true
    assert_matches "$output" 'left out [^:]*tma_retiring'
}

@test "compare: hardware counters bring their metrics, and -M its own" {
    run -0 on_machine skylakex cstat compare -r 2 --fail-if 'insn_per_cycle<-3%' true true
    assert_matches "$output" 'instructions +A.*insn_per_cycle +A.*insn_per_cycle<-3% +pass'
    run -0 on_machine skylakex cstat compare -r 2 -M TopdownL1 true true
    assert_matches "$output" 'task-clock .*tma_retiring [^A]* A'
}

@test "compare: on a hybrid CPU an event is summed over the kinds of core" {
    run -0 on_machine alderlake cstat compare -r 2 --fail-if 'instructions>0%' true true
    assert_matches "$output" ' instructions +A +83747[0-9]{5} .* insn_per_cycle +A +1.53'
    run -0 on_machine alderlake cstat compare -r 2 --no-hybrid-merge true true
    assert_contains "$output" "insn_per_cycle [cpu_atom/instructions/]"
    run -0 on_machine alderlake cstat compare -r 2 -M TopdownL1 true true
    assert_contains "$output" "tma_retiring [cpu_core]"
}

@test "compare: times under ptrace are marked, and cannot be gated" {
    local traced=(-r 2 -s --syscall-collector ptrace true true)
    compare_check "
assert row('duration_time')['distorted'] and not row('page-faults')['distorted']
assert 'cost of tracing' in table('compare_summary')[0]['sentence']" "${traced[@]}"
    assert_refused "duration_time is distorted" compare "${traced[@]}" --fail-if 'duration_time>3%'
}

@test "compare: bad input is named before anything runs" {
    local sides=('touch ran' 'touch ran') gate
    assert_refused "needs a command or a recording" compare
    assert_refused "needs a baseline" compare --fail-if 'task-clock>3%' 'touch ran'
    assert_refused "at least two runs" compare -r 1 "${sides[@]}"
    assert_refused "exclude each other" compare -r 5 --max-time 1 "${sides[@]}"
    assert_refused "--max-time takes a time" compare --max-time 0 "${sides[@]}"
    assert_refused "needs --fail-if" compare --fail-undecided "${sides[@]}"
    assert_refused "--name is given 3 times" compare --name a --name b --name c "${sides[@]}"
    assert_refused "did you mean 'task-clock'" compare --fail-if 'task-clok>3%' "${sides[@]}"
    for gate in task-clock '>3%' 'task-clock>3' 'task-clock>=3%' 'task-clock>nan%' 'task-clock>%'; do
        assert_refused "--fail-if '$gate'" compare --fail-if "$gate" "${sides[@]}"
    done
    assert_refused "cannot open nofile" compare --stdin nofile "${sides[@]}"
    assert_refused "quote is not closed" compare 'touch ran' 'echo "a'
    assert_refused "is empty" compare 'touch ran' ' '
    assert_refused "at most 2000 sides, not 2001" compare {1..2000} 'touch ran'
    [[ ! -e ran ]]
}

@test "compare: an output does not overwrite an input" {
    cstat record -r 2 -e faults --quiet -o a.data true
    cp a.data kept
    assert_refused "overwrite the recording 'a.data'" compare -i kept -i a.data -o ./a.data
    assert_refused "overwrite the recording 'a.data'" compare -i a.data true --export html:a.data
    assert_refused "the file of --stdin" compare --stdin a.data -o a.data cat cat
    cmp a.data kept
    cstat compare -r 2 --stdin /dev/null -o /dev/null true true
    cstat compare -r 2 --stdin - --export markdown:- true true <kept
    cstat compare -i kept -i - --export markdown:- <a.data
}

@test "compare: lost output is an error" {
    assert_refused "No space left" compare -r 2 -o /dev/full true true
}

@test "compare: sheet's columns keep their positions, and newer ones follow" {
    run -0 cstat compare -r 2 --format sheet true 'true 1'
    assert_equal "$(cut -d, -f9-12,27-30,33 <<<"${lines[0]}")" \
        failed_runs,counter,unit,mean,run,value,result,sentence,verdict
}
