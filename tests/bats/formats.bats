#!/usr/bin/env bats
# perf's formats, and the command line.
load ../helpers

in_german() { LOCPATH=$WORKLOADS/locales LC_ALL=de_DE.UTF-8 "$@"; }

@test "std has perf's layout" {
    run -0 cstat -e task-clock,faults true
    check "$output" '
assert text.startswith("\n Performance counter stats for \x27true\x27:\n\n")
clock, faults = text.splitlines()[3:5]
assert re.fullmatch(r"[ \d.]{18} msec task-clock {23}# [ \d.]{8} CPUs utilized {13}", clock)
assert re.fullmatch(r"[ \d]{18} {6}faults {27}# [ \d.]{8} [KM]?/sec +", faults) and len(faults) == 94
assert re.search(r"\n\n[ \d.]{18} seconds time elapsed\n\n[ \d.]{18} seconds user\n", text)'
}

@test "CSV rows are equally wide, and odd names come back whole" {
    run -0 cstat -x, -r 2 -e "task-clock,faults/name='a,\"b'/,software/config=99,period=1/" true
    check "$output" '
assert {len(r) for r in rows()} == {8}
assert [r[2] for r in rows()] == ["task-clock", "a,\"b", "software/config=99,period=1/"]'
    run -0 cstat -x '\t' -e task-clock true
    check "$output" 'assert rows("\t")[0][6] == "CPUs utilized"'
    run -0 cstat -x ' ' -e task-clock true
    assert_lacks "$output" '"'
}

@test "JSON has perf's keys, types and spacing, whatever the name" {
    run -0 cstat -j -r 2 -e $'faults/name=\'q"\\\t\xff\xc3\xa9\'/' true
    assert_contains "$output" '{"counter-value" : "'
    check "$output" '
row, = objects()
assert [(k, type(v).__name__) for k, v in row.items()] == [
    ("counter-value", "str"), ("unit", "str"), ("event", "str"), ("variance", "float"),
    ("event-runtime", "int"), ("pcnt-running", "float"), ("metric-value", "str"), ("metric-unit", "str")]
assert row["event"] == "q\"\\\t\ufffd\xe9" and (row["metric-value"], row["metric-unit"]) == ("0.000000", "")'
}

@test "only std follows the locale, and the command keeps it" {
    run -0 in_german cstat -e task-clock,faults work faults 2000
    assert_matches "$output" '[0-9],[0-9]{2} msec.* 2\.0[0-9]{2} +faults'
    run -0 in_german cstat --no-big-num -e faults work faults 2000
    assert_matches "$output" ' 20[0-9]{2} +faults'
    run -0 in_german cstat -x, -e task-clock true
    check "$output" 'assert len(rows()[0]) == 7 and rows()[0][4] == "100.00"'
    run -0 in_german cstat -j -e task-clock true
    check "$output" 'assert objects()[0]["pcnt-running"] == 100'
    assert_equal "$(in_german cstat -o out printf %.1f 1)" "$(in_german env printf %.1f 1)"
}

@test "metric-only is never empty, and works with -r" {
    run -0 cstat --metric-only -r 2 -e task-clock,faults true
    assert_matches "$output" 'CPUs utilized +faults/sec '$'\n'' +[0-9.]+ +[0-9.]+ '
    run -0 cstat --metric-only -x, -e task-clock,faults true
    check "$output" 'assert rows()[0] == ["CPUs utilized", "faults/sec", ""] and float(rows()[1][1]) > 0'
    run -0 cstat --metric-only --format json -e faults true
    check "$output" 'assert float(objects()[0]["faults/sec elapsed"]) > 0'
}

@test "a command line cannot reach the terminal raw" {
    run -0 cstat true $'\e[2J\n'
    assert_contains "$output" "'true \\x1b[2J\\x0a'"
}

