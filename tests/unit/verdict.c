/* Scripted threads through the profile to the sentence of --explain. */
#include <stdio.h>

#include "measure/verdict.h"
#include "tests/unit/unit.h"
#include "util/clock.h"
#include "util/text.h"

#define STEP_NS (PROFILE_STEP_MS * NS_PER_MS)

/* Each letter is one step: Running, Waiting for a CPU, Half of each, I/O, blocked (.), waking from
 * that at its end (!), Taking turns with another thread, or not alive ( ). */
struct part {
    const char *comm;
    uint32_t pid, tid;
    const char *steps;
};

static void act(struct task_report *report, char letter)
{
    uint64_t *figures = report->figures;
    figures[FIGURE_RUN] += letter == 'R'          ? STEP_NS
                           : strchr("HT", letter) ? STEP_NS / 2
                                                  : letter == '!';
    figures[FIGURE_WAIT_CPU] += letter == 'W' ? STEP_NS : letter == 'H' ? STEP_NS / 2 : 0;
    figures[FIGURE_BLOCKED] += strchr(".!I", letter) ? STEP_NS : letter == 'T' ? STEP_NS / 2 : 0;
    figures[FIGURE_SLEEPS] += letter == 'T' ? 10 : 0;
    report->was_uninterruptible = letter == 'I';
}

static void play(struct profile *profile, const struct part *parts)
{
    struct task_report reports[8] = {0};
    uint32_t threads[ARRAY_SIZE(reports)];
    memset(threads, -1, sizeof(threads));
    profile_begin_run(profile, 0, true);
    for (size_t step = 0; parts->steps[step]; step++) {
        for (size_t i = 0; parts[i].comm; i++) {
            struct task_report *report = &reports[i];
            if (parts[i].steps[step] == ' ')
                continue;
            if (!report->tid)
                *report = (struct task_report){.process = parts[i].pid,
                                               .tid = parts[i].tid,
                                               .pid = parts[i].pid,
                                               .start_ns = step * STEP_NS};
            snprintf(report->comm, TASK_NAME_SIZE, "%s", parts[i].comm);
            snprintf(report->process_comm, TASK_NAME_SIZE, "%s",
                     parts[parts[i].pid == parts->pid ? 0 : i].comm);
            act(report, parts[i].steps[step]);
            report->until_ns = (step + 1) * STEP_NS;
            profile_take(profile, &threads[i], report, true);
        }
        profile_end_step(profile, (step + 1) * STEP_NS, true);
    }
}

static void assert_says(const struct part *parts, const char *cause, const char *words)
{
    AUTO(profile_free) struct profile profile = {0};
    play(&profile, parts);
    AUTO(cast_free) struct cast cast = cast_of(&profile);
    const struct verdict verdict = verdict_of(&profile, &cast);
    AUTO_FREE char *sentence = verdict.sentence;
    if (!text_equal(verdict.cause, cause) || !strstr(sentence, words))
        fail_msg("expected %s, '%s'; got %s, '%s'", cause, words, verdict.cause, sentence);
}

#define SAYS(cause, words, ...) assert_says((const struct part[]){__VA_ARGS__, {0}}, cause, words)

static void a_spinner_is_blamed_and_not_its_parent_or_pool(void **state)
{
    SAYS("cpu", "Computing took 100% of the time, on 1.0 CPUs, mostly in gzip",
         {"sh", 1, 1, ".........!"}, {"gzip", 2, 2, "RRRRRRRRRR"});
    SAYS("cpu", "Computing took 100%", {"true", 1, 1, "    R     "});
    SAYS("cpu", "mostly in main", {"main", 1, 1, "RRRRRRRRRR"}, {"pool", 1, 2, ".........!"},
         {"pool", 1, 3, ".........!"});
    SAYS("cpu", "Computing", {"main", 1, 1, ".....RRRRR"}, {"helper", 1, 2, "RRRRR     "});
}

static void spinners_that_share_a_cpu_wait_for_it(void **state)
{
    SAYS("cpu_wait", "50% of the time: on average 2.0 threads were ready to run, and they got 1.0",
         {"a", 1, 1, "HHHHHHHHHH"}, {"b", 2, 2, "HHHHHHHHHH"});
}

static void a_sleep_is_that_of_the_youngest_that_wakes(void **state)
{
    SAYS("sleep", "Sleep took 80% of the time, with nothing to run, mostly in sleep",
         {"sh", 1, 1, ".......!.!"}, {"sleep", 2, 2, ".......!  "}, {"server", 3, 3, ".........."},
         {"gzip", 4, 4, "        RR"});
    SAYS("sleep", "mostly in sleep", {"sleep", 1, 1, "........R"});
}

static void io_is_told_as_what_was_seen(void **state)
{
    SAYS("io", "Uninterruptible sleep, which is usually I/O, took 80% of the time, mostly in db",
         {"sh", 1, 1, ".........."}, {"db", 2, 2, "RIIIIRIIII"});
}

static void threads_on_a_lock_take_turns(void **state)
{
    SAYS("turns", "2 threads of main had work but kept 1.0 CPUs busy", {"main", 1, 1, ".........!"},
         {"a", 1, 2, "TTTTTTTTTT"}, {"b", 1, 3, "TTTTTTTTTT"});
    SAYS("turns", "a lock", {"main", 1, 1, ".........!"}, {"a", 1, 2, "RRRRR     "},
         {"b", 1, 3, ".....RRRRR"});
}

static void a_serial_phase_is_not_taken_for_a_lock(void **state)
{
    SAYS("serial", "A serial tail: for 60% of the time only one thread had work, mostly ld",
         {"make", 1, 1, ".........!"}, {"cc1", 2, 2, "RRRR      "}, {"cc1", 3, 3, "RRRR      "},
         {"ld", 4, 4, "    RRRRRR"});
    SAYS("serial", "A serial phase", {"main", 1, 1, "RRRRRRR..!"}, {"pool", 1, 2, ".......RRR"},
         {"pool", 1, 3, ".......RRR"});
}

static void a_long_run_keeps_few_steps_and_all_its_time(void **state)
{
    static char steps[10001];
    AUTO(profile_free) struct profile profile = {0};
    uint64_t ns = 0;
    play(&profile, (const struct part[]){{"a", 1, 1, memset(steps, 'R', sizeof(steps) - 1)}, {0}});
    VEC_EACH (step, &profile.steps)
        ns += step->ns[PART_RUNNING];
    assert_in_range(profile.steps.length, 1024, 2048);
    assert_int_equal(ns, 10000 * STEP_NS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spinner_is_blamed_and_not_its_parent_or_pool),
        cmocka_unit_test(spinners_that_share_a_cpu_wait_for_it),
        cmocka_unit_test(a_sleep_is_that_of_the_youngest_that_wakes),
        cmocka_unit_test(io_is_told_as_what_was_seen),
        cmocka_unit_test(threads_on_a_lock_take_turns),
        cmocka_unit_test(a_serial_phase_is_not_taken_for_a_lock),
        cmocka_unit_test(a_long_run_keeps_few_steps_and_all_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
