#!/usr/bin/env bats
# cstat compare beside hyperfine: the same command lines give the same runs and the same files.
# shellcheck disable=SC2016 # commands hold their own variables

load ../helpers

# both ARGUMENT...: each tool writes TOOL.json and TOOL.csv, and its commands may write TOOL.log.
both() {
    TOOL=theirs hyperfine --style none --export-json theirs.json --export-csv theirs.csv "$@" 2>/dev/null
    TOOL=ours cstat compare --quiet --no-interleave --export-json ours.json --export-csv ours.csv "$@"
}

# The keys in their order, the types, and all but the times.
assert_same_files() {
    check "" '
def shape(value):
    if isinstance(value, dict):
        return [(key, shape(member)) for key, member in value.items()]
    if isinstance(value, list):
        return list(map(shape, value))
    return float if isinstance(value, float) else value
ours, theirs = (shape(json.load(open(f"{tool}.json"))) for tool in ("ours", "theirs"))
assert ours == theirs, (ours, theirs)
ours, theirs = ([row[:1] + row[8:] if i else row for i, row in enumerate(csv.reader(open(f"{tool}.csv")))]
                for tool in ("ours", "theirs"))
assert ours == theirs, (ours, theirs)'
}

@test "hyperfine: the files have its keys and types" {
    both --runs 3 -N true 'sleep 0.001'
    assert_same_files
    both --runs 1 --command-name 'a "name", too' true
    assert_same_files
    both --runs 2 --ignore-failure -P status 0 2 'exit {status}'
    assert_same_files
}

@test "hyperfine: scans have its points, in its order" {
    both --runs 2 -L a 'x\,y,z' -L b 1,2 'true {a} {b}' 'true {b}{a}'
    assert_same_files
    both --runs 2 --parameter-scan delay 0.3 0.7 --parameter-step-size 0.2 'true {delay}'
    assert_same_files
}

@test "hyperfine: --no-interleave runs the hooks in its order" {
    both --runs 2 -w 1 --shell 'bash --norc' -P n 0 1 --setup 'echo setup {n} >>$TOOL.log' \
        --prepare 'echo prepare {n} >>$TOOL.log' --cleanup 'echo cleanup {n} >>$TOOL.log' \
        'echo $((2**{n})) >>$TOOL.log'
    assert_equal "$(cat ours.log)" "$(cat theirs.log)"
}
