#!/usr/bin/env bats
# Any one allocation or write may fail, and cstat may hold capabilities of its own.
load ../helpers

# Fail each call in turn, until a run ends before that call. fail_each KIND STATUSES ARGUMENT...
fail_each() {
    python3 - "$@" <<'PYTHON'
import itertools, os, shutil, subprocess, sys
kind, statuses, *arguments = sys.argv[1:]
program = shutil.which("cstat")
for n in itertools.count(1):
    environment = dict(os.environ, LD_PRELOAD=os.environ["WORKLOADS"] + "/fail_nth.so", **{kind: str(n)})
    run = subprocess.run([program, *arguments], env=environment, capture_output=True, timeout=60)
    if not os.path.exists("failed"):
        sys.exit(None if n > 1 and run.returncode == 0 else f"no failure came: {run}")
    os.unlink("failed")
    if str(run.returncode) not in statuses.split() or (run.returncode and b"cstat: " not in run.stderr):
        sys.exit(f"{kind}={n}: {run}")
PYTHON
}

@test "a failed allocation is an error or is survived, never a crash" {
    fail_each FAIL_ALLOCATION '0 125' -r 2 --table --define-metric 'm=faults / 2' --export ndjson:out true
    fail_each FAIL_ALLOCATION '0 125' record -o data -e task-clock,faults true
    fail_each FAIL_ALLOCATION '0 125' report -i data --format html
    fail_each FAIL_ALLOCATION '0 125' compare -r 2 -e faults true true
    fail_each FAIL_ALLOCATION '0 125' --syscall-collector ptrace -e syscall.exit_group true
}

@test "a failed write is always an error" {
    fail_each FAIL_WRITE 125 -I 10 --interval-count 2 -o out --export sheet:sheet sleep 0.05
    fail_each FAIL_WRITE 125 record -o data -r 2 true
    fail_each FAIL_WRITE 125 compare -r 2 true true
    fail_each FAIL_WRITE 125 trace -o out true
}

@test "the command does not inherit the capabilities of cstat's file" {
    needs_root
    mkdir .bin
    cp "$CSTAT" .bin/
    setcap cap_perfmon,cap_bpf=ep .bin/cstat
    run -0 as_nobody cstat -x, -a -e cpu-clock grep -E '^Cap(Inh|Prm|Eff|Amb)' /proc/self/status
    assert_equal "$(grep -c $'\t0000000000000000$' <<<"$output")" 4
    assert_between 0.01 "$(count_of cpu-clock)" 1e9
    run -0 as_nobody cstat -x, -e cpu-migrations,syscall.exit_group true
    assert_between 0 "$(count_of cpu-migrations)" 100
    assert_equal "$(count_of syscall.exit_group)" 1
}
