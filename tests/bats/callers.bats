#!/usr/bin/env bats
# The command lines of programs that call perf stat, through a symlink named perf. Each test asserts
# what that program's parser assumes. Lines that need a PMU run on a simulated machine, and those
# with cgroups in the guest.
# shellcheck disable=SC2154,SC2030,SC2031 # bats shares $output and $stderr
load ../helpers
load ../sim/sim

setup() {
    common_setup
    needs_perf_events
    mkdir bin
    ln -s "$CSTAT" bin/perf
    PATH=$PWD/bin:$PATH
}

# Without it, as with perf, some names end in :u and some rows are not supported.
on_server() { on_machine sapphirerapids "$@"; }
with_any_event() { SIM_ANY_EVENT=1 on_server "$@"; }

@test "all callers: the version is perf's, and new enough for toplev" {
    for option in --version -v; do
        run -0 --separate-stderr perf $option
        check "$output" '
version = re.fullmatch(r"perf version (\d+)\.(\d+)\.\d+\n", text)
assert (int(version[1]), int(version[2])) >= (5, 10)'
    done
}

@test "JMH perf: the probes pass, and cycles and instructions start lines that hold a #" {
    run -0 --separate-stderr perf stat --log-fd 2 echo 1
    assert_equal "$output" 1
    assert_contains "$stderr" "Performance counter stats"
    run -0 perf stat --log-fd 2 --delay 1 echo 1
    on_server env LOCPATH="$WORKLOADS/locales" LC_ALL=de_DE.UTF-8 \
        perf stat --log-fd 2 --delay 1 --detailed --detailed --detailed \
        timeout 20 sh -c 'until grep -q enabled log; do sleep 0.01; done' 2>log
    check "$(<log)" '
lines = [line for line in text.partition("Performance counter stats")[2].split("\n") if "#" in line]
found = {line.split("#")[0].split()[-1]: line.split()[0] for line in lines}
assert (found["cycles"], found["instructions"]) == ("6.000.000.000", "9.801.792.000")'
}

@test "JMH perfnorm: each probe passes with one row, which is a count or not supported" {
    run -0 perf stat --log-fd 2 --field-separator , echo 1
    run -0 perf stat --log-fd 2 --field-separator , --interval-print 100 echo 1
    for event in cycles instructions branches branch-misses stalled-cycles-{front,back}end \
        L1-dcache-{load,store}{s,-misses} L1-icache-load{s,-misses} LLC-{load,store}{s,-misses} \
        dTLB-{load,store}{s,-misses} iTLB-load{s,-misses}; do
        run -0 --separate-stderr perf stat --log-fd 2 --field-separator , --event "$event" echo 1
        assert_matches "${stderr_lines[0]}" "^([0-9]+|<not supported>|<not counted>),,$event(:u)?,"
    done
}

@test "JMH perfnorm: time, count and event are fields 1, 2 and 4" {
    needs_kernel_events
    run -0 perf stat --log-fd 2 --field-separator , --event faults,cs -I 100 work faults 1000
    check "$output" '
fields = [line.split(",") for line in text.splitlines()]
assert all(float(f[0]) > 0 for f in fields) and {f[3] for f in fields} == {"faults", "cs"}
assert 1000 <= sum(int(f[1]) for f in fields if f[3] == "faults") < 1100'
    run -0 perf stat --log-fd 2 --field-separator , --detailed --detailed --detailed -I 100 true
    check "$output" 'assert "dTLB-loads" in [line.split(",")[3] for line in text.splitlines()]'
}

# assert_rustc_perf_reads WRAPPER EVENT...: these events may take turns.
assert_rustc_perf_reads() {
    local events=instructions:u,cycles:u,task-clock,cpu-clock,faults,context-switches,branch-misses,cache-misses
    LC_NUMERIC=C run -0 --separate-stderr "$1" perf stat -x';' -e $events --log-fd 1 env work faults 1000
    check "$output" "
fields = [line.split(';') for line in text.splitlines() if line.split(';')[2]]
assert [f[2] for f in fields] == '$events'.split(',')
counted = {f[2]: float(f[0]) for f in fields if not f[0].startswith('<not ')}
assert all(f[4].startswith('100.') for f in fields if f[2] in counted and f[2] not in '${*:2}'.split())
assert counted['faults'] > 1000 and counted['task-clock'] > 0"
    assert_equal "$stderr" ""
}

@test "rustc-perf: names stay as typed, and what is counted ran 100% of the time" {
    needs_kernel_events
    run perf # it only checks that there is one
    ((status != 127))
    assert_rustc_perf_reads on_server
    # A real PMU may have fewer than four counters.
    assert_rustc_perf_reads env instructions:u cycles:u branch-misses cache-misses
}

