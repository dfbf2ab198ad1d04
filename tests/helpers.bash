# What every bats file shares. Each test runs in an empty directory that any user may write to.
# shellcheck shell=bash disable=SC2154,SC2034 # bats shares $output, $stderr and $status

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CSTAT_BUILD=${CSTAT_BUILD:-$ROOT/build}
CSTAT=${CSTAT:-$CSTAT_BUILD/cstat}
WORKLOADS=$CSTAT_BUILD/tests
# The system's programs come before a version manager's wrappers: those are slow, lack the modules
# that `make deps` installs, and make a different number of calls in each run.
PATH=$(dirname "$CSTAT"):$WORKLOADS:/usr/bin:$PATH
export ROOT CSTAT WORKLOADS LC_ALL=C PERF_CONFIG=/dev/null

# A file with its own setup or teardown calls these first and last.
common_setup() {
    SCRATCH=$(mktemp -d /tmp/cstat-test.XXXXXX)
    chmod 777 "$SCRATCH"
    cd "$SCRATCH" || return
    mkdir -m 777 .reports
    # A report must fail the test even where the exit status is expected to be an error.
    export ASAN_OPTIONS=log_path=$SCRATCH/.reports/asan:allocator_may_return_null=1
    export UBSAN_OPTIONS=log_path=$SCRATCH/.reports/ubsan
    export LSAN_OPTIONS=suppressions=$SCRATCH/.leaks:print_suppressions=0
    echo leak:argz_add_sep >.leaks # in glibc, when $LOCPATH is set
    # No test sees the user's own tables, or fetches any from the network.
    export XDG_DATA_HOME=$SCRATCH/.data CSTAT_TABLES_URL=file:///nonexistent
    STARTED=()
}

common_teardown() {
    local pid reports
    for pid in "${STARTED[@]}"; do
        if kill -KILL "$pid" 2>/dev/null; then wait "$pid" 2>/dev/null || true; fi
    done
    reports=$(cat "$SCRATCH"/.reports/* 2>/dev/null || true)
    cd / && rm -rf "$SCRATCH"
    [[ -z $reports ]] || fail "$reports"
}

setup() { common_setup; }
teardown() { common_teardown; }

fail() {
    echo "$*" >&2
    return 1
}

# Run a command in the background until the test ends. Its pid is in $PID.
start() {
    "$@" 3>&- &
    PID=$!
    STARTED+=("$PID")
}

# Wait for what `start` started, and put its exit status in $status.
finish() {
    status=0
    wait "${1:-$PID}" || status=$?
}

# Repeat a command until it succeeds, for up to 20 seconds.
eventually() {
    local tries
    for ((tries = 0; tries < 1000; tries++)); do
        "$@" 2>/dev/null && return
        sleep 0.02
    done
    fail "never happened: $*"
}

# Run a command without privilege. The checkout may be closed to other users, so the programs
# named among the arguments are copied here first.
as_nobody() {
    if ((EUID != 0)); then
        "$@"
        return
    fi
    local program
    mkdir -p "$SCRATCH/.bin"
    for program in "$CSTAT" "$WORKLOADS"/*; do
        [[ ! -f $program || $* != *"${program##*/}"* ]] || cp -n "$program" "$SCRATCH/.bin/"
    done
    setpriv --reuid 65534 --regid 65534 --clear-groups env PATH="$SCRATCH/.bin:/usr/bin:/bin" "$@"
}

# Root keeps its other privileges.
without_bpf() {
    if ((EUID == 0)); then setpriv --bounding-set=-bpf,-sys_admin "$@"; else "$@"; fi
}

paranoid_level() { cat /proc/sys/kernel/perf_event_paranoid; }
needs_root() { ((EUID == 0)) || skip "needs root"; }
# A container may refuse even root, so these ask the kernel.
needs_perf_events() { "$WORKLOADS/tasks" may-count user || skip "perf_event_open is refused"; }
needs_kernel_events() { "$WORKLOADS/tasks" may-count kernel || skip "may not count the kernel"; }
needs_cpu_events() { "$WORKLOADS/tasks" may-count cpus || skip "may not count whole CPUs"; }

# Run a command with tracefs mounted for it alone, unless the machine has it mounted.
with_tracefs() {
    # shellcheck disable=SC2016
    unshare -m sh -ec 'mountpoint -q "$0" || mount -t tracefs nodev "$0"; exec "$@"' \
        /sys/kernel/tracing "$@"
}

needs_tracepoints() {
    needs_root
    with_tracefs test -d /sys/kernel/tracing/events/syscalls || skip "no syscall tracepoints"
}

# Run a command with a terminal for its three streams.
on_terminal() { TERM=xterm script -qefc "$(printf '%q ' "$@")" /dev/null; }

# The value in the row of an event, from CSV without a prefix: count_of EVENT [TEXT].
count_of() { awk -F, -v event="$1" '$3 == event { print $1 }' <<<"${2-$output}"; }

assert_equal() { [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"; }
assert_contains() { [[ $1 == *"$2"* ]] || fail "expected '$2' in: $1"; }
assert_lacks() { [[ $1 != *"$2"* ]] || fail "did not expect '$2' in: $1"; }
assert_matches() { [[ $1 =~ $2 ]] || fail "expected /$2/ in: $1"; }

# assert_between LOW VALUE HIGH, for any decimal numbers.
assert_between() {
    assert_matches "$2" '^-?[0-9]+(\.[0-9]+)?$'
    awk -v low="$1" -v value="$2" -v high="$3" 'BEGIN { exit !(low <= value && value <= high) }' ||
        fail "expected $1 <= $2 <= $3"
}

# assert_refused MESSAGE ARGUMENT...: cstat fails by itself, and says this.
assert_refused() {
    run -125 cstat "${@:2}"
    assert_contains "$output" "$1"
}

# Check text with Python: `text` is the text, and `rows()` and `objects()` parse it as CSV and as
# JSON lines. check TEXT 'assert ...'
check() {
    python3 -c '
import csv, io, json, re, sys
text = sys.stdin.buffer.read().decode()
def rows(separator=","):
    lines = [line for line in io.StringIO(text, newline="") if line.strip() and line[0] != "#"]
    return list(csv.reader(lines, delimiter=separator, strict=True))
def objects():
    return [json.loads(line) for line in text.split("\n") if line]
exec(sys.argv[1])' "$2" <<<"$1" || fail "in: $1"
}

# False for a build of `make BPF=no`.
built_with_bpf() { ! grep -q 'this cstat was built without it' < <(cstat --syscall-collector bpf -s true 2>&1); }
