/* endings.c - the notes on runs that did not end by themselves, or not well. */
#include <string.h>

#include "stat/run/internal.h"

static void note_warmup(const struct workload *workload)
{
    struct runner *runner = workload->runner;
    note_list *notes = &runner->config->notes;
    if (workload->exit.timed_out)
        note_add(notes, NOTE_WARNING, 0, "a warm-up run was cut off after %d ms",
                 runner->config->options.timeout_ms);
    else if (workload->exit.status && !runner->outcome.interrupt)
        note_add(notes, NOTE_WARNING, 0, "a warm-up run exited with status %d",
                 workload->exit.status);
}

/* A signal is the usual way to stop counting a process or a machine, and leaves nothing out. */
static void note_interrupt(const struct workload *workload)
{
    struct runner *runner = workload->runner;
    const struct perf_stat_config *config = runner->config;
    const int number = runner->outcome.interrupt;
    const bool cuts_wait =
        config->options.wait_descendants && children_orphans_remain(&runner->children);
    if (workload->exit.was_interrupted && workload->exit.signal != number && !cuts_wait &&
        config->options.repeat == 1 && !config->options.in_passes)
        runner->handled_signal = number;
    if (runner->outcome.runs || !(workload->exit.was_interrupted || cuts_wait))
        return;
    runner->was_cut_short = true;
    if (config->target.kind == TARGET_COMMAND)
        note_alert(&runner->config->notes,
                   "the run was interrupted by signal %d (%s), so the counts are partial", number,
                   strsignal(number));
}

/* A series gets its alert at its end. A command that only times a count leaves nothing out. */
static void note_timeout(struct runner *runner)
{
    struct perf_stat_config *config = runner->config;
    AUTO_FREE char *text =
        xasprintf("the command timed out after %d ms and was ended", config->options.timeout_ms);
    runner->timed_out_runs++;
    if (config->options.repeat == 1 && config->target.kind == TARGET_COMMAND)
        note_alert(&config->notes, "%s", text);
    else
        note_add(&config->notes, NOTE_WARNING, 0, "%s", text);
}

void endings_note_run(struct workload *workload, enum run_purpose purpose)
{
    struct runner *runner = workload->runner;
    const struct run_exit *exit = &workload->exit;
    note_list *notes = &runner->config->notes;
    if (purpose == RUN_WARMUP) {
        note_warmup(workload);
        return;
    }
    if (exit->timed_out && runner->user_commands)
        note_timeout(runner);
    if (runner->outcome.interrupt)
        note_interrupt(workload);
    else if (exit->signal)
        note_add(notes, NOTE_WARNING, 0, "the command was killed by signal %d (%s)", exit->signal,
                 strsignal(exit->signal));
    if (workload->was_held_up)
        note_alert(notes, "the reader of the output held cstat up, and under ptrace that makes the "
                          "command wait too");
    if (workload->ended_unseen)
        note_alert(notes, "the command ended while the reader of the output held cstat up, and "
                          "the elapsed time includes that wait");
}

void endings_note_series(struct runner *runner)
{
    const struct outcome *outcome = &runner->outcome;
    const int32_t asked = runner->config->options.repeat;
    note_list *notes = &runner->config->notes;
    if (asked != 1 && outcome->failed_runs && !runner->was_cut_short)
        note_add(notes, NOTE_WARNING, 0,
                 "%u of %u runs failed, the first with status %d; the means include them",
                 outcome->failed_runs, outcome->runs, outcome->exit_status);
    if (asked != 1 && runner->timed_out_runs && runner->config->target.kind == TARGET_COMMAND)
        note_alert(notes, "%u of %u runs were cut off after %d ms; the means include them",
                   runner->timed_out_runs, outcome->runs, runner->config->options.timeout_ms);
    if (asked > 1 && runner->was_cut_short)
        note_alert(notes, "stopped during the first of %d runs", asked);
    else if (asked > 1 && outcome->runs < (uint32_t)asked)
        note_alert(notes, "stopped after %u of %d runs", outcome->runs, asked);
    /* No output has begun, so a note would reach no one. */
    if (outcome->interrupt && !runner->has_started) {
        AUTO_FREE char *line = xasprintf("cstat: signal %d (%s) came before anything was counted",
                                         outcome->interrupt, strsignal(outcome->interrupt));
        runner->hooks.say(runner->hooks.context, line);
    }
}
