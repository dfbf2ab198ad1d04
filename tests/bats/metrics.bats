#!/usr/bin/env bats
# Metrics by formula, by file and by name, and their faults.
# shellcheck disable=SC2154 # bats sets $output

load ../helpers
load ../sim/sim

# On this simulated machine a task has 6445 faults, 606 switches and 6000000000 cycles.
simulated() { SIM_FIXED_TIMES=1 on_machine sapphirerapids cstat "$@" true 2>&1; }

# The value of each metric, in their order, between spaces.
values() { simulated -x, --metric-only "$@" | tail -n 1 | tr , ' ' | sed 's/ $//'; }

events_of() { simulated -x, "$@" | awk -F, '$3 { printf "%s%s", separator, $3; separator = " " }'; }

write_clean_file() {
    cat >clean.json <<'END'
[
  {"MetricName": "share", "MetricExpr": "context\\-switches / faults", "ScaleUnit": "100%",
   "MetricGroup": "Mine;Other", "MetricThreshold": "share > 0.05"},
  {"MetricName": "twice", "MetricExpr": "2 * share", "MetricGroup": "Mine"},
  {"MetricName": "seven", "MetricExpr": "7"}
]
END
}

@test "a formula over software events is right on the real kernel, with or without privilege" {
    local user
    for user in env as_nobody; do
        run -0 "$user" cstat -j --define-metric 'faults_per_switch=page-faults / context-switches' \
            sleep 0.01
        check "$output" '
faults, switches = objects()
assert faults["metric-unit"] == "faults_per_switch"
ratio = float(faults["counter-value"]) / float(switches["counter-value"])
assert abs(float(faults["metric-value"]) - ratio) < 1e-5'
    done
}

@test "a formula may use syscall counters" {
    [[ -z ${SANITIZED-} ]] || export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
    run -0 cstat -x, --metric-only --define-metric 'writes=syscall.write - syscall.write.errors' \
        dd if=/dev/zero of=/dev/null count=25 status=none
    assert_equal "${lines[-1]}" 25.00,
}

@test "metrics keep their order, name each other and use seconds" {
    run -0 values --define-metric 'a=c + 1' --define-metric 'b=cs' --define-metric 'c=page-faults - cs' \
        --define-metric 'd=duration_time + user_time' --define-metric 'e=task-clock / 1e6'
    assert_equal "$output" "5840.00 606.00 5839.00 3.50 1750.00"
}

@test "a formula shares the events of -e, under any spelling" {
    assert_equal "$(events_of -e faults,cs --define-metric 'a=page-faults / context-switches')" \
        "faults cs"
}

@test "modifiers count in a formula and after -M" {
    run -0 values -e cycles:k --define-metric 'a=cycles:u / cycles' --define-metric 'b=cpu@event=0x3c@k'
    assert_equal "$output" "0.88 750000000.00"
    assert_equal "$(events_of -M insn_per_cycle:u)" "instructions:u cycles:u"
}

@test "literals and questions describe the machine" {
    local name args=()
    for name in '#smt_on' '#core_wide' '#num_cpus' '#num_cpus_online' '#NUM_CORES' '#num_dies' \
        '#num_packages' '#has_pmem' 'has_event(cycles-t)' 'has_event(nothing)' \
        'source_count(cas_count_read)' 'strcmp_cpuid_str(GenuineIntel-6-8F)' \
        'nothing if has_event(nothing) else 3'; do
        args+=(--define-metric "m${#args[@]}=$name")
    done
    assert_equal "$(values "${args[@]}" | sed 's/\.00//g')" "1 0 8 8 4 2 2 0 1 0 2 1 3"
    assert_equal "$(values --define-metric 'a=#core_wide' -a)" 1.00
    assert_equal "$(values --define-metric 'a=#core_wide' -a -C 0,4)" 1.00
    assert_equal "$(values --define-metric 'a=#core_wide' -a -C 0,1)" 0.00
}

@test "a metric that cannot be computed is empty in every format" {
    local metrics=(--define-metric 'a=cs / 0' --define-metric 'b=cs * 1e308 * 10'
        --define-metric 'c=stalled-cycles-backend + cs' --define-metric 'd=cs % 0') format
    assert_equal "$(simulated -x, --metric-only "${metrics[@]}" | grep -v '^#' | tail -n 1)" ",,,,"
    assert_contains "$(simulated -x, "${metrics[@]}")" "# cstat: cannot compute a, b, d: a division by 0"
    for format in std csv json metric-only metric-only-json ndjson; do
        run -0 simulated --format "$format" "${metrics[@]}"
        [[ ! ${output,,} =~ (^|[^a-z])(nan|inf)([^a-z]|$) ]] || fail "$output"
    done
}

