#!/usr/bin/env bats
# The formats beyond perf's, and --export.
load ../helpers
load ../writers/writers

ODD=$'=1+1,"a";<b>|`@me\\\t\xff'

@test "random names and values come back from every writer" {
    python3 -B "$ROOT/tests/writers/properties.py" "${SEED:-0}" "${SEEDS:-25}"
}

@test "one run gives the same counts in every format" {
    run -3 cstat -x, -o csv -e faults,software/config=99/ "${EXPORT_ALL[@]}" sh -c 'work faults 1500; exit 3'
    read_back '
count = int(csv_rows(load("csv"))[2][0])
assert count > 1500
row, = sheet(load("sheet"))
assert (row["faults"], row["software/config=99/"], row["exit status"]) == (str(count), "", "3")
assert "software/config=99/: not supported" in row["notes"]
first, counted, absent, total, *notes, end = ndjson(load("ndjson"))
note, = [note for note in notes if note["text"] == absent["reason"]]
assert first["machine"]["kernel"] == os.uname().release and first["command"].startswith("sh -c")
assert (counted["value"], counted["raw_count"], end["exit"]["status"]) == (count, count, 3)
assert (absent["value"], absent["status"]) == (None, "not_supported")
found = samples(load("openmetrics"))
assert sample(found, "cstat_events_total") == count and sample(found, "cstat_exit_status") == 3
assert sample(found, "cstat_event_status", status="not_supported") == 1
for page in markdown(load("markdown")), report(load("html")):
    counted, absent = page.table("counter")
    assert (counted["value"], absent["value"]) == (f"{count:,}", "")
    assert absent["metrics and remarks"] == "not supported" and note["text"] in page.text
    assert re.search("exit status ?3", page.text)'
}

@test "repeats: a row for each run, and their mean where it cannot pass for one" {
    cstat --quiet -r 4 --table -e task-clock,faults,faults "${EXPORT_ALL[@]}" --export csv:csv true
    read_back '
rows = sheet(load("sheet"))
assert [row["run"] for row in rows] == list("1234") and all(r["faults"] == r["faults #2"] for r in rows)
*runs, mean = [c for c in ndjson(load("ndjson"), "counter") if c["name"] == "task-clock"]
assert [run["value"] for run in runs] == [float(row["task-clock (msec)"]) for row in rows]
assert abs(mean["value"] - sum(run["value"] for run in runs) / 4) < 1e-9 and mean["round"] == "total"
seconds = sample(samples(load("openmetrics")), "cstat_event_seconds_total")
assert abs(seconds - mean["value"] / 1000) < 1e-12
assert len(markdown(load("markdown")).table("run")) == 4
page = report(load("html"))
assert len(page.table("run")) == 4 and paths(page, "dots")[0].count("M") == 4
assert [row[2] for row in csv_rows(load("csv"))[2:]] == ["task-clock", "faults", "faults"]'
}

@test "intervals by CPU" {
    needs_cpu_events
    cstat --quiet -aA -I 20 --interval-count 3 -e cpu-clock "${EXPORT_ALL[@]}"
    read_back '
rows, cpus = sheet(load("sheet")), os.sysconf("SC_NPROCESSORS_ONLN")
assert len({(row["time (s)"], row["cpu"]) for row in rows}) == len(rows) == 3 * cpus
counters = ndjson(load("ndjson"), "counter")
assert [c["place"]["cpu"] for c in counters] == [int(row["cpu"]) for row in rows]
last = samples(load("openmetrics"))
total = sum(c["count"] for c in counters if c["place"]["cpu"] == 0)
assert abs(sample(last, "cstat_event_seconds_total", cpu="0") - total / 1e9) < 1e-12
assert len(markdown(load("markdown")).table("time (s)")) == len(rows)
assert len(report(load("html")).table("times")) == len(rows)'
}

