#include "compare/live.h"

#include <stdio.h>
#include <sys/param.h>

#include "compare/commands.h"
#include "compare/schedule.h"
#include "compare/simulated.h"
#include "measure/progress.h"
#include "util/clock.h"
#include "util/proc.h"
#include "util/text.h"

#define FEWEST_TURNS 2
#define DEFAULT_SECONDS 10 /* or as many as there are commands */
#define TRIM_EVERY_MS 200

/* A run that kept more of its stderr than this is made again, unless it was long enough for that
 * not to matter: even written byte by byte, keeping it then cost under a hundredth of the time. */
#define HARMLESS_ERROR_BYTES 1024
#define HARMLESS_NS_PER_ERROR_BYTE 100000

/* The sides that take turns: all of them, or with --no-interleave one. */
struct batch {
    struct live_side *sides;
    uint32_t count;
    uint32_t turns; /* measured and finished */
};

struct live {
    struct measure *measure;
    const struct compare_settings *settings;
    struct comparison *comparison;
    struct commands commands;
    struct progress progress;
    struct error late_failure; /* of a cleanup; its code is 0 without one */

    /* The run in progress. */
    struct live_side *side;
    uint32_t number; /* from 1; 0 outside any run */
    bool is_warming_up, must_run_again, has_failed;
};

struct live *live_new(struct measure *measure, const struct compare_settings *settings,
                      struct comparison *comparison)
{
    struct live *live = xcalloc(1, sizeof(*live));
    *live = (struct live){measure, settings, comparison, .commands.streams = STREAMS_NONE};
    return live;
}

void live_free(struct live *live)
{
    if (live)
        commands_free(&live->commands);
    free(live);
}

static bool interleaves(const struct live *live)
{
    return !live->settings->is_sequential && live->commands.sides.length > 1;
}

/* Two sides that differ in nothing but their setup can only differ by what that leaves behind. */
static bool find_twins(const struct commands *commands, const struct live_side *twins[2])
{
    VEC_EACH (second, &commands->sides) {
        for (const struct live_side *first = commands->sides.items; first < second; first++) {
            twins[0] = first;
            twins[1] = second;
            if (text_equal(first->sampler.side->command, second->sampler.side->command) &&
                text_equal(first->own_input, second->own_input) &&
                text_equal(commands_hook_text(commands, first, HOOK_PRE),
                           commands_hook_text(commands, second, HOOK_PRE)) &&
                !text_equal(commands_hook_text(commands, first, HOOK_SETUP),
                            commands_hook_text(commands, second, HOOK_SETUP)))
                return true;
        }
    }
    return false;
}

static int check_setups(struct live *live, struct error *err)
{
    static const char remedy[] = "--no-interleave finishes each side before the next one's setup";
    note_list *notes = &live->measure->config.notes;
    const struct live_side *twins[2];
    if (!interleaves(live) || !commands_setups_differ(&live->commands))
        return 0;
    if (!find_twins(&live->commands, twins)) {
        note_add(notes, NOTE_INFO, 0,
                 "every --setup ran before the first run, so if one overwrites what another made, "
                 "both sides used the later one's; %s",
                 remedy);
        return 0;
    }
    AUTO_FREE char *fault = xasprintf(
        "%s and %s run the same command, and every --setup comes before the first run: the later "
        "one overwrites the earlier, so both sides measure the same thing",
        side_label(twins[0]->index).text, side_label(twins[1]->index).text);
    note_alert(notes, "%s; %s", fault, remedy);
    if (!live->comparison->gates.length)
        return 0;
    error_format(err, EINVAL, false, "%s", fault);
    return error_hint(err, "%s", remedy);
}

int live_prepare(struct live *live, struct error *err)
{
    struct commands *commands = &live->commands;
    /* First, or a descriptor that cstat opens could be mistaken for the one that --log-fd names. */
    TRY(outputs_check(&live->measure->outputs, err));
    TRY(commands_make(commands, live->settings, live->comparison, &live->measure->config, err));
    TRY(check_setups(live, err));
    return measure_prepare(live->measure, commands->launched.items, commands->launched.length, err);
}

static bool is_interrupted(const struct live *live)
{
    return runner_outcome(live->measure->runner)->interrupt;
}

/* "side B, run 3" */
static char *name_run(const struct live *live, const struct live_side *side)
{
    if (!live->number)
        return xasprintf("side %s", side_label(side->index).text);
    return xasprintf("side %s, %s %u", side_label(side->index).text,
                     live->is_warming_up ? "warm-up" : "run", live->number);
}

