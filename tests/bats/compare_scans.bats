#!/usr/bin/env bats
# cstat compare as a benchmarking tool: one command, scans, hooks, and how the commands run.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; commands hold their own variables

load ../helpers
load ../writers/writers

# tables 'assert ...' ARGUMENT...: `table(id)` gives a table's rows, `column(id, key)` one key's.
tables() {
    run -0 --separate-stderr ${AS:+"$AS"} cstat compare -j "${@:2}"
    check "$output" "
table = lambda id: [row for row in objects() if row['table'] == id]
column = lambda id, key: [row[key] for row in table(id)]
$1"
}

@test "one command: its statistics, without a change" {
    run -0 cstat compare -r 5 -e page-faults 'work faults 1000'
    assert_matches "$output" 'work faults 1000 +\(5 runs\).*mean ± +dev. +median +min +max +outliers'
    assert_matches "$output" 'page-faults +10[0-9]{2} ± .*has a mean time of [0-9.]+ .?s \(95% conf'
    assert_lacks "$output" "change"
    tables "assert column('compare', 'deviation')[0] is None" -r 1 true
}

@test "one command: it runs until the mean is known, within the bounds on its runs" {
    local steady=(--minimize page-faults --max-time 1h 'work faults 1000')
    tables "assert column('compare_sides', 'runs') == [27]" "${steady[@]}"
    tables "assert column('compare_sides', 'runs') == [31]" --min-runs 31 "${steady[@]}"
    tables "assert column('compare_sides', 'runs') == [5]" --max-runs 5 "${steady[@]}"
    tables "assert column('compare_sides', 'runs') == [4]" --min-runs 4 --max-time 1ms true
}

@test "stopping: equal CPU times do not hold up a clear answer" {
    tables "
assert column('compare_sides', 'runs') == [12, 12] and column('compare_summary', 'result') == ['worse']
" --max-time 1h --minimize page-faults 'work faults 100' 'work faults 140'
    tables "assert column('compare_sides', 'runs') == [12] * 30" --max-time 1h \
        --minimize page-faults -P n 1 30 'work faults {n}00'
}

@test "scan: a line for each point, with typed parameters, speed-ups and the best point" {
    AS=as_nobody tables "
points = [(r['parameter_n'], r['parameter_tag']) for r in table('compare_scan')]
assert points == [(4000, 'x'), (1000, 'x'), (2000, 'x')] and type(points[0][0]) is int
assert column('compare_scan', 'standing') == ['worse', 'best', 'worse']
first, second, third = column('compare_scan', 'speedup')
assert first == 1 and 3.3 < second < 4 and 1.8 < third < 2
assert table('compare_scan')[1]['speedup_low'] <= second <= table('compare_scan')[1]['speedup_high']
assert column('compare_scan', 'name')[0] == 'work faults 4000 (tag = x)'
assert all(column('compare_scan', 'counter_duration_time'))
" -r 4 --minimize page-faults -L n 4000,1000,2000 -L tag x --setup ': {tag}' 'work faults {n}'
    tables "assert column('compare_scan', 'standing') == ['worse', 'best']" \
        -r 4 --maximize page-faults -L n 100,2000 'work faults {n}'
}

@test "scan: the text has bars, and marks what cannot be told from the best" {
    run -0 cstat compare -r 3 --minimize syscall.getppid --syscall-collector ptrace \
        -L n 2,2,8 'for _ in $(seq {n}); do sh -c :; done'
    assert_matches "$output" "Scan of .* \(3 runs of each point, under sh -c, interleaved\)"
    assert_matches "$output" 'A +2 .* #{6,7} +best.*B +2 .* #{6,7} +tied.*C +8 .* 0\.33 .* #{20} '
    assert_contains "$output" "B cannot be told from it"
}

@test "scan: ranges are exact, and several parameters give their product" {
    tables "
assert column('compare_sides', 'command') == ['true 0.1', 'true 0.2', 'true 0.3']
assert column('compare_scan', 'parameter_d') == [0.1, 0.2, 0.3]
" -r 1 -P d 0.1 0.3 --parameter-step-size 0.1 'true {d}'
    tables "
assert column('compare_sides', 'name') == [f'{c} {a} {b}' for b in ('1.10', '1.9') for a in (-1, 1) for c in ('x', 'y')]
assert column('compare_scan', 'parameter_b')[0] == '1.10'
" -r 2 -P a -1 2 --parameter-step-size 2 -L b 1.10,1.9 --name 'x {a} {b}' --name 'y {a} {b}' true true
}

