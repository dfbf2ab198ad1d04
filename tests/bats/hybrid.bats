#!/usr/bin/env bats
# Hybrid CPUs and Intel's `slots`. The simulated task spends 70% of its time on the big cores.
load ../helpers
load ../sim/sim

# The first, third and fifth field of each row: value, name and percent running.
rows_of() { on_machine "$1" cstat -x';' "${@:2}" true 2>&1 | cut -d';' -f1,3,5 | paste -sd' '; }

# The names in each kernel group of the command, leader first.
groups_of() {
    on_machine "$1" cstat -vv "${@:2}" true 2>&1 | awk '/^perf_event_open.* pid [1-9]/ {
        printf "%s%s", / group_fd -1/ ? gap : ",", substr($2, 1, length($2) - 1); gap = " " }'
}

@test "a generic event is counted on each kind of core, and neither half is scaled up" {
    assert_equal "$(rows_of alderlake -e cycles)" \
        "1259999999;cpu_atom/cycles/;30.00 4200000000;cpu_core/cycles/;70.00"
    assert_equal "$(rows_of alderlake -e cpu_core/cycles/)" "4200000000;cpu_core/cycles/;70.00"
    assert_matches "$(rows_of alderlake -e r3c:u)" ';cpu_atom/r3c/u;.*;cpu_core/r3c/u;'
    assert_matches "$(rows_of alderlake -e cycles/name=c/)" ';c \[cpu_atom\];.*;c \[cpu_core\];'
}

@test "a half that took turns is scaled to the time on its kind of core, and no further" {
    # The loads ran for 56% of the time, of the 70% on the big cores.
    raw=$(rows_of alderlake --no-scale --cputype core -e L1-dcache-loads,cycles)
    scaled=$(rows_of alderlake --cputype core -e L1-dcache-loads,cycles)
    assert_between $((${raw%%;*} * 70 / 56 - 1)) "${scaled%%;*}" $((${raw%%;*} * 70 / 56 + 1))
    assert_contains "$scaled" ";56.00 4200000000;"
    # Here no counter ran throughout, and the two kinds together must make up the whole time.
    run -0 on_machine alderlake cstat -x, -e L1-dcache-loads,LLC-loads true
    assert_between $((${scaled%%;*} - 9)) "$(count_of cpu_core/L1-dcache-loads/)" $((${scaled%%;*} + 9))
}

@test "--hybrid-merge sums the halves, for a task and for CPUs" {
    assert_equal "$(rows_of alderlake --hybrid-merge -e cycles)" "5459999999;cycles;100.00"
    run -0 on_machine alderlake cstat -x, --hybrid-merge -a --per-socket -e cycles true
    assert_contains "$output" "S0,8,25520000000,,cycles,16000000000,100.00"
}

@test "a sum that would lack one kind of core is not supported" {
    copy_machine alderlake
    devices=machine/sys/bus/event_source/devices
    echo event=0x71 >$devices/cpu_atom/events/lopsided
    echo event=0xfe,umask=0xfe >$devices/cpu_core/events/lopsided
    run -0 on_machine ./machine cstat --hybrid-merge -e lopsided true
    assert_matches "$output" "<not supported> +lopsided.*not every kind of core has lopsided"
}

@test "--cputype and --pmu-filter choose a kind, wherever they stand, and must name one" {
    assert_equal "$(rows_of alderlake -e cycles --cputype atom)" "1259999999;cpu_atom/cycles/;30.00"
    assert_equal "$(groups_of alderlake --pmu-filter cpu_core -e cycles,tsc)" "cpu_core/cycles/ tsc"
    run -125 on_machine alderlake cstat --cputype big true
    assert_contains "$output" "its core PMUs: cpu_atom cpu_core"
    run -125 on_machine alderlake cstat --cputype atom -e slots true
    assert_contains "$output" "'slots' is not on the chosen PMU"
}

@test "a group is split by PMU, and a software event stays out of both halves" {
    assert_equal "$(groups_of alderlake -e '{cycles,cs,branches}')" \
        "cpu_atom/cycles/,cpu_atom/branches/ cpu_core/cycles/,cpu_core/branches/ cs"
}

@test "slots is added or moved to the front, and the rows stay as they were asked for" {
    assert_equal "$(groups_of sapphirerapids -e topdown-retiring,cs,topdown-be-bound)" \
        "slots,topdown-retiring,topdown-be-bound cs"
    assert_equal "$(groups_of sapphirerapids -e '{cycles,topdown-retiring,slots}')" \
        "slots,cycles,topdown-retiring"
    assert_equal "$(groups_of sapphirerapids -e '{topdown.slots, topdown-bad-spec}')" \
        "topdown.slots,topdown-bad-spec"
    assert_equal "$(groups_of sapphirerapids -e '{r8000,topdown-retiring}')" \
        "slots,r8000 slots,topdown-retiring"
    assert_equal "$(rows_of sapphirerapids -e topdown-retiring)" "10729411764;topdown-retiring;100.00"
    assert_equal "$(rows_of sapphirerapids -e '{topdown-retiring,slots}')" \
        "10729411764;topdown-retiring;100.00 28800000000;slots;100.00"
    assert_equal "$(groups_of alderlake -e topdown-retiring)" \
        "cpu_atom/topdown-retiring/ slots,cpu_core/topdown-retiring/"
}

@test "turns on the only kind of core that is counted come with a warning" {
    run -0 on_machine alderlake cstat --cputype core -e L1-dcache-loads,LLC-loads true
    assert_contains "$output" "if every counter on cpu_core took turns"
    run -0 on_machine alderlake cstat --cputype core -e cycles,instructions true
    assert_lacks "$output" "took turns"
    run -0 on_machine alderlake cstat -e L1-dcache-loads,LLC-loads true
    assert_lacks "$output" "took turns"
}
