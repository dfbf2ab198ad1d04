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

test_bpf_counts_exactly_on_the_whole_machine_and_a_thread_that_never_leaves_its_cpu() {
    run 125 as_nobody cstat -a --per-process true
    run 0 cstat -x, -a --per-process --waits -e instructions:u -I 10 --summary \
        sh -c 'loop; exec waits spin 40'
    assert_between 3 "$(from_csv '$1 !~ /summary/ && $2 ~ /^waits-/ && $5 == "instructions:u" &&
        $3 > 100000 { n++ } END { print n }')" 9
    output=$(echo "$output" | sed -n 's/^ *summary,//p')
    assert_between 2000008 "$(from_csv '$1 ~ /^loop-/ && $4 == "instructions:u" { print $2 }')" \
        $(($(nproc) == 1 ? 2004000 : 2100000))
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
