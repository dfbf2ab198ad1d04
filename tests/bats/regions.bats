#!/usr/bin/env bats
# Regions that a program marks with <cstat/region.h>.
# shellcheck disable=SC2154,SC2030,SC2031 # bats shares $output

load ../helpers

# The value of a counter in a region's row of CSV; it may have been given a :u.
value_in() {
    awk -F, -v region="$1" -v event="$2" '$1 == region && ($4 == event || $4 == event ":u") { print $2 }' <<<"$output"
}

assert_region() { assert_equal "$(value_in "$1" region.calls) $(value_in "$1" page-faults)" "$2 $3"; }

assert_nested_counts() {
    assert_region alone 1 100
    assert_region outer/inner 25 2500
    assert_region outer/faults 10 1000
    assert_region outer 1 6000
}

@test "counts are exact, in nested regions too, for root and for an ordinary user" {
    run -0 cstat -x, --per-region -e page-faults,region.p99 regions nested
    assert_nested_counts
    run -0 as_nobody cstat -x, --per-region -e page-faults,cs,task-clock regions nested
    assert_nested_counts
    run -0 as_nobody cstat -x, --per-region -e cs regions sleeps 5
    assert_between 5 "$(value_in sleep cs)" 500
}

@test "std shows a tree, and rates are over the region's own time" {
    needs_perf_events
    run -0 cstat --per-region -e page-faults regions nested
    assert_matches "$output" $'\n outer +1 .* 6000\n(   (inner|inneR|faults) [^\n]*\n){3} alone '
    run -0 cstat -x, --per-region -e task-clock regions sleeps 3
    check "$output" '
cell = {(r[0], r[3] or r[-1]): r for r in rows() if len(r) > 3}
ns = float(cell["set-up", "duration_time"][1])
clock = cell["set-up", "task-clock"]
assert abs(float(clock[6]) - float(clock[4]) / ns) < 0.5 * float(clock[6]), clock'
}

@test "threads and forked and executed children are summed, with their spread" {
    run -0 cstat -x, --per-region -e page-faults regions threads
    assert_region faults 40 4000
    assert_equal "$(value_in faults region.threads)" 4
    assert_between "$((4 * $(value_in faults region.thread_min)))" "$(value_in faults duration_time)" \
        "$((4 * $(value_in faults region.thread_max)))"
    cstat record -o threads.data --quiet --per-region -n regions threads
    assert_lacks "$(cstat report -i threads.data --region faults 2>&1)" region.thread
    run -0 cstat -x, --per-region -e page-faults regions children
    assert_region faults 30 3000
}

@test "a thread's descriptors are closed when it ends" {
    run -0 cstat -x, --per-region -e page-faults prlimit --nofile=210 regions many-threads 300
    assert_region faults 300 30000
}

@test "repeats, hooks and intervals count each entry once" {
    run -0 cstat -x, -r 3 --warmup 1 --pre 'regions faults 1' --per-region -e page-faults regions faults
    assert_region faults 10 1000
    run -0 cstat -x, -I 10 --region sleep -n regions sleeps 40
    check "$output" '
calls = [int(r[1]) for r in rows() if len(r) > 3 and r[3] == "region.calls" and r[1].isdigit()]
assert sum(calls) == 40 and len(calls) > 1, calls'
}

@test "--region takes a path or its end, live and from a recording" {
    run -0 cstat -x, --region faults -e minor-faults:u regions nested
    assert_equal "$(count_of region.calls) $(count_of minor-faults:u)" "10 1000"
    cstat record -o all.data --quiet --per-region -e page-faults regions nested
    run -0 cstat report -i all.data -x,
    assert_nested_counts
    run -0 cstat report -i all.data -x, --region outer/inner
    assert_equal "$(count_of region.calls)" 25
    run -0 cstat report -i all.data -x, --region outer --per-region
    assert_equal "$(value_in alone region.calls)$(value_in outer/inner region.calls)" 25
    assert_refused "no region 'nner' was counted; the regions are alone, outer" report -i all.data --region nner
    cstat record -o one.data --quiet --region inner -n regions nested
    run -0 cstat report -i one.data -x,
    assert_equal "$(count_of region.calls)" 25
}

@test "a region's counters stand beside the command's, and a mistyped one is not 0" {
    run -0 cstat -x, -e region.inner.calls,region.inneR.calls,region.typo.calls,syscall.munmap regions nested
    assert_equal "$(count_of region.inner.calls) $(count_of region.typo.calls)" "25 <not counted>"
    assert_equal "$(count_of syscall.munmap)" 61
    assert_contains "$output" "no region 'typo' was counted"
}

@test "a gate sees only its region" {
    gate=(compare -r 5 --fail-if 'minor-faults:u>1%')
    run -0 cstat "${gate[@]}" --region faults 'regions faults' 'regions nested'
    run -1 cstat "${gate[@]}" --region faults 'regions faults' 'regions faults 11'
    assert_refused "no region 'typo'" "${gate[@]}" --region typo 'regions faults' 'regions faults'
    cstat record -o a.data --quiet -r 5 --per-region -e minor-faults:u regions faults
    cstat record -o b.data --quiet -r 5 --per-region -e minor-faults:u regions nested
    run -0 cstat compare --fail-if 'minor-faults:u>1%' --region faults -i a.data -i b.data
    assert_refused "choose one with --region" compare -i a.data -i b.data
}

