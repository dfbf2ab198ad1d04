# perf's own tests of its CSV and JSON, as Debian installs them, with cstat under perf's name.
# machines: eight
# files: /bin/bash /usr/lib/perf-core/tests/shell /usr/bin/python3
# files: /usr/lib/python3.*/*.py /usr/lib/python3.*/collections /usr/lib/python3.*/encodings
# files: /usr/lib/python3.*/json /usr/lib/python3.*/re
# shellcheck shell=dash disable=SC2154 # $output

# assert_passes SCRIPT CHECKS: it must succeed in so many checks, and skip none.
assert_passes() {
    ln -s /bin/cstat perf
    run 0 env PATH="$PWD:$PATH" "/usr/lib/perf-core/tests/shell/$1"
    assert_between "$2" "$(echo "$output" | grep -c '\[Success\]')" 100
    assert_lacks "$output" "Skip"
}

test_csv_output() { assert_passes stat+csv_output.sh 10; }
test_json_output() { assert_passes stat+json_output.sh 10; }

test_csv_summary() {
    assert_passes stat+csv_summary.sh 0
    # That script would also pass without any output.
    run 0 ./perf stat -e cycles -x' ' -I1000 --interval-count 1 --summary
    assert_matches "$output" '^summary [0-9]+  cycles [0-9]+ 100.00'
}