@test "-o, --append, --log-fd, --quiet and -v" {
    echo old >out
    run -0 cstat -o out -x, -e faults true
    cstat -o out --append -x, -e faults true
    check "$(cat out)" 'assert text.startswith("# started on ") and len(rows()) == 2'
    cstat -o out -j -e faults true
    check "$(cat out)" 'assert len(objects()) == 1'
    cstat --log-fd 7 -x, -e faults true 7>seven
    assert_contains "$(cat seven)" ",faults,"
    cstat -o /dev/stdout -x, -e faults echo mine >both
    assert_matches "$(cat both)" 'mine.*faults'
    run -0 cstat --quiet true
    assert_equal "$output" ""
    run -0 cstat -v -e faults true
    assert_matches "${lines[0]}" '^faults: [0-9]+ [0-9]+ [0-9]+$'
}

@test "long repeats show a progress line on a terminal only, and erase it" {
    run -0 on_terminal cstat -r 8 -e faults sleep 0.1
    assert_matches "$output" $'of 8 runs, about [0-9]+ s left\e\\[K\r\e\\[K\r\n Performance'
    run -0 cstat -r 8 -e faults sleep 0.1
    assert_lacks "$output" "left"
}

@test "options are spelt as perf allows, and stop at the command" {
    run -0 cstat --field-sep=, --ev faults -ddd --no-detailed --scale -r2 echo -x --help
    assert_equal "${lines[0]} ${#lines[@]}" "-x --help 3"
}

@test "bad options get 125 and their cause" {
    assert_refused "did you mean '--repeat'?" --repaet 2 true
    assert_refused "did you mean '--warmup'?" --warmu 2 true
    assert_refused "could be" --per true
    assert_refused "not '2x'" -r 2x true
    assert_refused "from 0 to" -r -1 true
    assert_refused "needs a value" -e
    assert_refused "add -r N" --table true
    assert_refused "-j and -x" -j -x, true
    assert_refused "-B and -x" -B -x, true
    assert_refused "-o and --log-fd" -o out --log-fd 1 true
    assert_refused "descriptor 97 is not open" --log-fd 97 true
    assert_refused "exclude each other" --all-user --all-kernel true
    assert_refused "unknown format 'xml'" --format xml true
    assert_refused "perf's --iostat is not supported" --iostat true
}

@test "--help and --version" {
    run -0 cstat --help
    assert_matches "$output" '-r, --repeat N +run N times'
    run -0 cstat --version
    assert_matches "$output" '^cstat [0-9]+\.[0-9]+\.[0-9]+$'
}

@test "called as perf, it takes perf stat and refuses the rest by name" {
    ln -s "$CSTAT" perf
    run -0 ./perf stat -x, -e faults true
    assert_between 10 "$(count_of faults)" 500
    run -0 ./perf --version
    assert_equal "$output" "perf version 6.12.0"
    run -125 env PATH="$PWD" ./perf top
    assert_contains "$output" "'perf top' is not supported"
}

@test "perf's configuration is read as people save it" {
    printf '\xef\xbb\xbf# mine\r\n[ Stat ]\r\n\tBig-Num = "False" ; why not\r\n' >config
    PERF_CONFIG=config run -0 in_german cstat -e faults work faults 2000
    assert_matches "$output" ' 20[0-9]{2} +faults'
    printf '[stat]\nbig-num = maybe\n' >config
    PERF_CONFIG=config assert_refused "config:2: stat.big-num must be true or false" true
}

@test "a configuration may end its lines with CR, and one that is too large names the limit" {
    printf '[stat]\rbig-num = maybe\r' >config
    PERF_CONFIG=config assert_refused "config:2: stat.big-num must be true or false" true
    truncate -s 2M config
    PERF_CONFIG=config assert_refused "is larger than 1 MiB" true
}

@test "abbreviations that a release took keep their meaning beside newer options" {
    run -0 cstat trace --syscall-collector ptrace --no-c --no --sum true
    assert_matches "$output" 'calls +errors'
    assert_refused "timed out after 20 ms" compare --t 20 'sleep 5' 'sleep 5'
    run -0 "$ROOT/tests/sim/on-machine" sapphirerapids cstat --top true
    assert_contains "$output" tma_retiring
}