@test "every aggregation mode names its places" {
    needs_cpu_events
    for mode in socket die cluster core node; do
        mkdir "$mode"
        (cd "$mode" && cstat --quiet -a "--per-$mode" -e cpu-clock "${EXPORT_ALL[@]}" true)
    done
    read_back '
for mode in "socket die cluster core node".split():
    os.chdir(mode)
    counters = ndjson(load("ndjson"), "counter")
    labels = [counter["place"]["label"] for counter in counters]
    rows = sheet(load("sheet"))
    assert [(r[mode], int(r["cpus"])) for r in rows] == [(c["place"]["label"], c["members"]) for c in counters]
    for page in markdown(load("markdown")), report(load("html")):
        assert [row[mode] for row in page.table("counter")] == labels
    assert sum(s[0] == "cstat_event_seconds_total" for s in samples(load("openmetrics"))) == len(labels)
    os.chdir("..")'
}

@test "a thread named like a formula stays text" {
    needs_perf_events
    cp "$(command -v sleep)" ./=1+1
    start ./=1+1 60
    eventually grep -qF =1+1 "/proc/$PID/comm"
    cstat --format sheet -o sheet --per-thread -p "$PID" -e task-clock true
    read_back "assert sheet(load('sheet'))[0]['thread'] == \"'=1+1\""
}

@test "odd names of commands and events break no format" {
    cstat --quiet -e "faults/name='$ODD'/" "${EXPORT_ALL[@]}" true "$ODD"
    read_back '
name = "=1+1,\"a\";<b>|`@me\\\\x09\\xff"
assert int(sheet(load("sheet"))[0]["\x27" + name]) == sample(samples(load("openmetrics")), "cstat_events_total", event=name)
for page in markdown(load("markdown")), report(load("html")):
    assert page.table("counter")[0]["counter"] == name and f"true {name}" in page.text'
}

@test "sheet: --decimal-comma, --summary, --null and --append" {
    needs_perf_events
    cstat --format sheet --decimal-comma -o commas -e task-clock true
    cstat --format sheet --decimal-comma -x, -o quoted -e task-clock true
    cstat --format sheet -I 10 --summary -o summary -e faults:u sleep 0.02
    cstat --format sheet --null -r 2 -o null true
    for events in faults faults task-clock task-clock; do
        cstat --format sheet -o log --append -e "$events" true
    done
    read_back '
for row in sheet(load("commas"), ";") + sheet(load("quoted")):
    assert re.fullmatch(r"\d+,\d+", row["task-clock (msec)"])
*intervals, summary = sheet(load("summary"))
assert summary["kind"] == "summary" and int(summary["faults:u"]) == sum(int(r["faults:u"]) for r in intervals)
assert [float(row["elapsed (s)"]) > 0 for row in sheet(load("null"))] == [True, True]
assert [len(sheet(table)) for table in load("log").split("\n\n")] == [2, 2]'
    assert_refused "--decimal-comma needs --format sheet" -x ';' --decimal-comma true
}

@test "sheet: intervals are written as they end" {
    start cstat --format sheet -o sheet -I 10 -e faults sleep 60
    eventually awk 'END { exit NR < 3 }' sheet
    kill -TERM "$PID"
    finish
}

@test "syscalls that appear late get their columns, rows and bars" {
    cstat --quiet --errno-summary -I 20 -e faults "${EXPORT_ALL[@]}" sh -c 'sleep 0.1; mkdir a; rmdir a b; :' 2>/dev/null
    read_back '
rows = sheet(load("sheet"))
name = "rmdir" if "syscall.rmdir" in rows[0] else "unlinkat"
assert sum(int(row[f"syscall.{name}"]) for row in rows) == 2
assert sum(c["value"] for c in ndjson(load("ndjson"), "counter") if c["name"] == f"syscall.{name}") == 2
assert sample(samples(load("openmetrics")), "cstat_events_total", event=f"syscall.{name}") == 2
assert f"{name}.ENOENT" in markdown(load("markdown")).text
page = report(load("html"))
assert sum(int(r["calls"]) for r in page.table("syscall") if r["syscall"] == name) == 2
assert "syscalls" in page.having("id")'
}

