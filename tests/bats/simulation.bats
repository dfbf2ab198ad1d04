#!/usr/bin/env bats
# Counts under valgrind: --simulate, --per-function, --annotate and the gate.
load ../helpers

setup() {
    common_setup
    mkdir -m 777 tmp
    export TMPDIR=$SCRATCH/tmp
}

# No run, however it ends, leaves a file behind.
teardown() {
    local -r left=$(ls -A "$SCRATCH/tmp")
    common_teardown
    assert_equal "$left" ""
}

instructions() { cstat -x, -e sim.instructions "$@" 2>&1; }

# A call of spin() takes two instructions besides those that it is asked for.
spun() { awk -F, '$1 ~ /^spin / { print $2 }' <<<"$output"; }

@test "counts repeat to the instruction, for an ordinary user too" {
    run -0 as_nobody cstat -x, --simulate counted 1000000
    assert_equal "$(cut -d, -f3 <<<"$output" | xargs)" "sim.instructions sim.branches sim.branch-misses"
    before=$(count_of sim.instructions) branches=$(count_of sim.branches)
    run -0 as_nobody cstat -x, --simulate counted 1005000
    assert_equal "$(count_of sim.instructions)" $((before + 5000))
    assert_equal "$(count_of sim.branches)" $((branches + 2500))
}

@test "threads, forks, and work before an exec are each counted once" {
    steps=(1000000 fork 200000 raw-fork 30000 spawn 4000 thread 500 exec 60 exec 8)
    run -0 instructions --per-function counted "${steps[@]}"
    assert_equal "$(spun)" $((1234568 + 7 * 2))
}

@test "--per-process gives a child none of its parent's counts" {
    run -0 instructions --per-process counted 5000000 fork 2000000 raw-fork 1000000
    mapfile -t counts < <(awk -F, '$1 ~ /^counted-/ { print $2 }' <<<"$output")
    assert_equal "${#counts[@]}" 3
    assert_between 5000000 "${counts[0]}" 5500000
    assert_between 2000000 "${counts[1]}" 2002000
    assert_between 1000000 "${counts[2]}" 1002000
    run -0 instructions --per-comm counted fork 2
    assert_matches "$output" $'^counted,[0-9]+,,sim.instructions,[^\n]*\ncounted,2,,processes,[^\n]*$'
}

@test "functions add up to the total, live and in a recording" {
    run -0 instructions counted 1000 fork 5000
    total=$(count_of sim.instructions)
    cstat record -o a.data -r 2 -e sim.instructions counted 1000 fork 5000 2>/dev/null
    for mode in --per-function --per-comm; do
        run -0 cstat report -i a.data -x, "$mode"
        assert_equal "$(awk -F, '$4 == "sim.instructions" { sum += $2 } END { print sum }' <<<"$output")" "$total"
    done
    run -0 cstat report -i a.data -x, --per-function
    assert_equal "$(spun)" 6004
}

@test "the caches are simulated only when asked for, with a fixed geometry" {
    mkdir bin
    printf '#!/bin/sh\necho "$@" >words\nexec %s "$@"\n' "$(command -v valgrind)" >bin/valgrind
    chmod +x bin/valgrind
    PATH=$PWD/bin:$PATH run -0 instructions counted
    assert_lacks "$(cat words)" -sim=yes
    PATH=$PWD/bin:$PATH run -0 cstat -x, -e sim.LLC-misses,sim.L1-dcache-loads counted
    assert_contains "$(cat words)" --LL=8388608,16,64
    assert_between 100 "$(count_of sim.LLC-misses)" "$(count_of sim.L1-dcache-loads)"
}

@test "times and other counters are marked, and a simulated count has no rate" {
    run -0 cstat --simulate -e user_time --define-metric 'twice=2*sim.instructions' counted
    assert_matches "$output" 'user_time[^
]*\(distorted\)'
    assert_matches "$output" 'sim.instructions +# +[0-9.]+ twice'
    assert_contains "$output" "Under valgrind, and so distorted"
    assert_contains "$output" "leave out the kernel's work"
    run -0 cstat -e sim.instructions counted
    assert_lacks "$output" /sec
}

@test "a note points to --simulate exactly where instructions are not supported" {
    run -0 cstat -e instructions true
    if [[ $output == *"<not supported>"* ]]; then
        assert_contains "$output" "--simulate counts instructions"
    else
        assert_lacks "$output" --simulate
    fi
}