@test "a share outside 0-100% is marked" {
    echo '[{"MetricName": "over", "MetricExpr": "faults / cs", "ScaleUnit": "100%"},
           {"MetricName": "fine", "MetricExpr": "cs / faults", "ScaleUnit": "100%"}]' >m.json
    run -0 simulated --metrics-file m.json
    assert_matches "$output" '1063\.5 %  over +\(implausible\)'
    assert_equal "$(grep -c implausible <<<"$output")" 1
}

@test "a file's metrics are all shown, or those that -M picks" {
    write_clean_file
    assert_equal "$(values --metrics-file clean.json)" "9.4 0.19 7.00"
    assert_equal "$(values --metrics-file clean.json -M mine)" "9.4 0.19"
    assert_equal "$(values --metrics-file clean.json -M seven,Other -M share)" "7.00 9.4"
}

@test "a file with a BOM, CRLF, other case and bare numbers reads like the clean one" {
    write_clean_file
    { printf '\xef\xbb\xbf' && sed 's/$/\r/; s/MetricExpr/METRICEXPR/; s/"7"/7/; s/2 \* share/2 * SHARE/' \
        clean.json; } >dirty.json
    assert_equal "$(values --metrics-file dirty.json)" "9.4 0.19 7.00"
}

@test "a threshold colours its metric, unless told not to" {
    write_clean_file
    local command=("$ROOT/tests/sim/on-machine" sapphirerapids cstat --metrics-file clean.json)
    export CSTAT_BUILD
    run -0 on_terminal "${command[@]}" true
    assert_matches "$output" $'\e\\[31m *9\\.4'
    run -0 on_terminal "${command[@]}" --metric-no-threshold true
    assert_lacks "$output" $'\e['
}

@test "metrics share events and groups, unless told not to" {
    local metrics=(--define-metric 'a=instructions / cycles'
        --define-metric 'b=branches * instructions / cycles')
    followers() { simulated -vv "$@" | grep 'pid 0 ' | grep -vc 'group_fd -1' || true; }
    assert_equal "$(events_of "${metrics[@]}")" "branches instructions cycles"
    assert_equal "$(events_of "${metrics[@]}" --metric-no-merge)" \
        "instructions cycles branches instructions cycles"
    assert_equal "$(followers "${metrics[@]}")" 2
    assert_equal "$(followers "${metrics[@]}" --metric-no-group)" 0

    echo '[{"MetricName": "a", "MetricExpr": "branches / cycles",
            "MetricConstraint": "NO_GROUP_EVENTS_SMT"},
           {"MetricName": "b", "MetricExpr": "branches / cycles",
            "MetricConstraint": "NO_GROUP_EVENTS_NMI"},
           {"MetricName": "c", "MetricExpr": "branches / cycles", "MetricGroup": "G",
            "MetricgroupNoGroup": "G"}]' >m.json
    assert_equal "$(followers --metrics-file m.json -M a)" 0
    assert_equal "$(followers --metrics-file m.json -M b)" 1
    assert_equal "$(followers --metrics-file m.json -M c)" 1
    assert_equal "$(followers --metrics-file m.json -M G)" 0
}

@test "a metric with more events than the PMU has counters still has its value" {
    run -0 on_machine skylakex cstat -x, --metric-only \
        --define-metric 'a=r10e + 0 * (r19c + r2c2 + r2a6 + r4a6 + rc5)' -e r10e true
    local value=${lines[-1]}
    run -0 on_machine skylakex cstat -x, -e r10e true
    assert_equal "$value" "$(count_of r10e).00,"
}

@test "the built-in groups have their known values" {
    assert_equal "$(values -M Summary)" "0.88 346.3 23.4 3682.9 1.63 2.6"
    assert_equal "$(values -M Branch)" "2.6 5.85 4.40"
    # 325 J, and 11467.39 and 3635.72 MiB, in two seconds; they mean the whole machine.
    assert_equal "$(values -M Power,Memory)" "162.5 6012.2 1906.2"
    SIM_ANY_EVENT=1 run -0 values -M Cache,TLB
    assert_matches "$output" '^([0-9.]+ ){7}[0-9.]+$'
    run -125 on_machine amdzen4 cstat -M Memory true
    assert_contains "$output" "this machine lacks the events of 'Memory'"
}

@test "Memory sums AMD's memory controllers" {
    copy_machine amdzen4
    for number in 0 1; do
        pmu=machine/sys/bus/event_source/devices/amd_umc_$number
        mkdir -p $pmu/format
        echo 4 >$pmu/type # the simulated kernel has no such PMU, so another answers
        echo 0 >$pmu/cpumask
        echo config:0-7 >$pmu/format/event
        echo config:8-9 >$pmu/format/rdwrmask
    done
    # The made-up counts of 0x10a and 0x20a: 1266000 and 1522000 on each, in two seconds.
    SIM_ANY_EVENT=1 SIM_FIXED_TIMES=1 run -0 on_machine ./machine cstat -M Memory --metric-only \
        -x, true
    assert_equal "${lines[-1]}" 81.0,97.4,
}