static int refuse_failure(struct live *live, struct run_exit exit, struct error *err)
{
    const int32_t timeout_ms = live->measure->config.options.timeout_ms;
    AUTO_FREE char *which = name_run(live, live->side);
    AUTO_FREE char *fate = exit.timed_out ? xasprintf("timed out after %d ms", timeout_ms)
                           : exit.signal  ? xasprintf("was killed by signal %d (%s)", exit.signal,
                                                      strsignal(exit.signal))
                                          : xasprintf("failed with status %d", exit.status);
    const bool lost_errors = live->side->discards_errors && !live->settings->show_output;
    live->has_failed = true;
    error_format(err, exit.timed_out ? ETIMEDOUT : ECANCELED, false, "%s: %s of '%.300s' %s", which,
                 live->is_warming_up ? "a warm-up" : "a run", live->side->sampler.side->command,
                 fate);
    error_format_hint(err, "--ignore-failure counts such runs like any other");
    return lost_errors ? error_hint(err, "its stderr was discarded; --show-output shows it")
                       : error_result(err);
}

static int review_errors(struct live *live, uint64_t elapsed_ns, struct error *err)
{
    const struct streams *streams = &live->commands.streams;
    const uint64_t bytes = live->side->discards_errors ? 0 : streams_count_errors(streams);
    if (!bytes)
        return 0;
    live->side->discards_errors = true;
    live->must_run_again = !live->is_warming_up && bytes > HARMLESS_ERROR_BYTES &&
                           bytes > elapsed_ns / HARMLESS_NS_PER_ERROR_BYTE;
    if (live->must_run_again)
        note_add(&live->measure->config.notes, NOTE_INFO, 0,
                 "a run was made again with its stderr discarded, as keeping that had slowed it");
    return streams_empty_errors(streams, err);
}

/* Warm-ups come here too, for their exit statuses. */
static int take_round(void *context, const struct round *round, struct error *err)
{
    struct live *live = context;
    struct aggregation *aggregation = live->measure->config.aggregation;
    if (is_interrupted(live))
        return 0;
    if ((round->exit.status || round->exit.timed_out) && !live->settings->ignore_failure)
        return refuse_failure(live, round->exit, err);
    TRY(review_errors(live, round->elapsed_ns, err));
    if (live->is_warming_up || live->must_run_again)
        return 0;
    TRY(region_check_found(&live->measure->config, err));
    aggregation_add_round(aggregation, round);
    sampler_add_run(&live->side->sampler, aggregation->run);
    function_counts_add_run(&live->side->sampler.side->functions, &live->measure->config, round);
    return 0;
}

static void trim_errors(void *context)
{
    streams_trim_errors(&((struct live *)context)->commands.streams);
}

int live_open(struct live *live, struct error *err)
{
    struct streams *streams = &live->commands.streams;
    const struct run_hooks hooks = {.context = live,
                                    .round = take_round,
                                    .say = measure_say,
                                    .tick = trim_errors,
                                    .tick_ms = TRIM_EVERY_MS};
    TRY(runner_open(live->measure->runner, &hooks, err));
    TRY(streams_start(streams, err));
    conditions_add(&live->measure->config, streams_describe(streams, STDOUT_FILENO),
                   streams_describe(streams, STDERR_FILENO));
    VEC_EACH (side, &live->commands.sides)
        sampler_update(&side->sampler);
    return events_check_required(live->measure, err);
}

static int run_hook(struct live *live, const struct live_side *side, enum hook hook,
                    struct error *err)
{
    struct run_exit exit = {0};
    if (side->hooks[hook] == NO_INDEX)
        return 0;
    TRY(runner_run_hook(live->measure->runner, side->hooks[hook], &exit, err));
    if (!exit.status || (is_interrupted(live) && hook != HOOK_CLEANUP))
        return 0;
    AUTO_FREE char *which = name_run(live, side);
    error_format(err, exit.signal == SIGINT ? EINTR : ECANCELED, false,
                 "%s: %s '%.300s' failed with status %d", which, hook_option_names[hook],
                 commands_hook_text(&live->commands, side, hook), exit.status);
    if (live->number || !interleaves(live) || side == live->commands.sides.items)
        return error_result(err);
    error_format_hint(err,
                      "all setups come before the first run, and all cleanups after the last;");
    return error_hint(err, "--no-interleave finishes each side before the next");
}

/* Setups and cleanups get an empty number. */
static void number_run(struct live *live, uint32_t number)
{
    char assignment[LAUNCHER_VARIABLE_SIZE];
    live->number = number;
    snprintf(assignment, sizeof(assignment), RUN_VARIABLE "=%s%.0u",
             number && live->is_warming_up ? "warmup-" : "", number);
    runner_set_variable(live->measure->runner, assignment);
}

