#!/usr/bin/env bats
# Writers in shared objects.
load ../helpers

# build_plugin FILE [SED SCRIPT]: the example, changed by the script.
build_plugin() {
    sed "${2-}" "$ROOT/examples/logfmt.c" | cc -shared -fPIC -fvisibility=hidden -I"$ROOT/include" -xc -o "$1" -
}

@test "the example works by path, by name and as an export, even twice" {
    mkdir plugins
    build_plugin plugins/mine.so
    run -0 cstat --format plugins/mine.so -e faults work faults 1000
    assert_matches "$output" '^time=[0-9.]+ place="" event="faults(:u)?" value=1[0-9]{3} running=100%$'
    export CSTAT_OUTPUT_PATH=/nowhere:$PWD/plugins
    run -0 cstat --format mine --export mine:copy -e faults true
    assert_equal "$(cat copy)" "$output"
    run -0 cstat --format help
    assert_matches "$output" 'mine +key=value pairs'
    run -125 cstat --format mine -o /dev/full true
}

@test "a name is never looked up in the current directory, and never hides a built-in" {
    build_plugin mine.so
    cp mine.so csv.so
    for path in "" . : ./ ../"${PWD##*/}"; do
        CSTAT_OUTPUT_PATH=$path LD_LIBRARY_PATH=. assert_refused "unknown format 'mine'" --format mine true
    done
    assert_refused "is './mine.so'" --format mine.so true
    CSTAT_OUTPUT_PATH=$PWD run -0 cstat --format csv -e faults true
    assert_contains "$output" ",faults"
}

@test "a faulty plug-in gets a clear error before the command starts" {
    build_plugin version.so 's/CSTAT_WRITER_HEADER/.size = sizeof(cstat_plugin), .version = 99/'
    assert_refused "is for version 99 of the output interface" --format ./version.so touch ran
    build_plugin symbol.so 's/cstat_plugin/other/'
    assert_refused "lacks the symbol cstat_plugin" --format ./symbol.so touch ran
    build_plugin short.so 's/CSTAT_WRITER_HEADER/.size = 8, .version = 1/'
    assert_refused "is incomplete" --format ./short.so touch ran
    build_plugin later.so 's/CSTAT_WRITER_HEADER/&, .flags = 1 << 30/'
    assert_refused "needs a later cstat" --format ./later.so touch ran
    echo text >text.so
    assert_refused "cannot load a plug-in: ./text.so: " --format ./text.so touch ran
    assert_refused "No such file" --export ./absent.so:file touch ran
    [[ ! -e ran ]]
    CSTAT_OUTPUT_PATH=$PWD run -0 cstat --format help
    assert_matches "$output" 'version +the plug-in .* is for version 99'
}

# Plug-ins that were built with an earlier header depend on these numbers.
@test "the interface keeps the layout of its first release" {
    local name value
    echo '#include <cstat/output.h>' >layout.c
    while read -r name value; do
        [[ $name != *.* ]] || name="offsetof(struct cstat_${name/./, })"
        echo "_Static_assert($name == $value, \"\");"
    done < <(xargs -n 2 <"$ROOT/tests/writers/layout-1.txt") >>layout.c
    assert_between 150 "$(wc -l <layout.c)" 1000
    cc -std=c11 -pedantic -Wall -Werror -fsyntax-only -I"$ROOT/include" layout.c
}

@test "a plug-in that shows no tables is refused where there is nothing else to show" {
    build_plugin rows.so
    run -0 cstat --format ./rows.so -e faults true
    assert_refused "has no print_table" compare -r 2 --export ./rows.so:out 'touch ran' true
    assert_refused "has no print_table" doctor --format ./rows.so
    [[ ! -e ran && ! -e out ]]
}

@test "a plug-in that was built with the first release's header still works" {
    cc -shared -fPIC -I"$ROOT/tests/writers/release-1" -o old.so "$ROOT/tests/writers/release-1/logfmt.c"
    run -0 cstat --format ./old.so --per-thread -e faults work faults 1000
    assert_matches "$output" '^time=[0-9.]+ place="work-[0-9]+" event="faults(:u)?" value=1[0-9]{3} '
}
