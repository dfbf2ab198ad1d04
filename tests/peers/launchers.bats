#!/usr/bin/env bats
# A real MPI program with a slow rank, under MPICH's mpirun and under a Slurm of one node.
# shellcheck disable=SC2016 # inner shells expand
load ../helpers

setup() {
    common_setup
    unshare --net --uts --pid --fork --mount-proc true 2>/dev/null || skip "may not make namespaces"
    PATH=$WORKLOADS/mpi:$PATH
}

# In a network of its own, which has only loopback.
MPIRUN=(unshare --net sh -ec 'ip link set lo up; exec mpirun.mpich "$@"' mpirun)
with_slurm() { "$ROOT/tests/peers/with-slurm" "$@" 3>&-; }

# In "solve", the slow rank of SIZE does twice the work of each other: assert_slow_rank DIR RANK SIZE
assert_slow_rank() {
    run -0 cstat report -i "$1" -j
    check "$output" "
rows = {row['counter']: row for row in objects() if row.get('table') == 'job' and row['region'] == 'solve'}
faults, time = rows['page-faults'], rows['duration_time']
assert (faults['members'], faults['max_rank']) == ($3, $2), faults
assert 2000 <= faults['minimum'] < 2020 and 4000 <= faults['maximum'] < 4020, faults
assert time['maximum'] >= 4e8 and time['minimum'] >= 2e8, time"
}

@test "mpirun: the slow rank is found, and an earlier job's files are told apart" {
    run -0 "${MPIRUN[@]}" -np 3 cstat record --output-dir job --per-region -e page-faults -- solver 1
    assert_equal "$output" "the ranks add up to 3"
    assert_slow_rank job 1 3
    "${MPIRUN[@]}" -np 3 cstat record --output-dir job --per-region -e page-faults -- solver 2
    run -125 cstat report -i job
    assert_contains "$output" "left out: from another job"
    assert_matches "$output" 'page-faults +80[0-9][0-9] .* rank 2 on '
}

@test "mpirun: ranks that share a file are refused" {
    run "${MPIRUN[@]}" -np 3 cstat record -o r.data true
    ((status != 0))
    assert_contains "$output" "--output-dir"
}

@test "mpirun: ranks on two hosts" {
    on_host=(unshare -u sh -ec 'hostname "node$((PMI_RANK / 2))"; exec "$@"' host)
    "${MPIRUN[@]}" -np 4 "${on_host[@]}" cstat record --output-dir job -e page-faults -- \
        sh -c 'exec work faults $((PMI_RANK == 3 ? 5000 : 1000))'
    run -0 cstat report -i job --per-host
    assert_contains "$output" "4 ranks on 2 hosts"
    assert_matches "$output" $'\n node1 +6[0-9]{3} .*\n node0 +2[0-9]{3} '
}

@test "mpirun: its signal reaches each rank once" {
    start "${MPIRUN[@]}" -np 2 cstat record --output-dir job -- solver -1 wait >out
    eventually test -e ready.0 -a -e ready.1
    kill -USR1 "$PID"
    finish
    assert_equal "$status" 0
    assert_equal "$(grep -c 'had 1 signal' out)" 2
    run -0 cstat report -i job
}

@test "Slurm: the batch script of the recipes finds the slow rank" {
    sed -n '/^#!.bin.bash$/,/^cstat report/p' "$ROOT/docs/recipes.md" >job.sh
    printf '#!/bin/sh\nexec solver 2\n' >app
    chmod +x app
    with_slurm sbatch --wait job.sh
    assert_slow_rank counts-1 2 4
    assert_contains "$(cat slurm-1.out)" "(job 1.0: 4 ranks on 1 host)"
    assert_matches "$(cat slurm-1.out)" 'page-faults .* rank 2 on node1'
    grep -q 'id=job' counts-1.html
}

@test "Slurm: signals reach the ranks, and a cancelled job is reported as partial" {
    cat >steps <<'END'
await() { until [ -e ready.0 ] && [ -e ready.1 ]; do sleep 0.1; done; rm ready.*; }
srun -n 2 --mpi=pmi2 cstat record --output-dir signalled -- solver -1 wait >out &
await; scancel --signal=USR1 1.0; wait
srun -n 2 cstat record --output-dir cancelled -- sh -c 'touch ready.$SLURM_PROCID; exec sleep 100' &
await; scancel --signal=TERM 2.0; wait
END
    with_slurm timeout 60 sh steps
    assert_equal "$(grep -c 'had 1 signal' out)" 2
    run -0 cstat report -i signalled
    run -125 cstat report -i cancelled
    assert_contains "$output" "ranks 0-1 on node1: killed by signal 15"
}
