# For bats files that use the simulated machines. Load it after helpers.
# shellcheck shell=bash

# on_machine MACHINE COMMAND...
on_machine() { CSTAT_BUILD=$CSTAT_BUILD "$ROOT/tests/sim/on-machine" "$@"; }

# Copy a machine to ./machine, to be changed and used as `on_machine ./machine`.
copy_machine() { cp -r "$CSTAT_BUILD/tests/sim/$1" machine; }
