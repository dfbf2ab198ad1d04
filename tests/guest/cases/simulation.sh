# Simulated counts and --annotate on arm64.
# machines: newer
# workloads: counted
# files: /usr/bin/valgrind /usr/bin/valgrind.bin /usr/bin/objdump
# files: /usr/libexec/valgrind/callgrind-arm64-linux /usr/libexec/valgrind/vgpreload_core-arm64-linux.so
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

test_a_fork_and_an_exec_count_once_and_operands_have_names() {
    run 0 cstat --per-process -x, -e sim.instructions --annotate take_step \
        counted 1000000 fork 200000 exec 400000
    # In units of 100,000, which is more than two starts of the C library take.
    assert_equal "$(echo "$output" | awk -F, '/^counted-/ { printf "%d ", $2 / 100000 }')" "14 2 "
    assert_contains "$output" "cbz w0, take_step+0x"
    assert_contains "$output" "bl spin"
    assert_contains "$(echo "$output" | sed 's/adrp x[0-9]*, [_a-zA-Z][_a-zA-Z]*[+"]/by name/')" "by name"
    assert_equal "$(echo "$output" | awk '/^annotation,0x/ && /[0-9a-f] <|b.ne spin/')" ""
    assert_contains "$output" "counts by function are approximate"
}
