#include "cli/commands/count.h"

#include "cli/commands/subcommand.h"
#include "cli/measure.h"
#include "cli/options/groups.h"
#include "cli/pipeline.h"
#include "cli/progress.h"
#include "util/clock.h"

struct counting {
    struct cli *cli;
    const struct count_listener *listener;
    struct progress progress;
};

#define TELL(listener, callback, ...)                                                              \
    ((listener)->callback ? (listener)->callback((listener)->context, __VA_ARGS__) : 0)

static int on_started(void *context, struct error *err)
{
    struct counting *counting = context;
    const struct stat_options *options = &counting->cli->config.options;
    counting->progress = progress_start(options->repeat > 1 && !options->interval_ms &&
                                        !options->verbosity && !counting->cli->outputs.quiet);
    pipeline_start(counting->cli);
    return TELL(counting->listener, started, err);
}

static int on_round(void *context, const struct round *round, struct error *err)
{
    struct counting *counting = context;
    const uint32_t runs = runner_outcome(counting->cli->runner)->runs;
    const int32_t repeat = counting->cli->config.options.repeat;
    TRY(TELL(counting->listener, round, round, err));
    TRY(pipeline_take_round(counting->cli, round, err));
    if (repeat > 1)
        progress_show(&counting->progress, (double)runs / repeat, "%u of %d runs", runs, repeat);
    return 0;
}

/* Whatever was measured before a failure is still shown. The first error is the one reported. */
static int run_and_finish(struct counting *counting, struct error *err)
{
    struct error later;
    int result = runner_run(counting->cli->runner, err);
    progress_erase(&counting->progress);
    const int listened = TELL(counting->listener, finished, result < 0 ? err->what : NULL,
                              result < 0 ? &later : err);
    result = result < 0 ? result : listened;
    const int shown = pipeline_finish(counting->cli, result < 0 ? &later : err);
    TRY(result < 0 ? result : shown);
    return events_check_required(counting->cli, err);
}

/* Only a total shows them, and `cstat trace` has none. */
static void note_wider_usage(struct cli *cli)
{
    struct perf_stat_config *config = &cli->config;
    const bool has_total = !config->options.interval_ms || config->options.summary;
    if (config->target.kind == TARGET_COMMAND && !config_covers_command(config) && has_total &&
        !cli->outputs.own_writer)
        note_add(&config->notes, NOTE_INFO, 0,
                 "the user and sys time and the peak memory are of all of the command and its "
                 "descendants, whatever -D, -i or --control left uncounted");
}

int count_run(struct cli *cli, const struct command *command, const struct count_listener *listener,
              struct error *err)
{
    struct counting counting = {.cli = cli, .listener = listener};
    const struct run_hooks hooks = {
        .context = &counting, .started = on_started, .round = on_round, .say = measure_say};
    TRY(measure_prepare(cli, command, command != NULL, err));
    TRY(pipeline_open(cli, clock_read_ns(CLOCK_REALTIME), err));
    TRY(runner_open(cli->runner, &hooks, err));
    TRY(events_check_required(cli, err));
    note_wider_usage(cli);
    TRY(TELL(listener, opened, err));
    return measure_conclude(cli, run_and_finish(&counting, err));
}

static int count_main(struct cli *cli, void *settings, char **args, struct error *err)
{
    const struct command command = {.argv = args};
    return count_run(cli, *args ? &command : NULL, &(struct count_listener){0}, err);
}

const struct subcommand count_command = {
    .name = "stat",
    .usage = "[options] [--] [COMMAND [ARGUMENT...]]",
    .summary = "Count what a command, a process or a machine does.",
    .options = (const struct option_use[]){COUNTING_OPTIONS, {0}},
    .run = count_main,
};