static int run_side(struct live *live, struct live_side *side, struct error *err)
{
    live->side = side;
    do {
        const uint32_t command =
            side->discards_errors ? side->discarding_errors : side->keeping_errors;
        live->must_run_again = false;
        TRY(run_hook(live, side, HOOK_PRE, err));
        if (is_interrupted(live))
            return 0;
        TRY(commands_ready_files(side, err));
        TRY(runner_run_once(live->measure->runner, command, RUN_MEASURED, err));
        TRY(run_hook(live, side, HOOK_POST, err));
    } while (live->must_run_again && !is_interrupted(live));
    return 0;
}

/* `done` is the share of the work that the turns before this one were. */
static void show_progress(struct live *live, const struct batch *batch, uint32_t turns, double done,
                          uint32_t position)
{
    const int32_t asked =
        live->is_warming_up ? live->measure->config.options.warmup : live->settings->runs;
    const double share = (double)position / batch->count;
    const char *what = live->is_warming_up ? "warm-ups" : "runs";
    const struct side_label label = side_label(batch->sides->index);
    const char *whose = live->settings->is_sequential ? label.text : "each";
    if (asked)
        progress_show(&live->progress, (turns + share) / asked, "%u of %d %s of %s", turns, asked,
                      what, whose);
    else if (turns)
        progress_show(&live->progress, done * (turns + share) / turns, "%u runs of %s; at most",
                      turns, whose);
    else
        progress_show(&live->progress, share / FEWEST_TURNS, "the first run of %s; at least",
                      whose);
}

static int run_turn(struct live *live, struct batch *batch, struct schedule *schedule, double done,
                    struct error *err)
{
    schedule_begin_turn(schedule);
    number_run(live, schedule->turns);
    for (uint32_t i = 0; i < batch->count && !is_interrupted(live); i++) {
        show_progress(live, batch, schedule->turns - 1, done, i);
        TRY(run_side(live, &batch->sides[schedule->order[i]], err));
    }
    batch->turns += !live->is_warming_up && !is_interrupted(live);
    return 0;
}

static void restart_progress(struct live *live)
{
    progress_erase(&live->progress);
    live->progress = progress_start(!live->settings->show_output && !live->measure->outputs.quiet);
}

static int warm_up(struct live *live, struct batch *batch, struct error *err)
{
    const int32_t turns = live->measure->config.options.warmup;
    struct schedule schedule = schedule_new(batch->count, clock_now_ns());
    restart_progress(live);
    live->is_warming_up = true;
    for (int32_t done = 0; done < turns && !is_interrupted(live); done++)
        TRY(run_turn(live, batch, &schedule, 0, err));
    live->is_warming_up = false;
    return 0;
}

static double seconds_for(const struct live *live, const struct batch *batch)
{
    const double all = (double)live->commands.sides.length, asked = live->settings->max_seconds;
    return (asked > 0 ? asked : MAX(DEFAULT_SECONDS, all)) * batch->count / all;
}

static int run_turns(struct live *live, struct batch *batch, struct error *err)
{
    const struct compare_settings *settings = live->settings;
    const int32_t cap = settings->runs ? settings->runs : settings->max_runs;
    const uint32_t most = cap ? (uint32_t)cap : UINT32_MAX;
    const uint32_t least =
        MIN(most, (uint32_t)MAX(settings->runs + settings->min_runs, FEWEST_TURNS));
    /* The default time is too short for more than a few runs under valgrind. */
    const bool is_slow = live->comparison->is_simulated && settings->max_seconds <= 0;
    const uint32_t despite_time = is_slow ? FEWEST_SCATTERED_TURNS : 1;
    const double budget_ns = seconds_for(live, batch) * NS_PER_SECOND;
    const uint64_t start_ns = clock_now_ns();
    struct schedule schedule = schedule_new(batch->count, start_ns);
    if (settings->is_sequential)
        schedule.lone_side = batch->sides->index;
    restart_progress(live);
    for (double done = 0; done < 1 && !is_interrupted(live);) {
        TRY(run_turn(live, batch, &schedule, done, err));
        const bool is_clear = !settings->runs && (simulated_runs_agree(live->comparison) ||
                                                  schedule_may_stop(&schedule, live->comparison));
        const double by_time = (double)(clock_now_ns() - start_ns) / budget_ns;
        const double spent = is_clear ? 1 : MIN(by_time, (double)batch->turns / despite_time);
        done = MIN((double)batch->turns / least, MAX(spent, (double)batch->turns / most));
    }
    return 0;
}