@test "each interval and each row has its metric" {
    run -0 on_machine sapphirerapids cstat -x, --metric-only -a --per-socket -I 10 --interval-count 2 \
        --define-metric 'a=msr@tsc@ / 1e9'
    check "$output" 'assert [row[1:4] for row in rows()[1:]] == [
    [socket, "4", "19.20"] for socket in ("S0", "S1", "S0", "S1")]'
}

@test "an error in a formula gives its column and cause" {
    assert_refused "metric 'a', column 6: expected a number, a name or '(', not '*'" \
        --define-metric 'a=(cs +* 2' true
    assert_refused "column 4: ')' is missing at the end" --define-metric 'a=(cs' true
    assert_refused "column 4: expected an operator, not '\$'" --define-metric 'a=cs $ 2' true
    assert_refused "column 5: unknown event 'page-fautls'" --define-metric 'a=1 + page-fautls' true
    assert_contains "$output" "did you mean 'page-faults'?"
    assert_refused "to subtract, put spaces around it" --define-metric 'a=faults-cs' true
    assert_refused "unknown literal '#smt'" --define-metric 'a=#smt' true
    assert_refused "unknown function 'mn'" --define-metric 'a=mn(1, 2)' true
    assert_refused "takes NAME=EXPR" --define-metric cs true
    assert_refused "cannot be a metric's name" --define-metric 'a b=cs' true
    assert_refused "defined twice" --define-metric a=1 --define-metric A=2 true
    assert_refused "did you mean 'Summary'?" -M Sumary touch ran
    [[ ! -e ran ]]
}

@test "an error in a file gives its line" {
    printf '[\n{"MetricName": "a", "MetricExpr": "cs"},\n{"MetricName": "b", "MetricExpr": "cs +"}]' >m.json
    assert_refused "m.json:3: metric 'b', column 5:" --metrics-file m.json -M a true
    echo '[{"MetricName": "a", "MetricExpr": "page-faults"}]' >m.json
    assert_refused 'in a name, write it as \\-' --metrics-file m.json true
    echo '[{"MetricName": "a", "MetricExpr": "cs", "MetricThreshold": "b > 1"}]' >m.json
    assert_refused "m.json:1: threshold of metric 'a', column 1: unknown event 'b'" \
        --metrics-file m.json true
    printf '[\n{"MetricName" "a"}]' >m.json
    assert_refused "m.json:2:" --metrics-file m.json true
    assert_refused "cannot read none.json" --metrics-file none.json true
}

@test "a cycle is named, and depth is limited" {
    assert_refused "cycle: b -> c -> b" --define-metric a=b --define-metric b=c+1 --define-metric c=b true
    assert_refused "nested more than 100 deep" --define-metric "a=$(printf '(%.0s' {1..30000})1" true
    local chain=() i
    for i in {1..101}; do chain+=(--define-metric "m$i=m$((i + 1)) + m$((i + 1))"); done
    assert_refused "more than 100 deep" "${chain[@]}" true
    # Each metric is computed once, however often it is named.
    run -0 values "${chain[@]:0:120}" --define-metric m61=1
    assert_equal "${output%% *}" 1152921504606846976.00
}

@test "of two definitions in a file the first counts, with a warning" {
    printf '[{"MetricName": "a", "MetricExpr": "1"},\n{"MetricName": "A", "MetricExpr": "2"}]' >m.json
    run -0 simulated --metrics-file m.json
    assert_matches "$output" '1\.00 a .*m.json:2: the metric .A. is ignored'
}

@test "cores whose ids start again in each cluster are told apart" {
    copy_machine neoverse-n1
    local cpu
    for cpu in {0..7}; do
        echo 0 | tee machine/sys/devices/system/cpu/cpu"$cpu"/topology/{physical_package,die}_id >/dev/null
        echo $((cpu / 4)) >machine/sys/devices/system/cpu/cpu"$cpu"/topology/cluster_id
        echo $((cpu % 4)) >machine/sys/devices/system/cpu/cpu"$cpu"/topology/core_id
    done
    run -0 on_machine ./machine cstat -x, --metric-only --define-metric 'cores=#num_cores' true
    assert_equal "${lines[1]}" 8.00,
}

@test "a small value does not read as 0" {
    run -0 cstat -x, --metric-only --define-metric 'tiny=-1.234e-5' --define-metric 'plain=0.012' \
        --define-metric 'zero=0' true
    assert_equal "${lines[1]}" -0.000012,0.01,0.00,
}

@test "a ScaleUnit with a decimal comma is refused" {
    echo '[{"MetricName": "half", "MetricExpr": "faults", "ScaleUnit": "0,5x"}]' >metrics.json
    assert_refused "metrics.json:1: the ScaleUnit '0,5x' needs a decimal point" --metrics-file metrics.json true
}
