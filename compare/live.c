#include "compare/live.h"

#include <sys/param.h>

#include "compare/sampler.h"
#include "compare/schedule.h"
#include "compare/streams.h"
#include "measure/progress.h"
#include "util/clock.h"
#include "util/text.h"

#define FEWEST_TURNS 2
#define TRIM_EVERY_MS 200

struct live_command {
    string_list words;
    struct sampler sampler;
    uint32_t failures_in_turn; /* which do not count if the turn is cut short */
};

struct live {
    struct measure *measure;
    const struct compare_settings *settings;
    struct comparison *comparison;
    VEC(struct live_command) commands;
    struct streams streams;
    struct progress progress;
    bool is_warming_up, has_failed;
    uint32_t turns; /* measured and finished */
};

struct live *live_new(struct measure *measure, const struct compare_settings *settings,
                      struct comparison *comparison)
{
    struct live *live = xcalloc(1, sizeof(*live));
    *live = (struct live){measure, settings, comparison, .streams = STREAMS_NONE};
    VEC_EACH (side, &comparison->sides)
        if (!side->recording)
            VEC_PUSH(&live->commands)->sampler = (struct sampler){&measure->config, side};
    return live;
}

void live_free(struct live *live)
{
    if (!live)
        return;
    VEC_EACH (command, &live->commands) {
        string_list_free(&command->words);
        sampler_free(&command->sampler);
    }
    VEC_FREE(&live->commands);
    streams_close(&live->streams);
    free(live);
}

static int split_commands(struct live *live, struct error *err)
{
    size_t under_shell = 0;
    VEC_EACH (command, &live->commands) {
        struct side *side = command->sampler.side;
        TRY(words_of_command(side->command, &command->words, &side->under_shell, err));
        under_shell += side->under_shell;
    }
    if (under_shell && under_shell < live->commands.length)
        note_add(&live->measure->config.notes, NOTE_WARNING, 0,
                 "only some commands ran under sh -c, whose own work is counted with theirs");
    return 0;
}

int live_prepare(struct live *live, struct error *err)
{
    struct command commands[MOST_SIDES];
    TRY(split_commands(live, err));
    /* First, or a descriptor that cstat opens could be mistaken for the one that --log-fd names. */
    TRY(outputs_check(&live->measure->outputs, err));
    TRY(streams_open(&live->streams, live->settings->input, live->settings->show_output, err));
    for (size_t i = 0; i < live->commands.length; i++)
        commands[i] = streams_command(&live->streams, live->commands.items[i].words.items);

    return measure_prepare(live->measure, commands, live->commands.length, err);
}

static int refuse_failure(struct live *live, const struct side *side, struct run_exit exit,
                          struct error *err)
{
    const char *when = live->is_warming_up ? "a warm-up of" : "a run of";
    live->has_failed = true;
    if (exit.timed_out)
        error_format(err, ETIMEDOUT, false, "%s '%s' timed out after %d ms", when, side->command,
                     live->measure->config.options.timeout_ms);
    else if (exit.signal)
        error_format(err, ECANCELED, false, "%s '%s' was killed by signal %d (%s)", when,
                     side->command, exit.signal, strsignal(exit.signal));
    else
        error_format(err, ECANCELED, false, "%s '%s' failed with status %d", when, side->command,
                     exit.status);
    return error_hint(err, "--ignore-failure counts such runs like any other");
}

/* Warm-ups come here too, for their exit statuses. */
static int take_round(void *context, const struct round *round, struct error *err)
{
    struct live *live = context;
    struct live_command *command = &live->commands.items[round->command];
    struct aggregation *aggregation = live->measure->config.aggregation;
    const bool failed = round->exit.status || round->exit.timed_out;
    if (runner_outcome(live->measure->runner)->interrupt)
        return 0;
    if (failed && !live->settings->ignore_failure)
        return refuse_failure(live, command->sampler.side, round->exit, err);
    if (live->is_warming_up)
        return 0;
    aggregation_add_round(aggregation, round);
    sampler_add_run(&command->sampler, aggregation->run);
    command->failures_in_turn = failed;
    return 0;
}

static void trim_errors(void *context)
{
    streams_trim_errors(&((struct live *)context)->streams);
}

