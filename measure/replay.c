/* replay.c - show a recording through the pipeline. */
#include "measure/measure.h"

#include "display/ranking.h"
#include "aggr/places.h"
#include "stat/perf/source.h"
#include "synth/recording.h"

struct replay {
    struct measure *measure;
    struct recording *recording;
    enum aggr_mode recorded_mode;
};

static void apply_options(struct stat_options *options, const struct stat_options *asked,
                          uint32_t undo)
{
    options->summary = asked->summary || (options->summary && !(undo & UNDO_SUMMARY));
    options->table = asked->table || (options->table && !(undo & UNDO_TABLE));
    options->scale = asked->scale && (options->scale || undo & UNDO_NO_SCALE);
    options->hide_zero |= asked->hide_zero;
    options->percore_show_thread |= asked->percore_show_thread;
    options->verbosity = asked->verbosity;
    options->sort = asked->sort;
    options->top = asked->top;

    if (undo & UNDO_AGGREGATION)
        aggr_mode_choose(options, AGGR_GLOBAL);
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
    if (config->options.rows_by)
        return has_cpus && !config->scopes.all.length
                   ? "it counted CPUs, so it has no counts by thread"
                   : NULL;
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
    struct measure *measure = replay->measure;
    struct perf_stat_config *config = &measure->config;
    const bool has_cpus = config->target.kind == TARGET_CPUS;
    if (measure->no_merge && has_cpus)
        TRY(measure_ask_mode(measure, AGGR_CPU, err));
    if (measure->asked_mode) {
        config->options.cache_level = asked->cache_level;
        aggr_mode_choose(&config->options, measure->asked_mode);
    }

    const char *obstacle = find_obstacle(config);
    if (obstacle && measure->asked_mode)
        return error_set(err, EINVAL, "cannot show those rows of %s: %s",
                         recording_name(replay->recording), obstacle);
    if (obstacle) {
        note_add(&config->notes, NOTE_LOST, 0, "cannot show the rows that were recorded: %s",
                 obstacle);
        aggr_mode_choose(&config->options, has_cpus ? AGGR_CPU : AGGR_GLOBAL);
    }
    if (config->options.aggregation == AGGR_THREAD && replay->recorded_mode != AGGR_THREAD &&
        config->options.inherit)
        note_add(&config->notes, NOTE_INFO, 0, "%s", INHERITED_COUNTS_NOTE);
    return 0;
}

static int choose_metrics(const struct replay *replay, struct error *err)
{
    struct measure *measure = replay->measure;
    struct metric_request *request = &measure->metrics.request;
    const struct recorded_settings recorded = recording_settings(replay->recording);
    request->no_threshold |= recorded.no_threshold;
    TRY(metric_options_replay(measure, recorded.definitions, err));
    if (recorded.as_columns && !request->lists.length && !request->transaction && !request->tree)
        metric_options_prefer_columns(measure);
    return 0;
}

static int check_options(const struct replay *replay, const struct stat_options *asked,
                         struct error *err)
{
    const struct stat_options *options = &replay->measure->config.options;
    const char *name = recording_name(replay->recording);
    if (asked->table && options->repeat == 1)
        return error_set(err, EINVAL, "--table lists repeated runs, and %s holds one", name);
    if (replay->measure->outputs.clear_intervals && !options->interval_ms)
        return error_set(err, EINVAL, "--interval-clear needs intervals, and %s has none", name);
    return 0;
}

/* A source may have summed over threads or CPUs by itself, as the recorded rows allowed. */
static int check_detail(const struct replay *replay, const struct round *round, struct error *err)
{
    const struct perf_stat_config *config = &replay->measure->config;
    const enum aggr_mode mode = config->options.aggregation;
    if (mode == replay->recorded_mode || mode == AGGR_GLOBAL)
        return 0;
    VEC_EACH (reading, &round->readings) {
        const struct counter *counter = &config->counters.items[reading->counter];
        const bool has_place = config->options.rows_by
                                   ? scope_ancestor(&config->scopes, reading->scope,
                                                    config->options.rows_by) != NO_INDEX
                                   : reading->cpu != ANY_CPU;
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
        pipeline_start(replay->measure);
        TRY(region_take_replayed(replay->measure, round, err));
    }
    return result < 0 ? result : region_check_replayed(replay->measure, err);
}

/* Whatever was whole before a fault is still shown. */
static int show(struct replay *replay, const struct stat_options *asked, uint32_t undo,
                struct error *err)
{
    struct measure *measure = replay->measure;
    struct error later;
    replay->recorded_mode = measure->config.options.aggregation;
    apply_options(&measure->config.options, asked, undo);
    if (!measure->syscalls.top)
        measure->syscalls.top = recording_settings(replay->recording).syscalls_top;
    TRY(check_options(replay, asked, err));
    TRY(region_options_replay(measure, asked, recording_name(replay->recording), err));
    TRY(choose_rows(replay, asked, err));
    TRY(choose_metrics(replay, err));
    TRY(pipeline_open(measure, recording_started_at_ns(replay->recording), err));
    TRY(ranking_check_key(&measure->config, err));
    const int result = show_rounds(replay, err);
    const int finished = pipeline_finish(measure, result < 0 ? &later : err);
    return result < 0 ? result : finished;
}

int replay_run(struct measure *measure, const char *path, uint32_t undo, struct aux_files *aux,
               struct error *err)
{
    const struct stat_options asked = measure->config.options;
    struct replay replay = {.measure = measure};
    int result = recording_open(&replay.recording, path, aux, &measure->config, err);
    if (result == 0)
        result = show(&replay, &asked, undo, err);
    recording_close(replay.recording);
    return result;
}
