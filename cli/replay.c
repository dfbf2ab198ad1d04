#include "cli/replay.h"

#include "aggr/places.h"
#include "cli/pipeline.h"
#include "stat/sources/perf_source.h"
#include "synth/recording.h"

struct replay {
    struct cli *cli;
    struct recording *recording;
    enum aggr_mode recorded_mode;
};

static void apply_wishes(struct stat_options *options, const struct stat_options *asked,
                         uint32_t undo)
{
    options->summary = asked->summary || (options->summary && !(undo & UNDO_SUMMARY));
    options->table = asked->table || (options->table && !(undo & UNDO_TABLE));
    options->scale = asked->scale && (options->scale || undo & UNDO_NO_SCALE);
    options->hide_zero |= asked->hide_zero;
    options->percore_show_thread |= asked->percore_show_thread;
    options->verbosity = asked->verbosity;
    if (asked->syscalls_top)
        options->syscalls_top = asked->syscalls_top;
    if (undo & UNDO_AGGREGATION)
        options->aggregation = AGGR_GLOBAL;
}

static bool knows_level(const struct machine *machine, enum aggr_mode mode)
{
    if (mode == AGGR_CACHE)
        return machine_last_cache_level(machine) > 0;
    VEC_EACH (cpu, &machine->topology)
        if ((mode != AGGR_CLUSTER || cpu->cluster >= 0) && (mode != AGGR_NODE || cpu->node >= 0))
            return true;
    return false;
}

/* Why the recorded counts cannot be summed in the chosen mode, or NULL. */
static const char *find_obstacle(const struct perf_stat_config *config)
{
    const enum aggr_mode mode = config->options.aggregation;
    const bool has_cpus = config->target.kind == TARGET_CPUS;
    if (mode == AGGR_THREAD)
        return has_cpus ? "it counted CPUs, so it has no counts by thread" : NULL;
    if (mode != AGGR_GLOBAL && !has_cpus)
        return "it counted tasks, so it has no counts by CPU; record with -a or -C for those";
    if (!aggr_mode_is_topological(mode) || knows_level(&config->machine, mode))
        return NULL;
    return config->machine.topology.length
               ? "it lacks that level of its machine's topology"
               : "it has no topology of its machine, which perf leaves out of streams";
}

static int choose_rows(struct replay *replay, const struct stat_options *asked, struct error *err)
{
    struct cli *cli = replay->cli;
    struct perf_stat_config *config = &cli->config;
    const bool has_cpus = config->target.kind == TARGET_CPUS;
    if (cli->no_merge && has_cpus)
        cli->aggregations_asked |= 1U << AGGR_CPU;
    if (cli->aggregations_asked)
        config->options.cache_level = asked->cache_level;
    pipeline_choose_aggregation(cli);
    const char *obstacle = find_obstacle(config);
    if (obstacle && cli->aggregations_asked)
        return error_set(err, EINVAL, "cannot show those rows of %s: %s",
                         recording_name(replay->recording), obstacle);
    if (obstacle) {
        note_add(&config->notes, NOTE_LOST, 0, "cannot show the rows that were recorded: %s",
                 obstacle);
        config->options.aggregation = has_cpus ? AGGR_CPU : AGGR_GLOBAL;
    }
    if (config->options.aggregation == AGGR_THREAD && replay->recorded_mode != AGGR_THREAD &&
        config->options.inherit)
        note_add(&config->notes, NOTE_INFO, 0, "%s", INHERITED_COUNTS_NOTE);
    return 0;
}

static int choose_metrics(const struct replay *replay, struct error *err)
{
    struct cli *cli = replay->cli;
    struct metric_request *request = &cli->metrics.request;
    const struct recorded_metrics recorded = recording_metrics(replay->recording);
    request->no_threshold |= recorded.no_threshold;
    TRY(metric_options_replay(cli, recorded.definitions, err));
    if (recorded.as_columns && !request->lists.length && !request->transaction)
        metric_options_prefer_columns(cli);
    return 0;
}

static int check_wishes(const struct replay *replay, const struct stat_options *asked,
                        struct error *err)
{
    const struct stat_options *options = &replay->cli->config.options;
    const char *name = recording_name(replay->recording);
    if (asked->table && options->repeat == 1)
        return error_set(err, EINVAL, "--table lists repeated runs, and %s holds one", name);
    if (replay->cli->outputs.clear_intervals && !options->interval_ms)
        return error_set(err, EINVAL, "--interval-clear needs intervals, and %s has none", name);
    return 0;
}

/* A source may have summed over threads or CPUs by itself, as the recorded rows allowed. */
static int check_detail(const struct replay *replay, const struct round *round, struct error *err)
{
    const struct perf_stat_config *config = &replay->cli->config;
    const enum aggr_mode mode = config->options.aggregation;
    if (mode == replay->recorded_mode || mode == AGGR_GLOBAL)
        return 0;
    VEC_EACH (reading, &round->readings) {
        const struct counter *counter = &config->counters.items[reading->counter];
        const bool has_place =
            mode == AGGR_THREAD ? reading->thread != NO_INDEX : reading->cpu != ANY_CPU;
        if (!has_place && !counter->whole_target && !reading->not_counted && reading->value)
            return error_set(err, ENODATA, "%s has %s only as a sum; record it with these rows",
                             recording_name(replay->recording), counter->name);
    }
    return 0;
}

static int show_rounds(struct replay *replay, struct error *err)
{
    const struct round *round = NULL;
    int result = 0;
    while ((result = recording_next(replay->recording, &round, err)) > 0) {
        TRY(check_detail(replay, round, err));
        pipeline_start(replay->cli);
        TRY(pipeline_take_round(replay->cli, round, err));
    }
    return result;
}

/* Whatever was whole before a fault is still shown. */
static int show(struct replay *replay, const struct stat_options *asked, uint32_t undo,
                struct error *err)
{
    struct cli *cli = replay->cli;
    struct error later;
    replay->recorded_mode = cli->config.options.aggregation;
    apply_wishes(&cli->config.options, asked, undo);
    TRY(check_wishes(replay, asked, err));
    TRY(choose_rows(replay, asked, err));
    TRY(choose_metrics(replay, err));
    TRY(pipeline_open(cli, recording_started_at_ns(replay->recording), err));
    const int result = show_rounds(replay, err);
    const int finished = pipeline_finish(cli, result < 0 ? &later : err);
    return result < 0 ? result : finished;
}

int replay_run(struct cli *cli, const char *path, uint32_t undo, struct aux_files *aux,
               struct error *err)
{
    const struct stat_options asked = cli->config.options;
    struct replay replay = {.cli = cli};
    int result = recording_open(&replay.recording, path, aux, &cli->config, err);
    if (result == 0)
        result = show(&replay, &asked, undo, err);
    recording_close(replay.recording);
    return result;
}
