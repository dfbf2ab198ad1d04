#!/usr/bin/env bats
# Sheets in LibreOffice and reports in Chromium. Both are too heavy for `make test-all`.
load ../helpers
load ../writers/writers

# convert FILE SEPARATOR_CODE LANGUAGE_ID: import it as a user in that locale would, formulas and all.
convert() {
    soffice "-env:UserInstallation=file://$PWD/profile" --headless --convert-to fods \
        --infilter="CSV:$2,34,76,1,,$3,false,true,false,false,false,-1,true" "$1"
}

@test "LibreOffice takes numbers as numbers and names as text, in English and German" {
    cp "$(command -v sleep)" ./=1+1
    start ./=1+1 60
    local options=(--format sheet --per-thread -p "$PID" -e "task-clock,duration_time,faults/name='@a;=2*3'/")
    eventually grep -qF =1+1 "/proc/$PID/comm"
    cstat "${options[@]}" -o english.csv true
    cstat "${options[@]}" -o german.csv -x ';' --decimal-comma true
    printf 'a\n=1+1\n' >control.csv
    convert english.csv 44 1033
    convert german.csv 59 1031
    convert control.csv 44 1033
    grep -q table:formula= control.fods
    read_back '
import xml.etree.ElementTree as tree
TABLE, OFFICE = ("{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}" % name for name in ("table", "office"))
for name, separator in ("english", ","), ("german", ";"):
    assert "table:formula=" not in load(f"{name}.fods")
    rows = list(tree.parse(f"{name}.fods").iter(TABLE + "table-row"))[1:]
    for written, row in zip(sheet(load(f"{name}.csv"), separator), rows):
        cells = [c for c in row for _ in range(int(c.get(TABLE + "number-columns-repeated", 1)))]
        for (title, text), cell in zip(written.items(), cells):
            if text and title not in ("thread", "notes"):
                assert cell.get(OFFICE + "value-type") == "float", (title, text)
                assert abs(float(cell.get(OFFICE + "value")) - float(text.replace(",", "."))) < 1e-9
    assert "=1+1</text:p>" in load(f"{name}.fods")'
}

@test "Chromium opens a report of 10,000 intervals, and finds all of it" {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update "--user-data-dir=$PWD/profile")
    ((EUID != 0)) || flags+=(--no-sandbox)
    cstat --format html -o report.html -a -I 1 --interval-count 10000 -e cpu-clock,cs,faults
    timeout 120 chromium "${flags[@]}" --dump-dom "file://$PWD/report.html" >parsed 2>log
    read_back '
written, parsed = report(load("report.html")), Page(load("parsed"))
assert len(parsed.table("times")) == 10000 and parsed.tables == written.tables
assert paths(parsed, "line") == paths(written, "line") != []'
}
