#!/usr/bin/env bats
# The installed plug-in directory, for which one object is built anew, and plug-ins in C++.
load ../helpers

@test "with file capabilities or setuid, plug-ins load from the installed directory only" {
    needs_root
    mkdir -m 755 tree installed other
    cp -a "$CSTAT_BUILD"/{obj,generated} tree
    local make=(env MAKEFLAGS= make -C "$ROOT" BUILD="$PWD/tree" "$PWD/tree/cstat")
    "${make[@]}"
    run -0 "${make[@]}" PLUGINDIR="$PWD/installed"
    assert_equal "$(grep -o 'obj/.*' <<<"$output")" obj/outputs/plugins.o
    cc -shared -fPIC -I"$ROOT/include" -o installed/good.so "$ROOT/examples/logfmt.c"
    cp installed/good.so other/foreign.so
    export CSTAT_OUTPUT_PATH=$PWD/other
    run -0 as_nobody tree/cstat --format foreign -e faults true
    setcap cap_perfmon+ep tree/cstat
    run -0 as_nobody tree/cstat --format good -e faults true
    assert_contains "$output" 'event="faults'
    run -125 as_nobody tree/cstat --format foreign true
    assert_contains "$output" "unknown format 'foreign'"
    for path in other/foreign.so "$PWD/installed/../other/foreign.so"; do
        run -125 as_nobody tree/cstat --export "$path:-" true
        assert_contains "$output" "loads plug-ins from $PWD/installed only"
    done
    chown nobody tree/cstat
    chmod u+s tree/cstat
    run -125 tree/cstat --format other/foreign.so true
    assert_contains "$output" "loads plug-ins from $PWD/installed only"
    run -0 tree/cstat --format good -e duration_time true
}

@test "a plug-in may be written in C++" {
    cat >plugin.cc <<'END'
#include <cstat/output.h>
static void print(cstat_output *out, const cstat_counter *counter)
{
    fprintf(out->stream, "%s %d\n", counter->name, CSTAT_HAS(counter, is_maximum));
}
const cstat_writer cstat_plugin = {CSTAT_WRITER_HEADER, .name = "mine", .print_counter = print};
END
    clang -std=c++20 -nostdinc++ -shared -fPIC -I"$ROOT/include" -o plugin.so plugin.cc
    run -0 cstat --format ./plugin.so -e duration_time true
    assert_equal "$output" "duration_time 1"
}
