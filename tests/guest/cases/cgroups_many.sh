# --for-each-cgroup with -I keeps its size while 1,000 cgroups come and go.
# machines: newer
# shellcheck shell=dash disable=SC2016 # awk programs

V2=/sys/fs/cgroup

test_memory_and_descriptors_stay_flat_over_1000_cgroups() {
    echo +cpu >$V2/cgroup.subtree_control
    mkdir -p $V2/pods
    echo +cpu >$V2/pods/cgroup.subtree_control
    start cstat -I 100 --for-each-cgroup '^pods/.*' -e faults --format openmetrics -o metrics
    size() { echo "$(awk '/^VmHWM/ { print $2 }' "/proc/$PID/status") $(find "/proc/$PID/fd" | wc -l)"; }
    for batch in $(seq 20); do
        seq 50 | sed "s|^|$V2/pods/$batch-|" >names
        xargs mkdir <names
        eventually grep -q "pods/$batch-50" metrics
        xargs rmdir <names
        eventually sh -c '! grep -q cgroup=.pods metrics'
        size >>sizes
    done
    cat sizes
    peak() { sed -n "$1p" sizes | cut -d ' ' -f "$2" | sort -n | tail -n 1; }
    assert_between 0 "$(peak 11,20 1)" $(($(peak 1,10 1) + 32))
    assert_between 0 "$(peak 11,20 2)" $(($(peak 1,10 2) + 2))
}