@test "sheet: a syscall that did not occur is 0, unless it may have gone unseen" {
    local once='test -e made || mkdir made'
    cstat --format sheet -o runs -r 3 -e 'syscall.mkdir*' sh -c "$once"
    cstat --format sheet -o late --export csv:ticks -I 10 -e 'faults,syscall.mkdir*' \
        sh -c 'until grep -qs faults ticks; do sleep 0.01; done; mkdir late.d'
    cstat --format sheet -o top --syscalls-top 1 -e faults true
    mkfifo control ack
    cstat record -o data --quiet --export sheet:off --export html:html -D -1 --control fifo:control,ack -I 10 -e 'syscall.mkdir*' \
        sh -c 'mkdir unseen; sleep 0.2; echo enable >control; read -r _ <ack; mkdir seen' 2>/dev/null
    cstat report -i data --format sheet -o replayed
    read_back '
def mkdirs(file):
    return [value for row in sheet(load(file)) for title, value in row.items() if re.fullmatch("syscall.mkdir(at)?", title)]
assert mkdirs("runs") == ["1", "0", "0"]
assert set(mkdirs("late")) == {"0", "1"}
assert mkdirs("off")[0] == "" and mkdirs("off").count("1") == 1 and mkdirs("replayed") == mkdirs("off")
assert len(re.findall("[ML]", paths(report(load("html")), "line")[0])) == sum(map(bool, mkdirs("off")))
row, = sheet(load("top"))
assert [bool(value) for title, value in row.items() if re.fullmatch(r"syscall\.\w+", title)].count(True) == 1'
}

@test "sheet: hidden zeros leave out whole rows, and no single cell" {
    cstat --format sheet -o sheet --hide-zero-events -e faults,dummy true
    read_back 'assert [value for title, value in sheet(load("sheet"))[0].items() if re.fullmatch("dummy(:u)?", title)] == ["0"]'
}

@test "among intervals, notes do not wait for the end" {
    start cstat --quiet --export sheet:sheet --export openmetrics:live.prom -I 10 -e faults,software/config=99/ sleep 60
    eventually grep -q "Note: the kernel refuses" sheet
    eventually grep -q '^cstat_notes{kind="info".*the kernel refuses' live.prom
    kill -TERM "$PID"
    finish
    # A missed deadline has a note of its own.
    assert_equal "$(grep -c "Note: the kernel refuses" sheet)" 1
}

@test "sums over intervals are whole under --syscalls-top" {
    cstat --quiet --syscalls-top 1 -I 10 -e faults "${EXPORT_ALL[@]}" sh -c 'mkdir a; sleep 0.05; mkdir b'
    read_back '
assert sample(samples(load("openmetrics")), "cstat_events_total", event="syscall.exit_group") in (3, 4)
assert sum(int(r["calls"]) for r in report(load("html")).table("syscall") if r["syscall"].startswith("mkdir")) == 2'
}

@test "intervals of several runs say which run, and usage covers them all" {
    cstat --quiet -r 2 -I 10 -e faults "${EXPORT_ALL[@]}" sleep 0.01
    read_back '
assert [row["run"] for row in markdown(load("markdown")).table("run")] == [row["run"] for row in sheet(load("sheet"))]
rounds = [r for r in ndjson(load("ndjson"), "round") if r["round"] == "run"]
found = samples(load("openmetrics"))
for name in "user", "system":
    assert abs(sample(found, f"cstat_{name}_seconds") - sum(r[f"{name}_ns"] for r in rounds) / 1e9) < 1e-9'
}

@test "openmetrics: every note shows, and a distorted sum says so after its interval" {
    cstat --quiet --syscall-collector ptrace -I 10 -e 'syscall.mkdir*.time,software/config=99/' \
        "${EXPORT_ALL[@]}" sh -c 'mkdir a; sleep 0.05'
    read_back '
found, notes = samples(load("openmetrics")), [note["text"] for note in ndjson(load("ndjson"), "note")]
assert sample(found, "cstat_event_seconds_total", distorted="true") > 0
assert len(notes) > 1 and all(sample(found, "cstat_notes", text=text) == 1 for text in notes)'
}

@test "openmetrics: a pipe gets one text, and a file is never appended to" {
    run -0 cstat --format openmetrics -I 10 -e faults sleep 0.05
    assert_equal "$(grep -c '^# EOF' <<<"$output")" 1
    assert_refused "cannot append to 'file'" --append -o log --export openmetrics:file touch ran
    [[ ! -e log && ! -e file && ! -e ran ]]
}

