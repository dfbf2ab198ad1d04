# -G and --for-each-cgroup, on both versions of cgroups. The tests build on one another's mounts.
# machines: one newer
# workloads: loop
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

V2=/sys/fs/cgroup

# Makes the cgroups, and a script that faults 1000 pages in web, 2000 in db/main and 4000 outside.
prepare() {
    mkdir -p "$1/web" "$1/db/main" "$1/idle"
    cat >load <<END
sh -c 'echo 0 >$1/web/cgroup.procs; exec work faults 1000'
sh -c 'echo 0 >$1/db/main/cgroup.procs; exec work faults 2000'
work faults 4000
END
}

prepare_v2() {
    echo +cpu >$V2/cgroup.subtree_control
    prepare $V2
}

# Each row's cgroup and its thousands.
thousands() { from_csv '{ print $4 ":" int($1 / 1000) }'; }

assert_cgroups_are_told_apart() {
    run 0 cstat -x, -a -e faults,faults,faults -G web,,db sh load
    assert_equal "$(thousands)" "web:1 :7 db:2"
    run 0 cstat -x, -a -e faults,minor-faults -G db/main sh load
    assert_equal "$(thousands)" "db/main:2 db/main:2"
    run 0 cstat -x, -a -e faults --for-each-cgroup web,db,/ sh load
    assert_equal "$(thousands)" "web:1 db:2 /:7"
    run 0 cstat -x, -a -e faults --for-each-cgroup '^db,w.b$' sh load
    assert_equal "$(thousands)" "db:2 db/main:2 web:1"
}

test_a_cgroup_that_the_kernel_refuses_is_explained() {
    mkdir $V2/early
    run 0 cstat -a -e faults -G early true
    assert_matches "$output" '^ +0 +faults +early|enable a controller first'
}

test_version_2() {
    prepare_v2
    assert_cgroups_are_told_apart
}

test_software_events_beside_hardware_are_not_scaled() {
    prepare_v2
    run 0 cstat -x, -a -e '{cycles,instructions},faults' -G web sh load
    assert_equal "$(from_csv '$3 == "faults" { print $6 }')" 100.00
}

test_an_idle_cgroup_reads_zero() {
    prepare_v2
    run 0 cstat -x, -a -I 50 --interval-count 2 -e faults,cycles,cpu-clock -G idle
    assert_equal "$(from_csv '{ print $2 }')" "0 0 0.00 0 0 0.00"
}

test_each_cgroup_has_its_own_groups_and_metrics() {
    prepare_v2
    set -- -x, -a -e '{cycles:u,instructions:u}' --for-each-cgroup web,idle \
        sh -c "echo 0 >$V2/web/cgroup.procs; sleep 0.1; exec loop 2 3 4 5"
    run 0 cstat "$@"
    assert_between 10000008 "$(from_csv '$3 == "instructions:u" && $4 == "web" { print $1 }')" 11000000
    run 0 cstat --metric-only "$@"
    assert_equal "$(from_csv '{ print $1 ":" $2 }')" "cgroup:insn per cycle web:0.50 idle:"
}

test_more_cgroups_than_the_soft_descriptor_limit() {
    prepare_v2
    seq 40 | sed "s|^|$V2/many|" | xargs mkdir
    run 0 sh -c "ulimit -Sn 32; cstat -x, -a -e faults --for-each-cgroup '^many' true"
    assert_equal "$(from_csv 'END { print NR }')" 40
    run 125 sh -c "ulimit -n 32; cstat -x, -a -e faults --for-each-cgroup '^many' true"
    assert_matches "$output" 'hard limit of 32 file descriptors is too low for 40 events'
}

test_mistakes_are_refused() {
    prepare_v2
    run 125 cstat -a -e faults -G nowhere true
    assert_contains "$output" "cannot open the cgroup 'nowhere'"
    run 125 cstat -a -e faults --for-each-cgroup '^nowhere' true
    assert_contains "$output" "no cgroup matches"
    run 125 cstat -a -e faults -G web,db true
    assert_contains "$output" "no event is left for the cgroup 'db'"
    run 125 cstat -e faults -G web true
    assert_contains "$output" "use -a or -C"
}

test_mesos_gets_the_cgroup_after_each_event() {
    prepare_v2
    ln -s /bin/cstat perf
    ./perf stat --all-cpus --field-separator , --log-fd 1 --event cycles --cgroup web \
        --event faults --cgroup web --event cycles --cgroup db --event faults --cgroup db -- sh load >rows
    output=$(cat rows)
    assert_equal "$(from_csv '{ print NF, $3, $4 }')" "8 cycles web 8 faults web 8 cycles db 8 faults db"
    assert_equal "$(from_csv '$3 == "faults" { print int($1 / 1000) }')" "1 2"
}

test_perfspect_gets_a_cgroup_key() {
    prepare_v2
    ln -s /bin/cstat perf
    run 0 ./perf stat -I 1000 -j --for-each-cgroup web,db -e '{cycles,instructions}' -e '{faults}' -- sh load
    assert_matches "$output" '"counter-value" : "2[0-9]{3}\.000000", "unit" : "", "event" : "faults", "cgroup" : "db", '
}

test_version_1() {
    mkdir v1
    mount -t cgroup -o perf_event cgroup v1
    prepare "$PWD/v1"
    assert_cgroups_are_told_apart
    rmdir v1/web v1/db/main v1/db v1/idle
}
