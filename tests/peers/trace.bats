#!/usr/bin/env bats
# cstat trace beside strace: the same calls in the same order, with the same errors and strings.
load ../helpers

# shellcheck disable=SC2016
SAME='
def from_strace(line):
    name, rest = line.split("(", 1)
    error = re.search(r"= -1 (E\w+)", rest)
    return name, error and error[1], rest
theirs = [from_strace(line) for line in open("strace.txt") if not line.startswith(("+++", "---"))]
ours = objects()
assert len(ours) > 15
assert [(o["name"], o.get("error")) for o in ours] == [call[:2] for call in theirs]
paths = 0
for o, (_, _, rest) in list(zip(ours, theirs))[1:]:
    for key, value in o["args"].items():
        if key.endswith("_path"):
            assert "<" + value.split(":[")[0].removesuffix(" (deleted)") in rest, (o, rest)
        elif key in ("filename", "pathname") and value.isprintable() and value[:2] != "0x":
            assert f"\"{value}\"" in rest, (o, rest)
            paths += 1
assert paths'

same_as_strace() {
    local collector
    strace -y -s 4096 -o strace.txt "$@" >stdout.txt 2>&1 || true
    for collector in ptrace bpf; do
        [[ $collector == ptrace ]] || ((EUID == 0)) || continue
        cstat trace --syscall-collector $collector -j -o "$BATS_TEST_TMPDIR/trace" "$@" \
            >stdout.txt 2>&1 || true
        check "$(<"$BATS_TEST_TMPDIR/trace")" "$SAME"
    done
}

@test "a static workload makes the calls that strace sees" {
    same_as_strace arguments paths
    same_as_strace arguments cold
}

@test "so do ordinary programs" {
    same_as_strace ls -l /etc/passwd /etc/apt /missing
    same_as_strace gzip -c /etc/passwd
}