@test "scan: values are text, and other braces are left alone" {
    cstat compare -r 1 --quiet --no-interleave --show-output -N -L a 'x\,y,,{b}' -L b z \
        'echo [{a}] {b} {} {c} {a' >seen
    assert_equal "$(cat seen)" $'[x,y] z {} {c} {a\n[] z {} {c} {a\n[{b}] z {} {c} {a'
}

@test "scan: a thousand points take turns" {
    tables "
assert column('compare_scan', 'parameter_n') == list(range(1, 1001))
assert column('compare_sides', 'side')[-1] == 'ALL' and all(column('compare_sides', 'paired'))
" -r 1 -n -P n 1 1000 '/bin/true {n}'
    cstat compare -r 2 --quiet --show-output -P n 1 40 'echo {n}' >order
    check "$(cat order)" "
runs = list(map(int, text.split()))
assert sorted(runs[:40]) == sorted(runs[40:]) == list(range(1, 41)) and runs[:40] != runs[40:]"
}

@test "scan: every format carries the points" {
    cstat compare -r 3 --quiet -P n 1 3 -L mark '<b>' --name '{mark}' --export sheet:sheet \
        --export ndjson:ndjson --export markdown:markdown --export html:html 'work faults {n}00'
    cstat compare -r 2 --format html -o bars -L program true,/bin/true '{program}'
    read_back '
rows = [row for row in sheet(load("sheet")) if row["table"] == "compare_scan"]
assert [(row["parameter_n"], row["parameter_mark"]) for row in rows] == [(n, "<b>") for n in "123"]
assert all(len(row["speedup"].lstrip("0.")) <= 7 for row in rows)
heading, = [o for o in ndjson(load("ndjson"), "table") if o["table"] == "compare_scan"]
assert [heading["columns"][f"parameter_{name}"]["type"] for name in ("n", "mark")] == ["integer", "text"]
for page in markdown(load("markdown")), report(load("html")):
    assert [(row["n"], row["mark"]) for row in page.table("standing")] == [(n, "<b>") for n in "123"]
assert load("html").count("class=whisker") == 3 + 2 and load("html").count("<circle class=best") == 2
assert load("bars").count("<span class=bar>") == 2 and report(load("bars"))'
}

@test "scan: bad parameters are refused before anything runs" {
    assert_refused "nothing uses the parameter 'threads'" compare -P threads 1 2 'touch ran {thread}'
    assert_contains "$output" "is {thread} meant"
    local command='touch ran {a} {b}'
    assert_refused "from 3 to 1 is empty" compare -P a 3 1 "$command"
    assert_refused "list of values is empty" compare -L a '' "$command"
    assert_refused "2500 combinations" compare -P a 1 50 -P b 1 50 "$command"
    assert_refused "has 99999999999 values" compare -P a 1 99999999999 "$command"
    assert_refused "at most 2000 sides, not 3000" compare -P a 1 1500 "$command" true
    assert_refused "'1e3' is not a decimal number" compare -P a 1 1e3 "$command"
    assert_refused "-P takes NAME MIN MAX" compare -P a 1 "$command"
    assert_refused "needs 3 values" compare "$command" -P a 1
    assert_refused "needs --parameter-step-size" compare -P a 0.1 0.5 "$command"
    assert_refused "must be above 0" compare -P a 1 5 --parameter-step-size 0 "$command"
    assert_refused "needs -P" compare -L a 1 --parameter-step-size 1 "$command"
    assert_refused "'a' is given twice" compare -L a 1 -L a 2 "$command"
    assert_refused "name is made of" compare -L '{a}' 1 "$command"
    assert_refused "did you mean 'page-faults'" compare --minimize page-fault "$command"
    assert_refused "more than --max-runs" compare --min-runs 5 --max-runs 4 "$command"
    [[ ! -e ran ]]
}

@test "hooks: they pair with the sides, and know the run" {
    cstat compare -r 2 -w 1 --quiet --pre 'printf a >>log' --prepare 'printf b >>log' \
        --conclude 'echo "$CSTAT_RUN" >>log' --setup 'echo "s$CSTAT_RUN" >>log' \
        --cleanup '' --cleanup 'echo c >>log' 'printf A >>log' 'printf B$CSTAT_RUN >>log'
    check "$(cat log)" "
first, second, *runs, last = text.split()
assert (first, second, last) == ('s', 's', 'c')
assert [sorted(runs[i:i + 2]) for i in (0, 2, 4)] == [[f'aA{n}', f'bB{n}{n}'] for n in ('warmup-1', 1, 2)]"
    assert_refused "--pre is given 2 times, for 3 commands" compare --pre : --pre : true true true
}

