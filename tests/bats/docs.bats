#!/usr/bin/env bats
# The manual: its examples run, its links lead somewhere, and it knows every option.
load ../helpers

subcommands() { cstat --help | awk '/^Subcommands/ { on = 1 } on && /^  cstat / { print $2 }'; }

@test "every sh example in the docs runs" {
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        awk -v name="${page##*/}" '/^```/ { file = $0 == "```sh" ? name "." NR ".sh" : ""; next }
            file { print >file }' "$page"
    done
    examples=(*.sh)
    assert_between 10 "${#examples[@]}" 200
    for example in "${examples[@]}"; do
        mkdir "$example.d"
        (cd "$example.d" && bash -eo pipefail "../$example" >log 2>&1 </dev/null) ||
            fail "$example: $(cat "$example" "$example.d/log")"
    done
}

@test "links between the pages lead to files and headings that exist" {
    check "$ROOT" '
from pathlib import Path
root = Path(text.strip())
for page in [root / "README.md", *root.glob("docs/*.md")]:
    for file, _, heading in re.findall(r"\]\((?!\w+:)([^)#]*)(#([^)]*))?\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), (page, file)
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if heading else [""]
        assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles], (page, heading)
for page in root.glob("docs/*.md"):
    assert f"docs/{page.name}" in (root / "README.md").read_text(), page'
}

@test "each subcommand has a man page with all its options" {
    for subcommand in "" $(subcommands); do
        page=$(tr -d "\\" <"$CSTAT_BUILD/man/cstat${subcommand:+-$subcommand}.1")
        options=$(cstat ${subcommand:+"$subcommand"} --help | grep -oP '^  (-., |    )\K--[a-z_-]+')
        [[ $options ]]
        for option in $options; do assert_contains "$page" "$option"; done
    done
}

@test "perf's options that cstat lacks are refused by name and listed" {
    for option in --bpf-prog --iostat --record-tpebs --tpebs-mode; do
        assert_refused "perf's $option is not supported" "$option" true
        assert_contains "$(cat "$ROOT/docs/perf-differences.md")" "\`$option\`"
    done
}

@test "--complete offers options, subcommands, events, metrics and formats" {
    offers() { cstat --complete "$@" | cut -f1 | xargs; }
    assert_equal "$(offers --rep)" --repeat
    assert_equal "$(offers -r 5 rep)" report
    assert_equal "$(offers compare 'a b' --fail-)" "--fail-if --fail-undecided"
    assert_equal "$(offers -ae cs,task-c)" cs,task-clock
    assert_equal "$(offers --event=max_r)" --event=max_rss
    assert_equal "$(offers -M Summ)" Summary
    assert_equal "$(offers report --format ndj)" ndjson
    assert_equal "$(offers -o '')" :files
    assert_equal "$(offers -r 5 gz)" :programs
    assert_equal "$(offers gzip --re)" :files
}

@test "--help opens with five examples, and --help=TOPIC shows one group" {
    run -0 cstat --help
    assert_equal "$(sed -n '/^Examples:/,/^$/p' <<<"$output" | grep -c '^  cstat ')" 5
    for topic in $(grep -A1 '^--help=TOPIC' <<<"$output" | tail -n 1 | tr -d ,); do
        assert_matches "$(cstat --help="$topic" | tr '[:upper:]' '[:lower:]')" "^.$topic"
    done
    run -0 cstat --help=Time
    assert_contains "$output" --interval-print
    assert_lacks "$output" --event
    assert_refused "it has: events, " --help=nothing
}
