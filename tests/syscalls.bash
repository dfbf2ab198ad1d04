# What the tests of the syscall and function counters share. Load it after helpers.
# shellcheck shell=bash disable=SC2154,SC2034 # bats shares $output and $status

may_use_bpf() { ((EUID == 0)) && [[ -e /sys/kernel/btf/vmlinux && -z $(bpf_refusal) ]]; }
# Only a refusal of privilege is a reason to skip; any other failure must show.
bpf_refusal() { cstat --syscall-collector bpf -e syscall.read true 2>&1 | grep -E 'CAP_BPF|built without' || true; }
needs_bpf() { may_use_bpf || skip "may not use BPF"; }
needs_ptrace_attach() {
    ((EUID == 0)) || [[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) != [1-3] ]] ||
        skip "may not attach with ptrace"
}

# Run a function with $COLLECTOR set to each collector that this user has.
under_each_collector() {
    local COLLECTOR=ptrace
    echo "under ptrace"
    "$@"
    if may_use_bpf; then
        COLLECTOR=bpf
        echo "under bpf"
        "$@"
    fi
}

counted() { cstat --syscall-collector "$COLLECTOR" "$@"; }

# assert_counts TEXT NAME=VALUE...: rows of CSV, without "syscall."; an empty value means no row.
assert_counts() {
    local pair
    for pair in "${@:2}"; do
        [[ $(count_of "syscall.${pair%=*}" "$1") == "${pair#*=}" ]] || fail "expected $pair in: $1"
    done
}

# Start a workload that says "ready" and waits for its input, which `release` gives it.
start_waiting() {
    rm -f input ready
    mkfifo input
    exec {INPUT}<>input
    start sh -c 'exec "$@" <input >ready' sh "$@"
    TARGET=$PID
    eventually grep -q ready ready
}

all_asleep() { ! grep -qv ') S ' /proc/"$1"/task/*/stat; }

release() { echo >&"$INPUT"; }

# Start a cstat command line with its counts in the file "counts", and wait until it is counting.
start_counting() {
    rm -f control ack
    mkfifo control ack
    exec {CONTROL}<>control {ACK}<>ack
    start cstat --syscall-collector "${COLLECTOR:-auto}" -x, -o counts --control fifo:control,ack "$@"
    COUNTER=$PID
    control ping
}

control() {
    echo "$*" >&"$CONTROL"
    read -r -t 20 -u "$ACK" _
}