TOPLEV_EVENTS='{cpu/event=0x3c,umask=0x0/,cpu/event=0xc0,umask=0x0/}:e,dummy,{msr/tsc/,emulation-faults},duration_time'

# assert_toplev_reads TEXT ROWS_PER_EVENT: once it has dropped empty fields and units, each line
# starts with its prefixes, a count and an event, in the order asked.
assert_toplev_reads() {
    check "$1" "
asked = ['cpu/event=0x3c,umask=0x0/', 'cpu/event=0xc0,umask=0x0/', 'dummy', 'msr/tsc/', 'emulation-faults']
lines = [[f for f in line.split(';') if f not in ('', 'ns', 'Joules')] for line in text.splitlines()]
lines = [line[1:] if re.fullmatch(r' *\d+\.\d{9}', line[0]) else line for line in lines]
lines = [line[1:] if line[0].startswith('CPU') else line for line in lines]
assert [line[1] for line in lines[:5 * $2 + 1]] == [e for e in asked for _ in range($2)] + ['duration_time']
assert all(line[0].isdigit() for line in lines)"
}

@test "toplev: rows come in the order asked, on the descriptor asked" {
    run -0 bash -c 'perf stat --log-fd 3 3>/dev/null true'
    assert_equal "$output" ""
    with_any_event perf stat -x';' --log-fd 7 -e "$TOPLEV_EVENTS" true 7>rows
    assert_toplev_reads "$(<rows)" 1
    with_any_event perf stat -x';' --log-fd 7 -I 1000 -e "$TOPLEV_EVENTS" -A -a -C 0-2 true 7>rows
    assert_toplev_reads "$(<rows)" 3
    assert_matches "$(<rows)" '^[0-9.]{9,};CPU0;'
    with_any_event perf stat -x';' --log-fd 7 -e "$TOPLEV_EVENTS" -A -a --percore-show-thread -r2 true 7>rows
    assert_toplev_reads "$(<rows)" 8
    assert_matches "$(<rows)" '^CPU0;[0-9]+;;cpu/event=0x3c,umask=0x0/;0.00%;'
}

@test "toplev: a quiet recording is reported on stderr, with -x after the word" {
    run -0 with_any_event perf stat record --quiet -o recording -e "$TOPLEV_EVENTS" true
    assert_equal "$output" ""
    run -0 --separate-stderr perf stat report -x';' -i recording
    assert_toplev_reads "$stderr" 1
}

# assert_perfspect_reads TEXT ROWS
assert_perfspect_reads() {
    check "$1" "
assert len(objects()) == $2 and all(line.startswith('{\"interval\" : ') for line in text.splitlines())
assert len({o['interval'] for o in objects()}) == 1
types = {'interval': float, 'cpu': str, 'counter-value': str, 'event-runtime': int, 'pcnt-running': float}
assert all(type(o.get(key, '')) is types[key] for o in objects() for key in types)
assert all(float(o['counter-value']) >= 0 for o in objects())"
}

@test "PerfSpect: an object on each line of stderr, with the types that it decodes" {
    groups=(-e '{task-clock,faults:u}' -e '{minor-faults:u, major-faults:u}')
    run -0 --separate-stderr perf stat -I 100000 -j -p $$ "${groups[@]}" sleep 0.01
    assert_perfspect_reads "$stderr" 4
    groups=(-e '{cpu-cycles,instructions}' -e '{ref-cycles}')
    run -0 --separate-stderr on_server perf stat -I 100000 -j -a "${groups[@]}" -- true
    assert_perfspect_reads "$stderr" 3
    run -0 --separate-stderr on_server perf stat -I 100000 -j -C 1-2 -a -A "${groups[@]}" -- true
    assert_perfspect_reads "$stderr" 6
    assert_contains "$stderr" '"cpu" : "2"'
}

@test "PerfSpect: its probes tell what the machine has" {
    run -0 on_machine no-pmu perf stat -a -e instructions true
    assert_matches "$output" '<not supported> +instructions'
    run -0 on_server perf stat -a -e instructions true
    assert_matches "$output" '[0-9]+ +instructions'
    run -0 on_server perf stat -a -e '{topdown.slots, topdown-bad-spec}' true
    assert_matches "$output" '[0-9]+ +topdown.slots.*[0-9]+ +topdown-bad-spec'
    run -0 with_any_event perf stat -a \
        -e "imc/event=0x4,umask=0xff,name='l3_lookup_state.all_coherent_accesses_to_l3'/" true
    assert_matches "$output" '[0-9]+ +l3_lookup_state.all_coherent_accesses_to_l3 '
}

