#!/usr/bin/env bats
# Rows by CPU, topology and thread. Most tests run on a simulated machine with rows.py's topology.
load ../helpers
load ../sim/sim

setup_file() {
    cd "$BATS_FILE_TMPDIR" && copy_machine sapphirerapids
    python3 "$BATS_TEST_DIRNAME/rows.py" lay-out machine
}

on_big_machine() { on_machine "$BATS_FILE_TMPDIR/machine" "$@"; }
check_every_writer() { on_big_machine python3 "$BATS_TEST_DIRNAME/rows.py" "$@"; }

# add_pmu NAME FILE CPUS: one that counts as the software PMU does, on those CPUs.
add_pmu() {
    local -r pmu=sys/bus/event_source/devices/$1
    mkdir -p "$pmu"/{format,events} sys/devices/system
    ln -sfn /sys/devices/system/cpu sys/devices/system/cpu
    echo 1 >"$pmu/type"
    echo config:0-7 >"$pmu/format/event"
    echo event=2 >"$pmu/events/pages"
    echo "$3" >"$pmu/$2"
    export SYSFS_PATH=$PWD/sys
}

needs_two_cpus() {
    needs_cpu_events
    { taskset -c 0 true && taskset -c 1 true; } || skip "needs CPUs 0 and 1"
}

@test "global and CPU rows with every writer, -I and -r" {
    check_every_writer -a
    check_every_writer -A
}

@test "socket, die and node rows with every writer, -I and -r" {
    check_every_writer --per-socket
    check_every_writer --per-die
    check_every_writer --per-node
}

@test "cluster, core and cache rows with every writer, -I and -r" {
    check_every_writer --per-cluster
    check_every_writer --per-core
    check_every_writer --per-cache
    check_every_writer --per-cache=L2
}

@test "thread rows with every writer, -I and -r" {
    start work threads 3 >ready
    eventually test -s ready
    check_every_writer --per-thread "$PID"
}

@test "the rows of every mode add up to the global row" {
    run -0 on_big_machine cstat -x, -C 1-6,20 -e instructions true
    total=$(count_of instructions)
    for mode in -A --per-{socket,die,cluster,cache,core,node}; do
        run -0 on_big_machine cstat -x, -C 1-6,20 "$mode" -e instructions true
        check "$output" "assert sum(int(r[-7]) for r in rows()) == $total"
    done
}

@test "of several modes the finest wins, whatever their order" {
    run -0 on_big_machine cstat -x, -C 3 --per-core --per-socket -e cycles true
    assert_matches "$output" '^S1-D1-C0,1,'
    run -0 on_big_machine cstat -x, -C 3 --no-merge --per-core -e cycles true
    assert_matches "$output" '^CPU3,'
}

@test "percore sums a core's CPUs under -A, once or on each of them" {
    events=(-C '0,1,16' -A -e 'cpu/event=0x3c,name=each/,cpu/event=0x3c,percore=1,name=sum/')
    run -0 on_big_machine env SIM_ANY_EVENT=1 cstat -x, "${events[@]}" true
    check "$output" '
value = {(r[0], r[3]): int(r[1]) for r in rows()}
assert list(value)[3:] == [("S0-D0-C0", "sum"), ("S1-D0-C0", "sum")]
assert value["S0-D0-C0", "sum"] == value["CPU0", "each"] + value["CPU16", "each"]'
    run -0 on_big_machine env SIM_ANY_EVENT=1 cstat -j --percore-show-thread "${events[@]}" true
    check "$output" '
value = {(o["cpu"], o["event"]): float(o["counter-value"]) for o in objects()}
assert value["0", "sum"] == value["16", "sum"] == 2 * value["0", "each"]
assert value["1", "sum"] == value["1", "each"]'
    run -0 on_big_machine env SIM_ANY_EVENT=1 cstat -j "${events[@]}" true
    check "$output" 'assert objects()[3]["core"] == "S0-D0-C0"'
}

