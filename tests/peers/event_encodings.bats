#!/usr/bin/env bats
# The kernel's own tables, beside what perf 6.12 opened for each of their core events.
load ../helpers
load ../sim/sim

setup() {
    common_setup
    [[ -d $CORPUS/pmu-events ]] || skip "needs the corpus"
    export CSTAT_PMU_EVENTS=$CORPUS/pmu-events SIM_ANY_EVENT=1
}

matches_oracle() {
    export ORACLE=$ROOT/tests/sim/oracle/$1.json
    names=$(python3 -c 'import json, os
print(",".join(json.load(open(os.environ["ORACLE"]))["event_encodings"]))')
    run -0 on_machine "$1" cstat -vv -e "$names" true
    check "$output" '
import os
wanted = json.load(open(os.environ["ORACLE"]))["event_encodings"]
opened = {name: (int(kind), int(config, 16), int(config1, 16)) for name, kind, config, config1 in
          re.findall(r"perf_event_open (\S+): type (\d+) config (\S+) config1 (\S+)", text)}
wrong = {name: (opened.get(name), encoding) for name, encoding in wanted.items()
         if opened.get(name) != tuple(int(part, 0) for part in (encoding + ":0").split(":")[:3])}
assert len(wanted) > 150 and not wrong, wrong'
}

@test "every event of Skylake-SP has perf's encoding" { matches_oracle skylakex; }
@test "every event of Sapphire Rapids has perf's encoding" { matches_oracle sapphirerapids; }
@test "every event of Alder Lake has perf's encoding" { matches_oracle alderlake; }
@test "every event of Zen 1 has perf's encoding" { matches_oracle amdzen1; }
@test "every event of Zen 4 has perf's encoding" { matches_oracle amdzen4; }

@test "on the other models, every listed event resolves" {
    for machine in icelake amdzen5 neoverse-n1 neoverse-n2; do
        names=$(on_machine $machine cstat list --raw-dump --deprecated pmu | xargs | tr ' ' ,)
        run -0 on_machine $machine cstat -x';' -e "$names" true
        ((${#lines[@]} > 100))
    done
}
