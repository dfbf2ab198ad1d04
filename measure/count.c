/* count.c - run a live measurement, and show its rounds. */
#include "measure/measure.h"

#include "display/ranking.h"
#include "measure/passes.h"
#include "measure/progress.h"
#include "util/clock.h"

struct counting {
    struct measure *measure;
    const struct count_listener *listener;
    struct progress progress;
    struct passes passes;
};

#define TELL(listener, callback, ...)                                                              \
    ((listener)->callback ? (listener)->callback((listener)->context, __VA_ARGS__) : 0)

static int on_started(void *context, struct error *err)
{
    struct counting *counting = context;
    const struct stat_options *options = &counting->measure->config.options;
    counting->progress = progress_start(options->repeat > 1 && !options->interval_ms &&
                                        !options->verbosity && !counting->measure->outputs.quiet);
    pipeline_start(counting->measure);
    return options->drilldown ? 0 : TELL(counting->listener, started, err);
}

static int on_round(void *context, const struct round *round, struct error *err)
{
    struct counting *counting = context;
    const int32_t repeat = counting->measure->config.options.repeat;
    TRY(TELL(counting->listener, round, round, err));
    TRY(pipeline_take_round(counting->measure, round, err));
    const uint32_t runs = counting->measure->config.aggregation->means.tally.runs;
    if (repeat > 1)
        progress_show(&counting->progress, (double)runs / repeat, "%u of %d runs", runs, repeat);
    return 0;
}

static int on_pass(void *context, const struct round *round, struct error *err)
{
    passes_take_round(&((struct counting *)context)->passes, round);
    return 0;
}

/* With --drilldown, the listener starts once it is known what is counted. */
static int run_passes(void *context, bool *has_round, struct error *err)
{
    struct counting *counting = context;
    struct error later;
    const int result = passes_run(&counting->passes, has_round, err);
    if (!*has_round)
        return result;
    if (counting->measure->config.options.drilldown && counting->passes.runs == 1)
        TRY(TELL(counting->listener, started, err));
    const int shown = on_round(counting, &counting->passes.joined, result < 0 ? &later : err);
    return result < 0 ? result : shown;
}

/* Whatever was measured before a failure is still shown. The first error is the one reported. */
static int run_and_finish(struct counting *counting, struct error *err)
{
    struct error later;
    int result = runner_run(counting->measure->runner, err);
    progress_erase(&counting->progress);
    passes_free(&counting->passes);
    const int listened = TELL(counting->listener, finished, result < 0 ? err->what : NULL,
                              result < 0 ? &later : err);
    result = result < 0 ? result : listened;
    const int shown = pipeline_finish(counting->measure, result < 0 ? &later : err);
    TRY(result < 0 ? result : shown);
    return events_check_required(counting->measure, err);
}

/* The usage is shown only under a total, which `cstat trace` never prints. */
static void note_wider_usage(struct measure *measure)
{
    struct perf_stat_config *config = &measure->config;
    const bool has_total = !config->options.interval_ms || config->options.summary;
    if (config->target.kind == TARGET_COMMAND && !config_covers_command(config) && has_total &&
        !measure->outputs.own_writer)
        note_add(&config->notes, NOTE_INFO, 0,
                 "the user and sys time and the peak memory are of all of the command and its "
                 "descendants, whatever -D, -i or --control left uncounted");
}

/* It slows a live service at once, so a note at the end would come too late. */
static void warn_of_ptrace(const struct measure *measure)
{
    const struct perf_stat_config *config = &measure->config;
    if (config->tracer && config->target.ids.length &&
        measure->syscalls.collector == COLLECTOR_AUTO)
        measure_say(NULL, "# cstat: warning: attaching with ptrace, as BPF is not available; that "
                          "stops the target twice in each syscall, and can slow it several times");
}

int count_run(struct measure *measure, const struct command *command,
              const struct count_listener *listener, struct error *err)
{
    struct counting counting = {
        .measure = measure, .listener = listener, .passes.measure = measure};
    struct run_hooks hooks = {
        .context = &counting, .started = on_started, .round = on_round, .say = measure_say};
    TRY(measure_prepare(measure, command, command != NULL, err));
    if (measure->config.options.in_passes) {
        hooks.round = on_pass;
        hooks.run_passes = run_passes;
    }
    TRY(pipeline_open(measure, clock_read_ns(CLOCK_REALTIME), err));
    task_options_finish(measure);
    TRY(runner_open(measure->runner, &hooks, err));
    TRY(events_check_required(measure, err));
    TRY(passes_check_counters(&measure->config, err));
    TRY(empty_table_foresee(measure, err));
    TRY(ranking_check_key(&measure->config, err));
    note_wider_usage(measure);
    simulated_suggest(&measure->config);
    /* Each variable costs instructions, and a recording may become a comparison's baseline. */
    if (simulated_has_counter(&measure->config.counters))
        runner_set_variable(measure->runner, RUN_VARIABLE "=0");
    TRY(TELL(listener, opened, err));
    warn_of_ptrace(measure);
    return measure_conclude(measure, run_and_finish(&counting, err));
}