@test "html: a syscall's bar is as long as its calls are many" {
    cstat --format html -o html -s -e faults dd if=/dev/zero of=/dev/null ibs=2 obs=1 count=500 status=none
    read_back '
calls = load("html").split("<b>calls</b>")[1]
(first, longest), (second, half) = re.findall(r"name>(\w+)</span><div class=bar><i class=c0 style=\"width:([\d.]+)", calls)[:2]
assert (first, longest, second) == ("write", "100.0", "read") and 50 <= float(half) < 52'
}

@test "a comparison reaches every format" {
    run -1 cstat compare -r 6 -e faults --fail-if 'faults>3%' "${EXPORT_ALL[@]}" --export csv:csv \
        --export json:json 'work faults 100' 'work faults 900'
    read_back '
rows = ndjson(load("ndjson"), "row")
gate, = [row["values"] for row in rows if row["table"] == "compare_gates"]
assert gate["verdict"] == "fail" and gate["change"] > 100
assert [float(r["change (%)"]) for r in sheet(load("sheet")) if r["verdict"] == "fail"] == [float("%.6g" % gate["change"])]
assert json_lines(load("json"))[-1] == {"table": "compare_gates", **gate}
assert dict(zip(*csv_rows(load("csv"))[-2:]))["verdict"] == "fail" and "compare_runs" not in load("csv")
ratio = sample(samples(load("openmetrics")), "cstat_table_ratio", verdict="fail", column="change")
assert abs(ratio * 100 - gate["change"]) < 1e-9
for page in markdown(load("markdown")), report(load("html")):
    shown, = page.table("gate")
    assert shown["verdict"] == "fail" and shown["change (95% interval)"].startswith("%+.1f%%" % gate["change"])
assert {path.count("M") for path in paths(page, "dots")} == {6}'
}

@test "html: charts show the values, and long reports stay small" {
    python3 -B "$ROOT/tests/writers/charts.py"
}

@test "openmetrics: the file is replaced whole, keeps its mode and links, and its sums grow" {
    needs_perf_events
    echo old >real.prom
    chmod 640 real.prom
    ln -s real.prom link.prom
    exec 7<real.prom
    start cstat --format openmetrics -o link.prom -I 10 -e task-clock sh -c 'while :; do sleep 0.01; done'
    eventually grep -q EOF real.prom
    read_back '
sums = []
while len(set(sums)) < 4:
    sums.append(sample(samples(load("real.prom"), False), "cstat_event_seconds_total"))
assert sums == sorted(sums) and "# TYPE cstat_event_seconds_total counter" in load("real.prom")'
    kill -TERM "$PID"
    finish
    assert_equal "$(cat <&7) $(stat -c %a real.prom) $(readlink link.prom)" "old 640 real.prom"
    assert_equal "$(find . -name '.cstat*')" ""
}

@test "openmetrics: a directory that takes no new file is an error with -I only" {
    mkdir closed
    install -m 666 /dev/null closed/file
    chmod 555 closed
    run -125 as_nobody cstat --format openmetrics -o closed/file -I 10 touch ran
    assert_contains "$output" "cannot replace 'closed/file' at each interval: Permission denied"
    [[ ! -e ran ]]
    as_nobody cstat --format openmetrics -o closed/file true
    chmod 755 closed
    assert_equal "$(tail -1 closed/file)" "# EOF"
}

@test "an export is checked before the command starts, and no file is harmed" {
    echo kept >old
    local first=(--export sheet:old --export html:new)
    assert_refused "cannot write to 'no/file'" "${first[@]}" --export ndjson:no/file touch ran
    assert_refused "did you mean 'markdown'?" "${first[@]}" --export markdwn:file touch ran
    assert_refused "takes NAME:FILE, not 'sheet'" "${first[@]}" --export sheet touch ran
    assert_refused "takes NAME:FILE, not 'sheet:'" "${first[@]}" --export sheet: touch ran
    assert_refused "two outputs would write to './old'" "${first[@]}" --export csv:./old touch ran
    assert_refused "two outputs would write to 'new'" -o new "${first[@]}" touch ran
    assert_equal "$(echo *) $(cat old)" "old kept"
    run -0 --separate-stderr cstat --export csv:- --export json:a:b -e faults true
    assert_between 10 "$(count_of faults)" 500
    assert_contains "$(cat a:b)" '"faults"'
}