@test "hooks: --no-interleave finishes each side, and overwriting setups are named" {
    local scan=(-r 2 -L n '1,2' --setup 'echo {n} >built' --cleanup 'echo "c{n}" >>log' 'cat built >>log')
    run -0 cstat compare --no-interleave "${scan[@]}"
    assert_equal "$(xargs <log)" "1 1 c1 2 2 c2"
    assert_matches "$output" 'unpaired.*allow for a drift of 10%'
    run -0 cstat compare "${scan[@]}"
    assert_matches "$output" 'Warning: A and B run the same command.*overwrites.*--no-interleave'
    assert_refused "measure the same thing" compare --fail-if 'task-clock>3%' "${scan[@]}"
    assert_refused "side B: --setup 'mkdir d' failed" compare --setup 'mkdir d' true true
    assert_contains "$output" "--no-interleave"
}

@test "hooks: the cleanup follows a failure, and its own failure keeps the results" {
    assert_refused "side B, run 3: a run of" compare --cleanup 'echo c >>log' true \
        '[ $CSTAT_RUN != 3 ] || { echo why >&2; exit 4; }'
    assert_contains "$output" "| why"
    assert_equal "$(xargs <log)" "c c"
    assert_refused "side A: --cleanup 'false' failed" compare -r 2 --cleanup false true
    assert_contains "$output" "has a mean time"
}

@test "hooks: an interrupt shows what is known, and runs the cleanup" {
    start cstat compare -r 2 -o result --export-json times --no-interleave -L n 0,60,1 \
        --cleanup 'echo {n} >>cleaned' 'touch at{n}; exec sleep {n}'
    eventually test -e at60
    kill -TERM "$PID"
    finish
    assert_equal "$status" 143
    assert_equal "$(xargs <cleaned)" "0 60"
    assert_matches "$(cat result)" 'A +0 .*best.*B +60 .*\(not run\).*interrupted after 0 to 2 runs'
    check "$(cat times)" "assert [len(r['times']) for r in json.loads(text)['results']] == [2]"
}

@test "hooks: an interrupt during a setup cleans up what was begun" {
    start cstat compare -L n 0,60,1 --setup 'touch at{n}; exec sleep {n}' \
        --cleanup 'echo {n} >>cleaned' 'touch ran{n}' 2>errors
    eventually test -e at60
    kill -TERM "$PID"
    finish
    assert_equal "$status" 143
    assert_equal "$(xargs <cleaned)" "0 60"
    assert_contains "$(cat errors)" "interrupted before any run"
    [[ ! -e ran0 ]]
}

@test "running: --shell and -N" {
    local quietly=(compare -r 1 --quiet --show-output)
    assert_equal "$(cstat "${quietly[@]}" --shell 'bash --norc' --pre 'echo {a,b}' 'echo {1..3}')" \
        $'a b\n1 2 3'
    assert_equal "$(cstat "${quietly[@]}" -N 'echo "$a" | *')" '$a | *'
    run -0 cstat compare -r 2 --shell bash true
    assert_contains "$output" "(2 runs, under bash -c)"
    assert_refused "nosuch: command not found" compare --shell nosuch true
    assert_refused "one shell" compare --shell bash -N true
}

@test "running: --stdout is null, a pipe or a file, and files take parameters" {
    cstat compare -r 2 --quiet '[ /dev/stdout -ef /dev/null ]'
    cstat compare -r 2 --quiet --stdout pipe '[ -p /dev/stdout ] && head -c 3000000 /dev/zero'
    cstat compare -r 3 --quiet --stdout 'out{n}' --stdin 'in{n}' --setup 'echo {n} >in{n}' \
        --pre 'rm -f out1' -L n 1,2 'cat'
    assert_equal "$(cat out2)" 2
    assert_refused "--stdout: cannot write no/file" compare --stdout no/file true
    assert_refused "--stdin: cannot open in3" compare -L n 3 --stdin 'in{n}' cat
    assert_refused "--stdout would overwrite './in1'" compare --stdin in1 --stdout ./in1 cat
    assert_refused "--stdout would overwrite 'r'" compare -o r --stdout r true
    assert_equal "$(cat in1)" 1
}