@test "a cache level that the machine lacks is refused" {
    for level in L1 L4; do
        run -125 on_big_machine cstat -a --per-cache=$level true
        assert_contains "$output" "cannot sum by $level cache"
    done
    assert_refused "a level from L1 to L4" -a --per-cache=3 true
}

@test "rows by topology need CPUs" {
    assert_refused "need -a or -C" --per-core true
    assert_refused "need -a or -C" -A -p $$ true
    assert_refused "--per-thread and -C exclude each other" --per-thread -C 0 true
}

@test "on the real kernel, -r gives each CPU the mean and error of its own readings" {
    needs_cpu_events
    # shellcheck disable=SC2016 # the inner shell expands it
    run -0 cstat -v -x, -a -A -r 3 -e cs,cpu-clock sh -c 'test -e ran || sleep 0.05; touch ran'
    check "$output" '
import statistics
shown = [r for r in rows() if r[0].startswith("CPU")]
assert shown
for cpu, value, unit, event, spread, *_ in shown:
    runs = [int(n) for n in re.findall(rf"^{event}: {cpu[3:]}: (\d+)", text, re.M)]
    mean = statistics.mean(runs)
    assert len(runs) == 3 and abs(float(value) - mean / (1e6 if unit else 1)) <= (0.01 if unit else 1)
    assert abs(float(spread[:-1]) - 100 * statistics.stdev(runs) / 3 ** 0.5 / (mean or 1)) < 0.01'
}

@test "an uncore PMU opens only on its cpumask, implies -a, and its instances are summed" {
    needs_two_cpus
    add_pmu uncore_box_0 cpumask 1
    add_pmu uncore_box_1 cpumask 1
    run -0 cstat -v -x, -e box/pages/ taskset -c 1 work faults 500
    check "$output" '
readings = re.findall(r"^box/pages/: (\d+): (\d+)", text, re.M)
assert [(cpu, int(n) >= 500) for cpu, n in readings] == [("1", True)] * 2
assert [r[0] for r in rows()[2:]] == [str(sum(int(n) for _, n in readings))]'
}

@test "instances with different cpumasks each open on their own" {
    needs_two_cpus
    add_pmu uncore_box_0 cpumask 0
    add_pmu uncore_box_1 cpumask 1
    run -0 cstat -x, -C 1 --per-socket -e box/pages/ true
    assert_matches "$output" '^S[0-9]+,1,[0-9]+,'
    run -0 cstat -v -x, -e box/pages/ true
    check "$output" 'assert re.findall(r"^box/pages/: (\d+):", text, re.M) == ["0", "1"]'
}

@test "an uncore event outside the chosen CPUs, or on a task, says why it has no value" {
    needs_two_cpus
    add_pmu uncore_box_0 cpumask 0
    run -0 cstat -C 1 -e box/pages/ true
    assert_matches "$output" '<not counted>.*none of the chosen CPUs'
    run -0 cstat -e box/pages/,faults true
    assert_matches "$output" '<not supported>.*add -a'
}

@test "a core PMU with a cpus file opens only there" {
    run -0 on_machine alderlake cstat -x, -a -A -e cpu_core/cpu-cycles/,cpu_atom/cpu-cycles/ true
    for pmu in cpu_core cpu_atom; do
        cpus=$(<"$CSTAT_BUILD/tests/sim/alderlake/sys/bus/event_source/devices/$pmu/cpus")
        assert_equal "$(awk -F, -v pmu=$pmu '$4 ~ pmu { print $1 }' <<<"$output")" \
            "$(seq -f CPU%g "${cpus%-*}" "${cpus#*-}")"
    done
}

@test "--hide-zero-events drops zeros, but not what is unsupported" {
    needs_perf_events
    run -0 cstat -x, --hide-zero-events -e faults:u,emulation-faults:u,software/config=999/u true
    check "$output" 'assert [r[2] for r in rows()] == ["faults:u", "software/config=999/u"]'
}
