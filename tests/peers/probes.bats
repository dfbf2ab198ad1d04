#!/usr/bin/env bats
# Probes in programs that others built. A uprobe slows all who run its file, so these are copies.
# shellcheck disable=SC2154 # bats shares $output

load ../helpers
load ../syscalls

@test "Debian's python has a static probe for each collection" {
    needs_bpf
    cp "$(readlink -f /usr/bin/python3)" python
    collections() {
        PYTHONHOME=/usr cstat -x, -e sdt:./python:python:gc__start ./python -c \
            "import gc; gc.disable(); [gc.collect() for _ in range($1)]" 2>&1 | cut -d, -f1
    }
    assert_equal "$(($(collections 25) - $(collections 0)))" 25
}
