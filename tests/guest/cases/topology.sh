# Rows by topology, on 2 sockets of 2 cores of 2 threads. Each socket is a node.
# machines: eight
# workloads: loop
# shellcheck shell=dash disable=SC2154,SC2016,SC2046 # $output; awk programs; words for `loop`

# assert_rows MODE LABELS BUSY: the rows with their CPU counts, and which one holds CPU 6's work.
assert_rows() {
    run 0 cstat -x, -a "$1" -e instructions:u taskset -c 6 loop $(seq 9)
    assert_equal "$(from_csv '{ print $1 ":" $2 }')" "$2"
    assert_equal "$(from_csv '$3 >= 20000008 { print $1 }')" "$3"
}

test_sockets_dies_and_nodes() {
    assert_rows --per-socket "S0:4 S1:4" S1
    assert_rows --per-die "S0-D0:4 S1-D0:4" S1-D0
    assert_rows --per-node "N0:4 N1:4" N1
}

test_cores_whose_ids_repeat_in_each_socket() {
    assert_rows --per-core "S0-D0-C0:2 S0-D0-C1:2 S1-D0-C0:2 S1-D0-C1:2" S1-D0-C1
}

test_chosen_cpus() {
    run 0 cstat -x, -A -C 1,5-6 -e instructions:u taskset -c 6 loop $(seq 9)
    assert_equal "$(from_csv '{ print $1 ":" ($2 >= 20000008) }')" "CPU1:0 CPU5:0 CPU6:1"
    run 0 cstat -x, --per-socket -C 1,5-6 -e cycles true
    assert_equal "$(from_csv '{ print $1 ":" $2 }')" "S0:1 S1:2"
}

test_percore_sums_the_threads_of_a_core() {
    run 0 cstat -x, -a -A -e armv8_pmuv3/inst_retired,percore=1/u taskset -c 7 loop $(seq 9)
    assert_equal "$(from_csv '{ print $1 ":" ($2 >= 20000008) }')" \
        "S0-D0-C0:0 S0-D0-C1:0 S1-D0-C0:0 S1-D0-C1:1"
    run 0 cstat -x, -a -A --percore-show-thread -e armv8_pmuv3/inst_retired,percore=1/u \
        taskset -c 7 loop $(seq 9)
    assert_equal "$(from_csv '$2 >= 20000008 { print $1 }')" "CPU6 CPU7"
}

test_each_socket_has_its_own_metrics() {
    run 0 cstat -x, -a --per-socket -e cs,cpu-clock,cycles sleep 1
    for cpus in $(from_csv '$9 == "CPUs utilized" { print $8 }'); do
        assert_between 3.9 "$cpus" 4.1
    done
    assert_matches "$(from_csv '$9 == "GHz" { print $8 }')" '^((0\.99|1\.00)[0-9] ?){2}$'
}

test_every_thread_of_the_machine() {
    start work naps 1000000
    napper=$PID
    start work threads 0 >ready
    eventually test -s ready
    run 0 cstat -x, -a --per-thread -e cs sleep 0.1
    assert_between 50 "$(from_csv "\$1 == \"work-$napper\" { print \$2 }")" 200
    assert_lacks "$output" "work-$PID,"
    run 0 cstat -a --per-thread -I 50 --interval-count 2 --summary --metric-only
    assert_matches "$output" "work-$napper +[0-9]"
}

test_cgroups_by_socket() {
    echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
    mkdir /sys/fs/cgroup/left /sys/fs/cgroup/right
    run 0 cstat -x, -a --per-socket -e faults --for-each-cgroup left,right sh -c '
        taskset -c 1 sh -c "echo 0 >/sys/fs/cgroup/left/cgroup.procs; exec work faults 1000"
        taskset -c 6 sh -c "echo 0 >/sys/fs/cgroup/right/cgroup.procs; exec work faults 2000"'
    assert_equal "$(from_csv '{ print $1 ":" $6 ":" int($3 / 1000) }')" \
        "S0:left:1 S0:right:0 S1:left:0 S1:right:2"
}