int live_open(struct live *live, struct error *err)
{
    const struct run_hooks hooks = {.context = live,
                                    .round = take_round,
                                    .say = measure_say,
                                    .tick = trim_errors,
                                    .tick_ms = TRIM_EVERY_MS};
    TRY(runner_open(live->measure->runner, &hooks, err));
    VEC_EACH (command, &live->commands)
        sampler_update(&command->sampler);
    return events_check_required(live->measure, err);
}

static bool is_interrupted(const struct live *live)
{
    return runner_outcome(live->measure->runner)->interrupt;
}

static int run_turn(struct live *live, struct schedule *schedule, struct error *err)
{
    schedule_begin_turn(schedule);
    for (uint32_t i = 0; i < schedule->commands && !is_interrupted(live); i++) {
        TRY(streams_empty_errors(&live->streams, err));
        TRY(runner_run_once(live->measure->runner, schedule->order[i], RUN_MEASURED, err));
    }
    if (live->is_warming_up || is_interrupted(live))
        return 0;
    live->turns++;
    VEC_EACH (command, &live->commands)
        command->sampler.side->failed_runs += command->failures_in_turn;
    return 0;
}

static struct schedule new_schedule(const struct live *live)
{
    return schedule_new((uint32_t)live->commands.length, clock_now_ns());
}

static int warm_up(struct live *live, struct error *err)
{
    const int32_t turns = live->measure->config.options.warmup;
    struct schedule schedule = new_schedule(live);
    live->is_warming_up = true;
    for (int32_t done = 0; done < turns && !is_interrupted(live); done++) {
        progress_show(&live->progress, (double)done / turns, "%d of %d warm-ups", done, turns);
        TRY(run_turn(live, &schedule, err));
    }
    live->is_warming_up = false;
    return 0;
}

static int run_fixed_turns(struct live *live, struct error *err)
{
    const uint32_t turns = (uint32_t)live->settings->runs;
    struct schedule schedule = new_schedule(live);
    while (live->turns < turns && !is_interrupted(live)) {
        TRY(run_turn(live, &schedule, err));
        progress_show(&live->progress, (double)live->turns / turns, "%u of %u runs of each",
                      live->turns, turns);
    }
    return 0;
}

static int run_until_clear(struct live *live, struct error *err)
{
    const double asked = live->settings->max_seconds;
    const double seconds = asked > 0 ? asked : DEFAULT_MAX_SECONDS;
    const uint64_t start_ns = clock_now_ns();
    struct schedule schedule = new_schedule(live);
    for (double spent = 0; (spent < 1 || live->turns < FEWEST_TURNS) && !is_interrupted(live);) {
        TRY(run_turn(live, &schedule, err));
        if (schedule_may_stop(&schedule, live->comparison))
            break;
        spent = (double)(clock_now_ns() - start_ns) / NS_PER_SECOND / seconds;
        progress_show(&live->progress, spent, "%u runs of each; at most", live->turns);
    }
    return 0;
}

static int run_all(struct live *live, struct error *err)
{
    const bool shows_progress = !live->settings->show_output && !live->measure->outputs.quiet;
    live->progress = progress_start(shows_progress);
    TRY(warm_up(live, err));
    progress_erase(&live->progress);
    live->progress = progress_start(shows_progress);
    return live->settings->runs ? run_fixed_turns(live, err) : run_until_clear(live, err);
}

int live_run(struct live *live, struct error *err)
{
    const int result = run_all(live, err);
    const struct outcome *outcome = runner_outcome(live->measure->runner);
    progress_erase(&live->progress);
    VEC_EACH (command, &live->commands) {
        sampler_update(&command->sampler);
        side_keep_runs(command->sampler.side, live->turns);
    }
    live->measure->die_by_signal = outcome->interrupt;
    if (outcome->interrupt)
        note_add(&live->measure->config.notes, NOTE_WARNING, 0, "interrupted after %u runs of each",
                 live->turns);
    if (result < 0 && outcome->exec_failed && !*err->hint)
        return error_hint(err, "each command is one argument: put quotes around its words");
    TRY(result);
    if (live->turns < FEWEST_TURNS)
        return error_set(err, EINTR, "interrupted before each command had run twice");
    return 0;
}

void live_explain_failure(const struct live *live)
{
    if (live && live->has_failed)
        streams_print_last_errors(&live->streams);
}