@test "a crash, a timeout, a hidden exec and a killed child make the counts partial" {
    ulimit -c "$(ulimit -Hc)"
    run -139 cstat -e sim.instructions counted 1000 crash
    assert_matches "$output" 'sim.instructions +\(partial\)'
    assert_equal "$(ls)" tmp
    run instructions --timeout 1000 counted 1000000000000
    assert_matches "$output" "partial: they end at the timeout|timed out before valgrind"
    run -0 instructions "$WORKLOADS/counted" 1000 raw-exec 10
    assert_contains "$output" "partial: what counted did before its exec is missing"
    assert_equal "$(count_of sim.instructions)" "<not counted>"
    run -0 instructions counted fork kill
    assert_contains "$output" "partial: counted left none"
}

@test "an instruction that valgrind does not know is named" {
    run -0 instructions counted fork unknown
    assert_matches "$output" "partial: .* does not know, at 0x[0-9A-F]+: take_step"
}

@test "a set-user-ID program is refused, and as a child makes the counts partial" {
    cp "$WORKLOADS/counted" privileged
    chmod u+s privileged
    assert_refused "valgrind cannot run ./privileged" --simulate ./privileged
    run instructions sh -c ./privileged
    assert_contains "$output" "partial: ./privileged did not run"
}

@test "a full temporary directory is an error, or makes the counts partial" {
    unshare -m true 2>/dev/null || skip "may not mount"
    for size in 4k 16k; do
        # shellcheck disable=SC2016
        run unshare -m sh -c 'mount -t tmpfs -o size=$0 none tmp &&
            cstat -x, --simulate counted; echo "left: $(ls -A tmp)."' "$size"
        assert_matches "$output" "no room|is TMPDIR full"
        assert_contains "$output" "left: ."
        assert_lacks "$(count_of sim.instructions)" 0
    done
    TMPDIR=/nonexistent assert_refused "cannot make a directory" --simulate true
}

@test "what valgrind cannot count is refused by name" {
    for option in "-I 100" "-D 5" -i --per-thread --all-kernel; do
        # shellcheck disable=SC2086
        assert_refused "do not go with ${option% *}" --simulate $option true
    done
    assert_refused "takes no modifier" -e sim.instructions:k true
    run -125 env PATH=/nonexistent "$CSTAT" --simulate /bin/true
    assert_contains "$output" "install the package valgrind"
    run -127 cstat --simulate no-such-command
    assert_contains "$output" "command not found"
}

@test "--annotate shows each instruction's count, its target and its source" {
    run -0 cstat --format ndjson -r 2 --warmup 1 -e sim.instructions --annotate spin counted 1000 fork 200
    check "$output" '
code = [o["values"] for o in objects() if o["type"] == "row" and o["table"] == "annotation"]
assert [row["sim.instructions"] for row in code] == [2, 600, 600, 2], code
assert code[2]["target"].startswith("spin+0x") and code[2]["instruction"].endswith(" " + code[2]["target"])
assert code[1]["file"].endswith("counted.c") and "__asm__" in code[1]["source"]'
    assert_refused "did you mean 'spin'" --annotate spim counted 10
}

@test "C++ functions are demangled, and found by their bare names" {
    echo 'int f(int) __asm__("_ZN4demo5twiceEi");' >a.c
    echo 'int f(int x) { return 2 * x; } int main(int n, char **v) { return f(n) - 2; }' >>a.c
    cc -static -o a a.c
    run -0 cstat --per-function --annotate demo::twice ./a
    assert_contains "$output" "demo::twice(int) [a]"
    assert_contains "$output" "Instructions of demo::twice(int) in"
}

@test "the gate decides in two runs, and names the function" {
    cp "$WORKLOADS/counted" old
    cp old new
    gate=(compare --simulate --fail-if 'sim.instructions>0.5%')
    run -0 cstat "${gate[@]}" './old 20000000' './new 20000000'
    assert_contains "$output" "(2 runs, baseline)"
    assert_contains "$output" "have the same sim.instructions"
    assert_lacks "$output" duration_time
    run -1 cstat "${gate[@]}" --export markdown:out.md './old 20000000' './new 20200000'
    assert_contains "$output" "(2 runs, interleaved)"
    assert_matches "$output" 'B +\+200000 .* spin \[new\]'
    # shellcheck disable=SC2016
    assert_matches "$(cat out.md)" '`spin` \| `new` .* 200,000 '
}