@test "PerfSpect: list --json is an array of events with names" {
    run -0 --separate-stderr on_server perf list --json
    check "$output" 'assert {"cpu-clock", "instructions"} <= {e.get("EventName") for e in json.loads(text)}'
}

@test "lkp-tests: list's lines end in event], and each name can be counted" {
    run -0 --separate-stderr on_server perf list hardware cache
    mapfile -t names < <(awk '/event\]$/ { print $1 }' <<<"$output")
    assert_contains " ${names[*]} " " cpu-cycles "
    run -0 on_server perf stat -x, -e "$(IFS=, && echo "${names[*]}")" true
    assert_lacks "$output" "<not supported>"
}

@test "lkp-tests: every row has 7 fields after the time and names an event asked, until SIGTERM" {
    needs_cpu_events
    start perf stat -a --scale -I 10 -x , -e '{cpu-cycles,instructions},{dTLB-loads,dTLB-load-misses},cpu-clock,cs' \
        --log-fd 1 -D 0 -- sleep 100 >rows
    eventually grep -q ,cs, rows
    kill -TERM "$PID"
    finish
    check "$(<rows)" '
asked = ["cpu-cycles", "instructions", "dTLB-loads", "dTLB-load-misses", "cpu-clock", "cs"]
assert len(rows()) >= 12 and [r[3] for r in rows()] == asked * (len(rows()) // 6)
assert {len(r) for r in rows()} == {8}'
}

@test "lkp-tests: metrics by die, and energy with a space as separator" {
    run -0 on_server perf stat -a --scale -I 1000 -x , -e '{cpu-cycles,instructions}' --log-fd 1 \
        --per-socket --per-die --metric-only -D 0 -- true
    check "$output" '
assert rows()[0] == ["time", "die", "cpus", "insn per cycle", ""]
assert [r[1] for r in rows()[1:]] == ["S0-D0", "S1-D0"] and all(float(r[3]) > 0 for r in rows()[1:])'
    run -0 on_server perf stat -a -x' ' -e power/energy-pkg/ -- true
    assert_matches "$output" '^[0-9]+\.[0-9]{2} Joules power/energy-pkg/ [0-9]+ 100.00'
}

@test "Phoronix: a number stands before the first occurrence of each name" {
    needs_kernel_events
    events=branches,branch-misses,cache-misses,cache-references,cycles,instructions,cs,cpu-clock,page-faults,duration_time,task-clock,L1-dcache-load-misses,L1-dcache-loads,L1-dcache-prefetches,L1-icache-load-misses,context-switches,cpu-migrations,branch-loads,branch-load-misses,dTLB-loads,dTLB-load-misses,iTLB-load-misses,iTLB-loads
    run -0 perf stat -e $events -o log work faults 1000
    check "$(<log)" "
assert text.find('Performance counter stats for') > 0
def before(name):
    return text[:text.index(name)].rsplit('\n', 1)[1].replace(',', '').split()[0]
for name in '$events'.split(',') + ['seconds user', 'seconds sys']:
    assert before(name) == '<not' or float(before(name)) >= 0, name
assert 1000 <= int(before('page-faults')) < 1100 and before('cs') == before('context-switches')"
}

@test "benchkit: list --no-desc has lines shaped a OR b [kind]" {
    run -0 --separate-stderr perf list --no-desc
    check "$output" 'assert re.search(r"^ +page-faults OR faults +\[Software event\]$", text, re.M)'
}

@test "benchkit: seven CSV columns or JSON in the file, after comments and blank lines" {
    LC_NUMERIC=en_US.UTF-8 run -0 perf stat -e task-clock,faults:u -x, --output rows work faults 1000
    check "$(<rows)" 'assert [len(r) for r in rows()] == [7, 7] and int(rows()[1][0]) >= 1000'
    run -0 perf stat -e task-clock,faults:u -I 100000 --json --output rows true
    check "$(<rows)" 'assert [o["event"] for o in objects()] == ["task-clock", "faults:u"]'
    run -0 perf stat -e task-clock --quiet --json --output rows true
    assert_equal "$output" ""
}

@test "benchkit: a thread's rows are in the file once the thread has ended" {
    start tasks thread cue >ready
    eventually test -s ready
    start perf stat -e task-clock -I 5 -x, --per-thread -t "$(<ready)" --output rows
    eventually grep -q task-clock rows
    touch cue
    finish
    assert_equal "$status" 0
    check "$(<rows)" "assert {(len(r), r[1]) for r in rows()} == {(9, 'tasks-$(<ready)')}"
}

@test "Mesos: its probe passes for events that exist, and only for those" {
    run -0 perf stat --log-fd 2 --event cycles --event task-clock true
    run -125 perf stat --log-fd 2 --event cycles --event invalid-event true
}