@test "hyperfine's formats, which hold the whole command's times, refuse --region" {
    cstat record -o all.data --quiet -r 2 --per-region regions faults
    cstat record -o one.data --quiet -r 2 --region faults regions faults
    echo kept >out
    local -r why="whatever --region chose"
    assert_refused "$why" --region faults --format hyperfine -o out regions faults
    assert_refused "$why" compare --region faults --export-json out 'regions faults' 'regions nested'
    assert_refused "$why" compare --region faults --export-json out -i all.data -i all.data
    assert_refused "$why" compare --export-csv out -i one.data -i one.data
    assert_refused "$why" report -i all.data --region faults --export hyperfine-csv:out
    assert_refused "$why" report -i one.data --export hyperfine:out
    assert_equal "$(cat out)" kept
    run -0 cstat report -i all.data --format hyperfine
}

@test "an entry that never ended passes no gate" {
    gate=(compare -r 3 -n --region faults --fail-if 'duration_time>1e9%')
    assert_refused "left open" "${gate[@]}" 'regions faults' 'regions unended'
    assert_contains "$output" "only up to where runs were cut off"
    assert_refused "3 of the 3 runs of 'regions unended'" compare -r 3 -e region.faults.calls \
        --fail-if 'region.faults.calls>1%' 'regions faults' 'regions unended'
    run -0 cstat "${gate[@]}" 'regions faults' 'regions unbalanced'
    for mode in faults unended unbalanced; do
        cstat record -o $mode.data --quiet -r 3 --per-region -n regions $mode
    done
    gate=(compare --region faults --fail-if 'region.calls>1%' -i faults.data)
    assert_refused "left open" "${gate[@]}" -i unended.data
    run -0 cstat "${gate[@]}" -i unbalanced.data
}

@test "a gate or a goal on a region's counter needs no -e" {
    run -1 cstat compare -r 3 --fail-if 'region.faults.calls>5%' 'regions faults' 'regions faults 11'
    run -0 cstat compare -r 3 --fail-if 'region.faults.p50>1e9%' 'regions faults' 'regions faults'
    run -0 cstat compare -r 3 --minimize region.faults.time 'regions faults' 'regions faults'
    assert_contains "$output" region.faults.time
}

@test "unbalanced marks, a kill and too many names warn, and keep the rest" {
    run -0 cstat -x, --per-region -e page-faults regions unbalanced
    assert_region faults 10 1000
    assert_region open 0 "<not counted>"
    assert_contains "$output" "region 'stray' was ended by a thread that had not begun it"
    assert_contains "$output" "an end is missing for 'outer/abandoned', 'open'"
    run -137 cstat -x, --per-region -e page-faults regions killed
    assert_region outer/faults 10 1000
    assert_contains "$output" "killed inside 'outer'"
    run -0 cstat -x, --per-region -n regions names 5000
    assert_equal "$(grep -c ',1,,region.calls' <<<"$output")" 4096
    assert_contains "$output" "there may be 4096 names"
    run -0 cstat -x, --per-region true
    assert_contains "$output" "the command marked no region"
}

@test "closed descriptors and overwritten memory give no false count" {
    needs_perf_events
    run -0 cstat -x, --per-region -e page-faults regions closes
    assert_region before 1 100
    assert_region after 1 "<not counted>"
    assert_contains "$output" "a thread could not read its counters"
    run -0 cstat -x, --per-region regions scribble
    assert_contains "$output" "overwrote the memory"
}

@test "a short region is warned of, and a long one is not" {
    run -0 cstat --per-region regions empty 1000
    assert_contains "$output" "the marks take over 5% of the time of 'empty'"
    run -0 cstat --region sleep regions sleeps 8
    assert_lacks "$output" "5%"
}

@test "what regions cannot follow is refused by name" {
    assert_refused "so not with -p" --per-region -p $$ true
    assert_refused "-s counts the whole command" --region x -s true
    assert_refused "exclude each other" --region x --per-thread true
    assert_refused "needs --per-region" -e region.calls true
    assert_refused "is no counter of a region" -e region.x.cals true
    run -0 cstat -x, --region faults -e syscall.read regions faults
    assert_equal "$(count_of syscall.read)" "<not supported>"
}

@test "the header is clean C99 and C++11, and its regions nest across files and plug-ins" {
    flags=(-I"$ROOT/include" -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
    echo '#include <cstat/region.h>
void plug(void); void plug(void) { CSTAT_REGION("plug-in"); }' >plug.c
    echo '#include <cstat/region.h>
extern "C" void other(); void other() { CSTAT_REGION("c++"); }' >other.cc
    echo '#include <cstat/region.h>
#include <dlfcn.h>
void other(void);
int main(void) {
    cstat_begin("main");
    other();
    void *library = dlopen("./plug.so", RTLD_NOW), *address = dlsym(library, "plug");
    void (*plug)(void);
    memcpy(&plug, &address, sizeof(plug));
    plug();
    dlclose(library);
    errno = 7;
    cstat_end("main");
    return errno != 7;
}' >main.c
    gcc -std=c99 "${flags[@]}" -shared -fPIC -o plug.so plug.c
    g++ -std=c++11 "${flags[@]}" -Wold-style-cast -fno-exceptions -c other.cc
    gcc -std=c99 "${flags[@]}" -o main main.c other.o -ldl -pthread
    run -0 ./main
    assert_equal "$output" ""
    run -0 cstat -x, --per-region ./main
    assert_equal "$(awk -F, '$4 == "region.calls" { print $1, $2 }' <<<"$output" | sort | xargs)" \
        "main 1 main/c++ 1 main/plug-in 1"
}

@test "the manual's Python example counts through the library" {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```python/,/^```$/p' "$ROOT/docs/regions.md" | grep -v '```' >example.py
    run -0 cstat -x, --per-region -n env LD_LIBRARY_PATH="$CSTAT_BUILD" python3 example.py
    assert_equal "$(value_in sum region.calls)" 1
}
