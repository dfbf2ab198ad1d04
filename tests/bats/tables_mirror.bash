# A mirror of the vendors' tables on loopback. Load it after helpers and sim.
# shellcheck shell=bash

start_mirror() {
    export no_proxy='*' INSTALLED=$XDG_DATA_HOME/cstat/pmu-events
    start python3 -B "$ROOT/tests/bats/tables_mirror.py" "$1"
    eventually test -s mirror.url
}

# fetch MODE MACHINE [OPTION...]
fetch() { CSTAT_TABLES_URL=$(cat mirror.url)/$1 on_machine "$2" cstat doctor --fetch-tables "${@:3}"; }

assert_nothing_installed() { assert_equal "$(find "$INSTALLED" -mindepth 1)" ""; }