@test "runs that disagree go to statistics, with the likely cause" {
    run -1 cstat compare --fail-if 'sim.instructions>5%' --max-runs 4 \
        'counted 2000000 random' 'counted 9000000 random'
    assert_contains "$output" "(4 runs, baseline)"
    assert_matches "$output" "most of all in spin .* the likely cause is a random seed"
}

@test "a stored baseline gates exactly, and another valgrind is warned of" {
    cstat record -o base.data -r 2 -e sim.instructions counted 100000 2>/dev/null
    run -0 cstat compare --fail-if 'sim.instructions>0%' -i base.data 'counted 100000'
    assert_lacks "$output" "version of valgrind"
    mkdir bin
    printf '#!/bin/sh\ncase $* in *--version) exec echo valgrind-0.1;; esac\nexec %s "$@"\n' \
        "$(command -v valgrind)" >bin/valgrind
    chmod +x bin/valgrind
    PATH=$PWD/bin:$PATH run -1 cstat compare --fail-if 'sim.instructions>5%' -i base.data 'counted 200000'
    assert_matches "$output" "differ in the version of valgrind: valgrind-3.* against valgrind-0.1"
    assert_matches "$output" '\+100000 .* spin \[counted\]'
}

@test "no gate judges partial counts or valgrind's times" {
    assert_refused "cannot be judged" compare --fail-if 'sim.instructions>1%' \
        'counted 10' 'counted fork kill'
    assert_refused "cannot be judged" compare --simulate --fail-if 'max_rss>1%' counted counted
    assert_refused "only times" compare --simulate --format hyperfine counted counted
}

@test "hyperfine's formats never get valgrind's times, and their files are left alone" {
    cstat record -o a.data --quiet --simulate -r 2 counted 10
    echo kept >out
    assert_refused "are valgrind's" --simulate --quiet --export hyperfine:out counted 10
    assert_refused "are valgrind's" record -o out -e sim.branches --format hyperfine-csv counted 10
    assert_refused "are valgrind's" report -i a.data --format hyperfine -o out
    assert_refused "are valgrind's" compare -i a.data -i a.data --export-csv out
    assert_refused "are valgrind's" compare -i a.data --export-json out 'counted 10'
    assert_equal "$(cat out)" kept
}

@test "a simulated side is not compared with a native one" {
    cstat record -o simulated.data --quiet --simulate -r 2 counted 10
    cstat record -o native.data --quiet -r 2 counted 10
    assert_refused "'simulated.data', under valgrind, with 'counted 10'" \
        compare -i simulated.data -r 3 -n 'counted 10'
    assert_contains "$output" "every side with --simulate"
    assert_refused "'native.data', which is native" compare -i native.data --simulate 'counted 10'
    assert_refused "'native.data', which is native" \
        compare -i simulated.data -i simulated.data -i native.data
    # With no simulated counter in common, the times are left.
    cstat record -o one.data --quiet -r 2 -e sim.instructions counted 10
    cstat record -o other.data --quiet -r 2 -e sim.branches counted 10
    run -0 cstat compare -i one.data -i other.data
    assert_contains "$output" "That is under valgrind."
}

@test "valgrind's syscalls, and a metric of its times, are marked" {
    run -0 cstat --simulate -e 'syscall.*' --define-metric x=sim.instructions/duration_time counted 10
    assert_equal "$(grep ' syscall\.' <<<"$output" | grep -vc '(distorted)')" 0
    assert_matches "$output" 'syscall.mmap .*\(distorted\)'
    assert_matches "$output" ' x +\(of a distorted count\)'
}

@test "partial counts are called so, are one side's alone, and pass no gate" {
    run -125 cstat compare --simulate --fail-if 'sim.instructions>50%' 'counted 10' 'counted 10 fork kill'
    assert_matches "$output" '>50% +undecided'
    assert_contains "$output" "distorted for 'counted 10 fork kill'"
    run cstat -e sim.instructions --per-function counted 10 fork kill
    assert_contains "$output" "> partial: the simulation lost"
}

@test "--annotate takes the end of a name" {
    run -0 cstat -e sim.instructions --annotate Cart::add "$WORKLOADS/names/program"
    assert_contains "$output" "Instructions of shop::Cart::add(int, int) const"
}
