#!/usr/bin/env bats
# The static builds: musl without BPF, and s390x, which is big-endian, under qemu-user.
load ../helpers

MUSL=$CSTAT_BUILD/static-musl-gcc/cstat
S390X=$CSTAT_BUILD/static-s390x-linux-gnu-gcc/cstat

@test "the static build counts in a root that holds nothing else" {
    mkdir empty
    cp "$MUSL" "$WORKLOADS/work" empty
    ((EUID == 0)) || as_user=(--map-root-user)
    run -0 unshare "${as_user[@]}" --root=empty /cstat -x, -r 2 /work faults 900
    assert_between 900 "$(count_of page-faults)" 1000
}

@test "it says why it lacks BPF, plug-ins and libraries, and counts syscalls all the same" {
    run -125 "$MUSL" -e call:main work faults 1
    assert_contains "$output" "built without it"
    run -125 "$MUSL" --pfm-events cycles true
    assert_contains "$output" "linked statically"
    run -125 "$MUSL" --format ./any.so true
    assert_contains "$output" "linked statically"
    run -0 "$MUSL" -x, -e syscall.getppid lives churn 5 0
    assert_equal "$(count_of syscall.getppid)" 5
    run -0 "$MUSL" doctor
    assert_matches "$output" 'missing +bpf +this cstat was built without it'
}

@test "it passes the tests that need no library" {
    cd "$ROOT"
    CSTAT=$MUSL FILTER='' tests/run-bats tests/bats/{exit,scopes,syscalls_exact}.bats
}

@test "a big-endian machine reads the kept recordings as this one does" {
    for recording in "$ROOT"/tests/recordings/*; do
        for format in csv ndjson std; do
            cstat report -i "$recording" --format "$format" 2>little
            qemu-s390x "$S390X" report -i "$recording" --format "$format" 2>big
            diff little big
        done
    done
}

@test "and this one reads a big-endian machine's recording, with its checksums" {
    qemu-s390x "$S390X" record -o big.data -x, -e duration_time -a --timeout 20 2>live
    assert_equal "$(head -c 8 big.data)" 2ELIFREP
    run -0 cstat report -x, -i big.data
    assert_equal "$output" "$(cat live)"
}
