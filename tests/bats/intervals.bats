#!/usr/bin/env bats
# -I and --control. That deadlines are met is checked in the guest, whose clock no load disturbs.
# shellcheck disable=SC2016,SC2154 # inner shells expand their own variables; bats sets $stderr
load ../helpers

setup() {
    common_setup
    needs_perf_events
    mkfifo control ack
    cat >send <<'END'
#!/bin/sh
echo "$*" >control
head -c 5 ack >>acks
END
    chmod +x send
}

has_rows() { (($(grep -c "$1" rows) >= $2)); }

@test "intervals add up to the summary, which CSV labels unless asked not to" {
    run -0 cstat -x, -I 5 --summary -e faults:u sh -c 'work faults 2000; sleep 0.05; work faults 2000'
    check "$output" '
*intervals, summary = rows()
assert summary[0] == "summary" and 4000 < int(summary[1]) == sum(int(r[1]) for r in intervals) < 4500
assert all(re.fullmatch(r"\d+\.\d{9}", r[0]) for r in intervals)'
    run -0 cstat -x, -I 1000 --summary --no-csv-summary -e faults:u true
    check "$output" 'assert len(rows()[-1]) == len(rows()[0]) - 1 == 7 and "summary" not in text'
    run -0 cstat -j -I 1000 --summary -e faults:u true
    check "$output" 'assert "interval" in objects()[0] and "interval" not in objects()[-1]'
    run -0 cstat -I 1000 --summary -e faults:u true
    assert_matches "$output" 'counts +unit events.*Performance counter stats.*seconds time elapsed'
}

@test "a rate uses its interval's real length, the short last one too" {
    needs_cpu_events
    run -0 cstat -j -C 0 -I 40 -e cpu-clock,duration_time sleep 0.05
    check "$output" '
ends = [0] + [o["interval"] for o in objects()[::2]]
for clock, duration, start, end in zip(objects()[::2], objects()[1::2], ends, ends[1:]):
    assert abs(float(duration["counter-value"]) - (end - start) * 1e9) < 2
    rate = float(clock["counter-value"]) / 1e3 / (end - start)
    assert abs(float(clock["metric-value"]) - rate) < 1e-3 * rate + 1e-5'
}

@test "missed deadlines make one longer interval and a note, not a burst" {
    start cstat -o rows -I 20 -e faults:u -p $$
    eventually has_rows faults 1
    kill -STOP "$PID"
    sleep 0.2
    seen=$(grep -c faults rows)
    kill -CONT "$PID"
    eventually has_rows faults $((seen + 3))
    kill "$PID"
    finish
    check "$(<rows)" '
ticks = [int(time) // 20000000 for time in re.findall(r"^ +(\d+)  ", text.replace(".", ""), re.M)]
assert len(set(ticks[:-1])) == len(ticks) - 1 and max(b - a for a, b in zip(ticks, ticks[1:])) >= 9
assert "missed deadlines" in text'
}

@test "--interval-count ends a run without a command, and lets a command finish" {
    run -0 cstat -x, -I 1 --interval-count 3 -e faults:u -p $$
    assert_equal "${#lines[@]}" 3
    run -7 cstat -x, -o rows -I 1 --interval-count 2 --summary -e faults:u \
        sh -c 'until test "$(grep -c faults rows)" = 2; do :; done 2>&-; work faults 5000; exit 7'
    check "$(<rows)" 'assert len(rows()) == 3 and int(rows()[2][1]) > 5000'
    assert_refused "--interval-count needs -I" --interval-count 1 true
}

@test "a timeout on a deadline adds no empty interval" {
    run -0 cstat -x, -I 30 --timeout 30 -e faults:u -p $$
    assert_equal "${#lines[@]}" 1
}

@test "std repeats its heading, and --interval-clear needs a terminal" {
    run -0 cstat -I 1 --interval-count 27 -e faults:u -p $$
    assert_equal "$(grep -n '^# *time' <<<"$output" | cut -d: -f1 | xargs)" "1 28"
    run -0 on_terminal cstat -I 1 --interval-count 3 --interval-clear -e faults:u -p $$
    check "$output" 'assert text.count("\x1b[H\x1b[2J#") == 3'
    assert_refused "terminal" -I 1 --interval-clear true
}

@test "-D -1 counts only between enable and disable, through FIFOs" {
    run -0 cstat -x, -D -1 --control fifo:control,ack -e faults:u sh -c \
        'work faults 4000; ./send enable; work faults 1000; ./send disable; work faults 4000'
    assert_between 1000 "$(count_of faults:u)" 1600
    assert_equal "${lines[*]:0:3}" "Events disabled Events enabled Events disabled"
    printf 'ack\n\0ack\n\0' | cmp - acks
}

@test "--control takes descriptors, also for an attached process, and outlives their end" {
    exec {commands}<>control {acks}<>ack
    start sh -c 'until test -e cue; do :; done; work faults 4000; ./send enable; work faults 1000'
    run -0 cstat -x, -D -1 --control "fd:$commands,$acks" -e faults:u -p "$PID" \
        sh -c 'touch cue; exec sleep 100'
    assert_between 1000 "$(count_of faults:u)" 1400
    cstat -x, --timeout 20000 -D -1 --control fd:0 -e faults:u -p $$ \
        sh -c 'until grep -q enabled said; do sleep 0.01; done; sleep 0.05' < <(printf enable) 2>said
    assert_contains "$(<said)" "Events enabled"
    assert_between 0 "$(count_of faults:u "$(<said)")" 100000
}

@test "one event can be switched by name, and one that stays off is not counted" {
    run -0 cstat -x, -D -1 --control fifo:control,ack -e faults:u,minor-faults:u sh -c \
        './send enable minor-faults:u; ./send enable nothing; work faults 1000'
    assert_equal "$(count_of faults:u)" "<not counted>"
    assert_between 1000 "$(count_of minor-faults:u)" 1700
    assert_matches "$output" "Event minor-faults:u enabled.*failed: can't find 'nothing' event"
}

@test "under -I each switch ends an interval, and those while disabled are not counted" {
    run -0 cstat -x, -o rows -I 100000 -D -1 --summary --control fifo:control,ack -e faults:u sh -c \
        './send enable; ./send ping; work faults 1000; ./send disable'
    check "$(<rows)" '
counts = [r[1] for r in rows()]
assert len(counts) == 4 and int(counts[1]) >= 1000 and counts[2] == "<not counted>", counts
assert counts[0] == "<not counted>" and counts[3] == counts[1], counts'
}

@test "ping, stop and evlist are acknowledged, and anything else is not" {
    run -0 cstat -x, -o rows --control fifo:control,ack -e faults:u,task-clock sh -c \
        'echo snapshot >control; ./send ping; ./send stop; ./send evlist; touch finished'
    assert_equal "${lines[*]}" "failed: unknown control command 'snapshot' faults:u task-clock"
    assert_equal "$(wc -c <acks)" 15
    [[ -e finished ]]
}

@test "a bad --control is refused before the command starts" {
    touch plain
    assert_refused "cannot open the FIFO 'absent'" --control fifo:absent touch ran
    assert_refused "'plain' is not a FIFO" --control fifo:plain touch ran
    assert_refused "descriptor 77 is not open for reading" --control fd:77 touch ran
    assert_refused "fd:CTL[,ACK] or fifo:CTL[,ACK]" --control control touch ran
    [[ ! -e ran ]]
}