@test "each failed output is reported, the others finish, and the exit is 125" {
    ln -s /dev/full one
    ln -s /dev/full two
    run -125 cstat -x, -e faults --export sheet:one --export ndjson:good --export html:two true
    assert_contains "$output" "cstat: cannot write to 'one': No space left on device"
    assert_contains "$output" "cstat: cannot write to 'two': No space left on device"
    assert_equal "${#lines[@]}" 3
    read_back 'assert ndjson(load("good"), "counter")[0]["value"] > 0'
    mkdir gone
    run -125 cstat --quiet --export openmetrics:gone/file rm -r gone
    assert_equal "$output" "cstat: cannot write to 'gone/file': No such file or directory"
}

@test "--format help lists formats that work" {
    run -0 cstat --format help
    local formats format
    formats=$(sed -n '2,/^$/s/^  \([^ ]*\) .*/\1/p' <<<"$output")
    assert_contains "${formats//$'\n'/ }" "sheet ndjson markdown openmetrics html"
    for format in $formats; do
        run -0 cstat --format "$format" -e task-clock true
        if [[ $format == hyperfine* ]]; then
            assert_matches "$output" 'median.*0\.[0-9]+' # these hold only times
        else
            assert_contains "$output" "CPUs"
        fi
    done
}

@test "a failed run shows, even among intervals" {
    run -3 cstat --quiet -r 2 -I 100 -e faults "${EXPORT_ALL[@]}" sh -c 'test -e ran || { touch ran; exit 3; }'
    read_back '
assert [row["exit status"] for row in sheet(load("sheet")) if row["exit status"]] == ["3", "0"]
assert ndjson(load("ndjson"))[-1]["exit"]["status"] == 3
assert sample(samples(load("openmetrics")), "cstat_exit_status") == 3
for page in markdown(load("markdown")), report(load("html")):
    assert re.search("exit status ?3", page.text)'
}

@test "a recording gives what the live run gave, in every format" {
    local options
    for options in "-r 3" "-s -I 20"; do
        rm -rf live && mkdir live
        # shellcheck disable=SC2086 # the options are words
        (cd live && cstat record --quiet -o ../data $options -e task-clock,faults "${EXPORT_ALL[@]}" sh -c 'sleep 0.05; sync .')
        cstat report --quiet -i data "${EXPORT_ALL[@]}"
        read_back '
def values(directory):
    counters = ndjson(load(f"{directory}/ndjson"), "counter")
    return [sheet(load(f"{directory}/sheet")), [(c["name"], c["value"]) for c in counters],
            markdown(load(f"{directory}/markdown")).tables, report(load(f"{directory}/html")).tables,
            [s for s in samples(load(f"{directory}/openmetrics")) if "event" in s[1]]]
for replayed, live in zip(values("."), values("live")):
    assert replayed == live != [], (replayed, live)'
    done
}

@test "openmetrics: a thread keeps its sum while idle, and is dropped after ten minutes" {
    read_back '
from script import INTERVAL, THREAD, Cell, Place, Script
script, length, sums = Script(), 400 * 10 ** 9, []
script.open("threads", THREAD, interval_ms=400000)
script.series("faults", "", "rate", "")
stays, goes = ((Place(name, name, tid), [Cell(0, 5)]) for tid, name in enumerate([b"stays", b"goes"]))
for number, rows in enumerate([[goes, stays], [stays], [stays]], 1):
    script.round(INTERVAL, 1, number * length, length, rows)
    script.play("openmetrics")
    sums.append({s[1]["thread"]: s[2] for s in samples(load("openmetrics")) if "event" in s[1]})
assert sums == [{"goes": 5, "stays": 5}, {"goes": 5, "stays": 10}, {"stays": 15}], sums'
}
