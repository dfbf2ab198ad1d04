# Simulated counts and --annotate on arm64.
# machines: newer
# workloads: counted
# files: /usr/bin/valgrind /usr/bin/valgrind.bin /usr/bin/objdump
# files: /usr/libexec/valgrind/callgrind-arm64-linux /usr/libexec/valgrind/vgpreload_core-arm64-linux.so
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

test_a_fork_and_an_exec_count_once_and_operands_have_names() {
    run 0 cstat --per-function -x, -e sim.instructions --annotate take_step \
        counted 100000 fork 20000 exec 3000
    # Each of the three calls has two more instructions.
    assert_contains "$output" "spin [counted],123006,"
    assert_contains "$output" "b.eq take_step+0x"
    assert_contains "$output" "bl spin"
    assert_equal "$(echo "$output" | grep -c 'adrp x[0-9]*, [0-9a-f]* <')" 0
    assert_contains "$(echo "$output" | sed 's/adrp x[0-9]*, [_a-z]/adrp by name/')" "adrp by name"
}
