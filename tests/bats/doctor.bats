#!/usr/bin/env bats
# cstat doctor.
load ../helpers

# assert_finding CHECK STATE [TEXT], in the JSON lines of $output. The text is in the finding or fix.
assert_finding() {
    check "$output" "
row, = [row for row in objects() if row['check'] == '$1']
assert row['state'] == '$2' and '''${3-}''' in row['finding'] + str(row['fix']), row"
}

@test "doctor prints every check to stdout, and a fix for whatever is missing" {
    run -0 --separate-stderr cstat doctor
    assert_matches "$output" $'^counting:\n  [a-z]+ +pmu .*\nnoise:\n'
    run -0 as_nobody cstat doctor -j
    check "$output" '
assert [row["check"] for row in objects()] == """pmu virtual-machine perf-events paranoid capabilities
    seccomp tracefs bpf ptrace libraries vendor-tables governor turbo smt load nmi-watchdog""".split()
assert all(row["fix"] for row in objects() if row["state"] in ("missing", "noisy"))'
    assert_finding capabilities limited "no CAP_PERFMON"
    ! built_with_bpf || assert_finding bpf missing "cap_bpf"
    (($(paranoid_level) != 2)) || assert_finding perf-events limited "set it to 1"
}

@test "doctor names a seccomp filter" {
    run -0 work deny 1 cstat doctor -j
    assert_finding seccomp missing "blocks perf_event_open"
    assert_finding perf-events missing "seccomp"
}

@test "doctor finds a PMU's absence and the sources of noise in sysfs" {
    cpus=sys/devices/system/cpu
    mkdir -p $cpus/{cpu0/cpufreq,intel_pstate,smt}
    echo 0 >$cpus/online
    echo powersave >$cpus/cpu0/cpufreq/scaling_governor
    echo 0 >$cpus/intel_pstate/no_turbo
    echo 1 >$cpus/smt/active
    SYSFS_PATH=sys run -0 cstat doctor -j
    assert_finding pmu missing "no cycles"
    assert_finding governor noisy powersave
    assert_finding turbo noisy "echo 1 >"
    assert_finding smt noisy
    echo performance >$cpus/cpu0/cpufreq/scaling_governor
    echo 1 >$cpus/intel_pstate/no_turbo
    echo 0 >$cpus/smt/active
    SYSFS_PATH=sys run -0 cstat doctor -j
    for check in governor turbo smt; do assert_finding $check ok; done
}

@test "doctor names the package of a library that will not load" {
    touch libpfm.so.4
    LD_LIBRARY_PATH=$PWD run -0 cstat doctor -j
    assert_finding libraries missing "apt install libpfm4"
}

@test "without sysfs, doctor says so and a command can still be recorded" {
    export SYSFS_PATH=$PWD
    run -0 cstat doctor
    assert_matches "$output" 'unknown +pmu +sysfs is missing'
    cstat record -o data -x, -e faults true 2>live
    run -0 cstat report -i data -x,
    assert_equal "$output" "$(<live)"
    assert_refused "cannot read the list of CPUs" record -o data -a true
}