@test "running: --pin holds the commands and not the hooks, in counting too" {
    local all cpu show='grep Cpus_allowed_list /proc/self/status'
    all=$($show)
    cpu=${all##*[^0-9]}
    run -0 cstat compare -r 1 --quiet --show-output --pin "$cpu" --pre "$show" "$show"
    assert_equal "$output" "$all"$'\nCpus_allowed_list:\t'"$cpu"
    run -0 cstat --quiet --pin "$cpu" --post "$show" sh -c "$show"
    assert_equal "$output" $'Cpus_allowed_list:\t'"$cpu"$'\n'"$all"
    assert_refused "CPU 30000 is absent" --pin "$cpu,30000" true
    assert_refused "--pin needs a command" --pin 0 -p $$
}

@test "fairness: a command that writes to stderr is measured with it discarded" {
    local sinks='head -c 5000000 /dev/zero >&2; readlink /proc/$$/fd/2 >>log'
    tables "assert column('compare_sides', 'runs') == [3]" -r 3 "$sinks"
    assert_equal "$(tail -n 3 log | xargs)" "/dev/null /dev/null /dev/null"
    run -0 cstat compare -r 2 "$sinks"
    assert_contains "$output" "a run was made again"
    assert_refused "its stderr was discarded" compare 'echo hello >&2; [ $CSTAT_RUN = 1 ]'
}

@test "fairness: a recording says how it was counted" {
    cstat record -r 2 --quiet -o kept.data -e faults echo hello >out 2>/dev/null
    cstat record -r 2 --quiet -o same.data -e faults echo hello >/dev/null 2>&1
    cstat record -r 2 --quiet -o part.data -e faults:u -i echo hello >/dev/null 2>&1
    run -0 cstat compare -r 2 -i kept.data 'echo hello'
    assert_contains "$output" "A and B differ in where stdout went: a file against /dev/null"
    run -0 --separate-stderr cstat compare -j -r 2 -i kept.data 'echo hello'
    assert_contains "$stderr" "differ in where stdout went"
    run -0 cstat compare -r 2 -i same.data 'echo hello'
    assert_lacks "$output" "differ"
    assert_refused "differ in --no-inherit: given against none" \
        compare -i part.data 'touch ran' --fail-if 'duration_time>50%'
    run -0 cstat compare -r 2 -i "$ROOT/tests/recordings/version-1.stream" true
    assert_contains "$output" "does not say how it was counted"
    [[ ! -e ran ]]
}

@test "fairness: counts of the kernel's counters and of its accounting pass no gate" {
    needs_kernel_events
    cstat record -r 2 --quiet -o base.data -e page-faults true >/dev/null 2>&1
    run -125 work deny 13 cstat compare -i base.data true --fail-if 'page-faults>1%'
    assert_contains "$output" "differ in what counted page-faults: perf_event against the kernel's"
    run -0 work deny 13 cstat compare -r 2 -i base.data true
    assert_matches "$output" "Warning: A and B differ in what counted page-faults"
}

@test "fairness: runs that were cut off pass no gate, but can fail one" {
    local cut=(compare -r 2 --ignore-failure --timeout 50)
    assert_refused "runs of 'sleep 5' were cut off" "${cut[@]}" --fail-if 'duration_time>1e6%' \
        'sleep 5' 'sleep 50'
    assert_matches "$output" 'only up to where runs were cut off.*duration_time>1e6% +undecided'
    run -1 cstat compare -r 3 --ignore-failure --fail-if 'page-faults>3%' 'work faults 1000' \
        'work faults 3000; kill -9 $$'
    cstat record -r 2 --timeout 20 --quiet -o cut.data sleep 5 || true
    assert_refused "were cut off" compare --ignore-failure -i cut.data -i cut.data \
        --fail-if 'duration_time>1e6%'
}

@test "fairness: times against a recording allow for drift, and counts do not" {
    cstat record -r 3 --quiet -o base.data -e task-clock,faults work faults 1000 >/dev/null 2>&1
    local gates=(-i base.data -i base.data --fail-if 'task-clock>3%' --fail-if 'faults>3%')
    tables "
time, faults = table('compare_gates')
assert (time['verdict'], faults['verdict']) == ('undecided', 'pass')
assert time['change_low'] <= -20 and time['change_high'] >= 25" "${gates[@]}"
    run -0 cstat compare "${gates[@]}" --drift 40%
    assert_contains "$output" "cannot tell a change under 40% from drift; giving both sides as"
    assert_refused "--drift needs a recording" compare --drift 5 true true
}

@test "hyperfine's files: from a comparison, from -r and from a recording" {
    cstat compare --runs 3 --quiet --ignore-failure --export-json json --export-csv csv \
        --export-markdown markdown --parameter-list n 0,3 --command-name '"a,{n}' 'exit {n}'
    cstat record -r 2 --format hyperfine -o data --export hyperfine:live sleep 0.01 2>/dev/null
    cstat report -i data --format hyperfine -o replayed
    cstat --format hyperfine -o once true
    cmp live replayed
    read_back '
import csv, json, statistics
good, bad = json.loads(load("json"))["results"]
assert (bad["command"], bad["exit_codes"], bad["parameters"]) == ("\"a,3", [3, 3, 3], {"n": "3"})
assert abs(good["mean"] - statistics.mean(good["times"])) < 1e-9 and good["min"] == min(good["times"])
assert abs(good["stddev"] - statistics.stdev(good["times"])) < 1e-9
row = list(csv.DictReader(load("csv").splitlines()))[1]
assert (row["command"], float(row["median"]), row["parameter_n"]) == ("\"a,3", bad["median"], "3")
assert len(markdown(load("markdown")).table("standing")) == 2
live, = json.loads(load("live"))["results"]
assert live["command"] == "sleep 0.01" and len(live["times"]) == 2 and live["min"] >= 0.01
once, = json.loads(load("once"))["results"]
assert once["stddev"] is None and once["exit_codes"] == [0]'
}

@test "hyperfine's files: stderr says that ptrace has inflated the times" {
    local -r traced=(--quiet -r 2 -e syscall.read --syscall-collector ptrace)
    local -r alert="# cstat: the times in hyperfine's format are inflated by ptrace"
    run -0 cstat record -o data "${traced[@]}" --export hyperfine:out true
    assert_contains "$output" "$alert"
    run -0 cstat report -i data --format hyperfine-csv
    assert_contains "$output" "$alert"
    run -0 cstat compare "${traced[@]}" --export-json out true true
    assert_contains "$output" "$alert"
    run -0 cstat compare --quiet --export-json out -i data -i data
    assert_contains "$output" "$alert"
    run -0 cstat --format hyperfine true
    assert_lacks "$output" ptrace
}

@test "hyperfine's and strace's other spellings get cstat's form" {
    assert_refused "--min-runs N" compare -m 5 true
    assert_refused "--max-runs N" compare -M 5 true
    assert_refused "--pre COMMAND" compare -p true true
    assert_refused "--cleanup COMMAND" compare -c true true
    assert_refused "--parameter-step-size" compare -P n 1 2 -D 1 'true {n}'
    assert_refused "--shell SHELL" compare -S bash true
    assert_refused "--ignore-failure" compare -i 'false' true
    assert_refused "--name NAME" compare -n first true
    assert_refused "--stdout null|pipe|FILE" compare --output=pipe true
    assert_refused "--export-markdown" compare --export-orgmode=file true
    assert_refused "cstat -s COMMAND" -c true
    assert_refused "-e syscall.read,syscall.write" -e trace=read,write true
    assert_refused "an option of cstat compare" -P n 1 2 true
    [[ ! -e pipe ]]
}

@test "a scan marks its further columns where ptrace has distorted them" {
    tables '
assert "distorted_duration_time" in table("compare_scan")[0]
assert "counter_duration_time" not in table("compare_scan")[0]' \
        -r 2 -P n 1 2 --syscall-collector ptrace --minimize syscall.all 'true {n}'
}

@test "an export to stdout has it alone" {
    run -0 --separate-stderr cstat compare -r 2 -n --export-json - true
    check "$output" 'assert json.loads(text)["results"][0]["command"] == "true"'
    assert_contains "$stderr" "has a mean time of"
}

@test "other tools' spellings that would pass for something else are caught" {
    echo 1 >numbers
    assert_refused "is --shell SHELL here" compare -S '/bin/bash --norc' true
    assert_refused "its --input is --stdin" compare --input numbers cat
    assert_refused "--show-output" compare --stdout inherit true
    assert_refused "--conclude" compare -C true true
    assert_refused "compare judges totals" compare --per-comm true
    assert_refused "strace's -c is -s" trace -c true
    run -0 cstat trace --syscall-collector ptrace -e trace=exit_group true
    assert_matches "${#lines[@]} ${lines[0]}" '^[12] .*exit_group'
    run -0 cstat compare -r 2 -n true 'true 1'
    assert_contains "$output" "-n is --null, so 'true' is a side"
    run -125 cstat compare --output pipe true
    assert_equal "${lines[2]}" "  for a file of that name, write ./pipe"
}
