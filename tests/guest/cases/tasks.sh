# Rows by process with a real PMU, and on the whole machine.
# machines: one newer
# workloads: loop waits
# shellcheck shell=dash disable=SC2154,SC2016 # $output; awk programs

value_of() { from_csv '$1 ~ /^'"$1"'$/ && $4 == "'"$2"'" { print $2 }'; }

test_each_process_has_its_exact_instructions_without_privilege() {
    run 0 as_nobody cstat -x, --per-process -e instructions:u,cycles:u sh -c 'loop; loop; exit'
    assert_lacks "$output" "# cstat"
    assert_equal "$(value_of 'loop-[0-9]+' instructions:u | wc -w)" 2
    # Each has the shell's work between the fork and the exec too.
    for count in $(value_of 'loop-[0-9]+' instructions:u); do
        assert_between 2000008 "$count" $(($(nproc) == 1 ? 2004000 : 2100000))
    done
}

test_bpf_gives_each_process_of_the_machine_its_instructions() {
    run 125 as_nobody cstat -a --per-process true
    run 0 cstat -x, -a --per-process --waits -e instructions:u sh -c 'loop; sleep 0.01; exit'
    assert_between 2000008 "$(value_of 'loop-[0-9]+' instructions:u)" \
        $(($(nproc) == 1 ? 2004000 : 2100000))
}

# A test of its own, as the emulator's CPUs share one instruction counter: a spinner on one would
# be added to an exact count on another.
test_bpf_counts_a_process_that_was_running_already() {
    # Beside a spinner the emulator can take ten seconds to load BPF, so this one never ends.
    start waits spin 1000000000
    eventually sh -c "grep -q spinner /proc/$PID/task/*/comm"
    run 0 cstat -x, -a --per-process --waits -e instructions:u sleep 0.01
    assert_between 100000 "$(value_of "waits-$PID" instructions:u)" 2000000000
}

test_a_group_that_a_clock_leads_counts_its_instructions_by_process() {
    for user in env as_nobody; do
        run 0 "$user" cstat -x, --per-process -e '{task-clock,instructions:u}' sh -c 'loop; exit'
        assert_between 2000008 "$(value_of 'loop-[0-9]+' instructions:u)" \
            $(($(nproc) == 1 ? 2004000 : 2100000))
    done
}

test_a_setuid_program_keeps_its_privilege() {
    cp /bin/waits suid
    chown 1 suid
    chmod 4755 suid
    run 0 as_nobody cstat --per-comm -e task-clock sh -c './suid sleep 300 & sleep 0.15
        grep Uid /proc/$!/status; wait $!'
    assert_matches "$output" 'Uid:.65534.1.1.1'
    assert_contains "$output" "did not follow suid"
}