static int set_up_and_run(struct live *live, struct batch *batch, struct error *err)
{
    number_run(live, 0);
    for (uint32_t i = 0; i < batch->count && !is_interrupted(live); i++) {
        batch->sides[i].needs_cleanup = true;
        TRY(run_hook(live, &batch->sides[i], HOOK_SETUP, err));
    }
    TRY(warm_up(live, batch, err));
    return run_turns(live, batch, err);
}

/* Whatever went wrong before. Only a second Ctrl-C leaves the rest undone. */
static void clean_up(struct live *live, const struct batch *batch)
{
    number_run(live, 0);
    for (uint32_t i = 0; i < batch->count && batch->sides[i].needs_cleanup; i++) {
        const bool was_interrupted = is_interrupted(live);
        struct error failure = {0};
        if (run_hook(live, &batch->sides[i], HOOK_CLEANUP, &failure) == 0)
            continue;
        if (!live->late_failure.code)
            live->late_failure = failure;
        if (failure.code == EINTR && was_interrupted)
            return;
    }
}

/* The runs of an unfinished turn are dropped, unless there is hardly anything else to show. */
static int run_batch(struct live *live, struct batch batch, struct error *err)
{
    const int result = set_up_and_run(live, &batch, err);
    progress_erase(&live->progress);
    clean_up(live, &batch);
    for (uint32_t i = 0; i < batch.count && batch.turns >= FEWEST_TURNS; i++)
        side_keep_runs(batch.sides[i].sampler.side, batch.turns);
    return result;
}

static int note_interrupt(struct live *live, struct error *err)
{
    note_list *notes = &live->measure->config.notes;
    uint32_t fewest = UINT32_MAX, most = 0;
    VEC_EACH (side, &live->commands.sides) {
        fewest = MIN(fewest, side->sampler.side->runs);
        most = MAX(most, side->sampler.side->runs);
    }
    if (!most)
        return error_set(err, EINTR, "interrupted before any run had finished");
    if (fewest == most)
        note_alert(notes, "interrupted after %u runs of each", most);
    else
        note_alert(notes, "interrupted after %u to %u runs of each", fewest, most);
    return 0;
}

/* The kernel carries the peak memory across an exec, and many sides make the launcher large. */
static void note_memory_floor(struct live *live)
{
    enum { FEWEST_SIDES_TO_MATTER = 100 };
    struct perf_stat_config *config = &live->measure->config;
    if (live->commands.sides.length < FEWEST_SIDES_TO_MATTER)
        return;
    AUTO_FREE char *kibibytes = proc_status_field(config->target.launcher, "VmHWM:");
    const double floor = kibibytes ? 1024 * strtod(kibibytes, NULL) : 0;
    VEC_EACH (side, &live->commands.sides)
        if (summary_of(&side_find(side->sampler.side, PEAK_MEMORY_NAME)->values).minimum <= floor)
            note_add(&config->notes, NOTE_WARNING, 0,
                     "with so many sides a command starts at %.1f MiB, so a " PEAK_MEMORY_NAME
                     " up to that is not its own",
                     floor / 0x1p20);
}

int live_run(struct live *live, struct error *err)
{
    const struct outcome *outcome = runner_outcome(live->measure->runner);
    const uint32_t all = (uint32_t)live->commands.sides.length;
    const uint32_t size = live->settings->is_sequential ? 1 : all;
    int result = 0;
    for (uint32_t first = 0; first < all && result == 0 && !outcome->interrupt; first += size)
        result = run_batch(live, (struct batch){&live->commands.sides.items[first], size}, err);
    VEC_EACH (side, &live->commands.sides)
        sampler_update(&side->sampler);
    live->measure->die_by_signal = outcome->interrupt;
    runner_begin_ending(live->measure->runner);
    if (result < 0 && outcome->exec_failed && live->side && !*err->hint &&
        !live->side->sampler.side->shell)
        return error_hint(err, "each command is one argument: put quotes around its words");
    TRY(result);
    note_memory_floor(live);
    return outcome->interrupt ? note_interrupt(live, err) : 0;
}

int live_check_cleanups(const struct live *live, struct error *err)
{
    if (!live || !live->late_failure.code)
        return 0;
    *err = live->late_failure;
    return error_result(err);
}

void live_explain_failure(const struct live *live)
{
    if (live && live->has_failed)
        streams_print_last_errors(&live->commands.streams);
}
