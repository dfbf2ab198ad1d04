# --for-each-cgroup with -I, while cgroups come and go.
# machines: one newer
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

V2=/sys/fs/cgroup

prepare() {
    echo +cpu >$V2/cgroup.subtree_control
    mkdir -p $V2/pods
    echo +cpu >$V2/pods/cgroup.subtree_control
}

fault_in() { sh -c "echo 0 >$V2/pods/$1/cgroup.procs; exec work faults $2"; }

# The thousands of faults of each cgroup, over all intervals.
thousands() {
    from_csv '$4 == "faults" && $1 !~ /summary/ { sum[$5] += $2 }
        END { for (name in sum) print name ":" int(sum[name] / 1000) }' | xargs -n 1 | sort | xargs
}

# Three cgroups, of which the second takes the counters of the first, and one is made twice.
come_and_go() {
    start cstat -x, -I 100 --for-each-cgroup '^pods/.*' -e faults,cycles,branch-misses,duration_time "$@"
    sleep 0.5
    for pod in a:1000 b:2000 b:1000; do
        mkdir $V2/pods/${pod%:*} && sleep 0.3
        fault_in ${pod%:*} ${pod#*:}
        rmdir $V2/pods/${pod%:*} && sleep 0.5
    done
    mkdir $V2/pods/c $V2/pods/d && sleep 0.3
    rmdir $V2/pods/c && mkdir $V2/pods/c && sleep 0.3
    fault_in c 4000 && fault_in d 5000
    sleep 0.3
    kill -INT "$PID"
    wait "$PID" || true
    rmdir $V2/pods/c $V2/pods/d
}

test_new_cgroups_are_counted_and_removed_ones_dropped() {
    prepare
    come_and_go -o rows --define-metric 'double=2 * faults' --export openmetrics:metrics
    output=$(cat rows)
    assert_equal "$(thousands)" "pods/a:1 pods/b:3 pods/c:4 pods/d:5"
    last=$(tail -n 1 rows | cut -d, -f1)
    assert_equal "$(grep -F "$last," rows | cut -d, -f5 | grep . | sort | uniq -c | xargs)" "4 pods/c 4 pods/d"
    assert_equal "$(from_csv '$5 == "pods/d" && $4 == "faults" && $2 > 0 { print $8 / $2, $9; exit }')" "2 double"
    assert_matches "$(cat metrics)" 'cstat_events_total\{event="faults",cgroup="pods/d"\} 5[0-9]{3}'
    assert_lacks "$(cat metrics)" pods/a
}

test_a_recording_and_its_summary_keep_each_cgroup() {
    prepare
    come_and_go -o rows record -o pods.data
    run 0 cstat report -i pods.data -x,
    assert_equal "$output" "$(grep -v '^#\|^$' rows)"
    run 0 cstat report -i pods.data -x, --summary
    assert_equal "$(from_csv '$1 ~ /summary/ && $4 == "faults" { print $5 ":" int($2 / 1000) }')" \
        "pods/a:1 pods/b:3 pods/c:4 pods/d:5"
}

test_syscalls_say_that_they_cannot_follow() {
    prepare
    run 0 cstat -I 100 --interval-count 1 --for-each-cgroup '^pods$' -e syscall.read
    assert_contains "$output" "cgroups are matched once"
}

test_too_few_descriptors_are_reported() {
    prepare
    start sh -c "ulimit -n 40; exec cstat -I 100 --for-each-cgroup '^pods/.*' -e faults -o rows"
    sleep 0.5
    seq 30 | sed "s|^|$V2/pods/|" | xargs mkdir
    sleep 0.5
    seq 29 | sed "s|^|$V2/pods/|" | xargs rmdir
    sleep 0.5
    kill -INT "$PID"
    wait "$PID" || true
    rmdir $V2/pods/30
    assert_contains "$(cat rows)" "some new cgroups have no rows"
    assert_contains "$(grep faults rows | tail -n 1)" "pods/30"
}
