# What every case shares. A test runs under busybox's `sh -e`, as root, in an empty directory.
# Afterwards its processes are killed, all CPUs are online and perf_event_paranoid is 2 again.
# shellcheck shell=dash disable=SC2034 # the cases use $output and $PID

fail() {
    echo "$*" >&2
    exit 1
}

# run STATUS COMMAND...: it must exit with STATUS. Both of its streams are in $output.
run() {
    local expected="$1" status=0
    shift
    output=$("$@" 2>&1) || status=$?
    printf '$ %s\n%s\n' "$*" "$output" # shown if the test fails
    [ "$status" = "$expected" ] || fail "expected status $expected, got $status"
}

# Run a command in the background. Its pid is in $PID.
start() {
    "$@" &
    PID=$!
}

# Repeat a command until it succeeds, for up to 5 seconds of the guest's time.
eventually() {
    local tries=0
    until "$@" 2>/dev/null; do
        [ $((tries += 1)) -lt 250 ] || fail "never happened: $*"
        sleep 0.02
    done
}

# shellcheck disable=SC2016 # the inner shell expands them
as_nobody() { su nobody -c 'exec "$0" "$@"' -- "$@"; }

set_paranoid() { echo "$1" >/proc/sys/kernel/perf_event_paranoid; }
set_cpu_online() { echo "$2" >"/sys/devices/system/cpu/cpu$1/online"; }

# The value in the row of an event, from CSV without a prefix: count_of EVENT [TEXT].
count_of() { echo "${2-$output}" | awk -F, -v event="$1" '$3 == event { print $1 }'; }

# Run an awk program over the CSV in $output, and join the lines that it prints with spaces.
from_csv() { echo "$output" | awk -F, "/^#/ { next } $1" | awk '{ printf "%s%s", gap, $0; gap = " " }'; }

assert_equal() { [ "$1" = "$2" ] || fail "expected '$2', got '$1'"; }
assert_contains() { case $1 in *"$2"*) ;; *) fail "expected '$2' in: $1" ;; esac }
assert_lacks() { case $1 in *"$2"*) fail "did not expect '$2' in: $1" ;; esac }
assert_matches() { echo "$1" | grep -Eq -- "$2" || fail "expected /$2/ in: $1"; }

# assert_between LOW VALUE HIGH, for any decimal numbers.
assert_between() {
    awk -v low="$1" -v value="$2" -v high="$3" \
        'BEGIN { exit !(value ~ /^-?[0-9]+(\.[0-9]+)?$/ && low + 0 <= value + 0 && value + 0 <= high + 0) }' ||
        fail "expected $1 <= $2 <= $3"
}
