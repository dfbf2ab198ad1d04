/* replay.c - show a recording, or those of a job, through the pipeline. */
#include "measure/measure.h"

#include "aggr/places.h"
#include "display/ranking.h"
#include "measure/job_table.h"
#include "stat/perf/source.h"
#include "synth/recording.h"
#include "util/text.h"

struct replay {
    struct measure *measure;
    const char *name;
    uint64_t started_at_ns;
    struct recorded_settings settings;
    struct recording *recording; /* or else the next two */
    struct job *job;
    struct job_table job_table;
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

static bool is_of_several_hosts(const struct replay *replay)
{
    return replay->job && job_facts(replay->job).has_several_hosts;
}

/* Why the recorded counts cannot be summed in the chosen mode, or NULL. */
static const char *find_obstacle(const struct replay *replay)
{
    const struct perf_stat_config *config = &replay->measure->config;
    const enum aggr_mode mode = config->options.aggregation;
    const bool has_cpus = config->target.kind == TARGET_CPUS;
    if (config->options.rows_by == SCOPE_REGION && !config->options.in_regions)
        return "it has no rows by region; record it with --per-region";
    if (config->options.rows_by != SCOPE_REGION && !config->options.region &&
        aggr_modes[replay->recorded_mode].rows_by == SCOPE_REGION)
        return "it has counts only within regions; choose one with --region NAME";
    if (config->options.rows_by)
        return has_cpus && !config->scopes.all.length
                   ? "it counted CPUs, so it has no counts by thread"
                   : NULL;
    if (mode != AGGR_GLOBAL && !has_cpus)
        return "it counted tasks, so it has no counts by CPU; record with -a or -C for those";
    if (mode != AGGR_GLOBAL && is_of_several_hosts(replay))
        return "its CPUs are those of several hosts; use --per-host, or report one recording";
    if (!aggr_mode_is_topological(mode) || knows_level(&config->machine, mode))
        return NULL;
    return config->machine.topology.length
               ? "it lacks that level of its machine's topology"
               : "it has no topology of its machine, which perf leaves out of streams";
}

static int choose_rows(struct replay *replay, const struct stat_options *asked, uint32_t undo,
                       struct error *err)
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

    const char *obstacle = find_obstacle(replay);
    if (obstacle && (measure->asked_mode || undo & UNDO_AGGREGATION))
        return error_set(err, EINVAL, "cannot show those rows of %s: %s", replay->name, obstacle);
    if (obstacle) {
        note_add(&config->notes, NOTE_LOST, 0, "cannot show the rows that were recorded: %s",
                 obstacle);
        aggr_mode_choose(&config->options, has_cpus && !replay->job ? AGGR_CPU : AGGR_GLOBAL);
    }
    if (config->options.aggregation == AGGR_THREAD && replay->recorded_mode != AGGR_THREAD &&
        config->options.inherit)
        note_add(&config->notes, NOTE_INFO, 0, "%s", INHERITED_COUNTS_NOTE);
    return 0;
}

/* The recorded --sort and --top were meant for the recorded rows. */
static void choose_order(const struct replay *replay)
{
    struct stat_options *options = &replay->measure->config.options;
    if (options->aggregation != replay->recorded_mode)
        return;
    options->sort = options->sort ? options->sort : replay->settings.sort;
    options->top = options->top ? options->top : replay->settings.top;
}

static int choose_metrics(const struct replay *replay, struct error *err)
{
    struct measure *measure = replay->measure;
    struct metric_request *request = &measure->metrics.request;
    const struct recorded_settings recorded = replay->settings;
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
    const char *name = replay->name;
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
    if (mode == replay->recorded_mode || mode == AGGR_GLOBAL ||
        scope_kind_is_of_job(config->options.rows_by))
        return 0;
    const enum scope_kind recorded_by = aggr_modes[replay->recorded_mode].rows_by;
    const bool regroups_tasks = config->options.rows_by == SCOPE_PROCESS &&
                                (recorded_by == SCOPE_THREAD || recorded_by == SCOPE_PROCESS);
    VEC_EACH (reading, &round->readings) {
        const struct counter *counter = &config->counters.items[reading->counter];
        const bool has_place = config->options.rows_by
                                   ? scope_ancestor(&config->scopes, reading->scope,
                                                    config->options.rows_by) != NO_INDEX
                                   : reading->cpu != ANY_CPU;
        const bool was_unattributed = reading->scope == NO_INDEX && regroups_tasks;
        if (!has_place && !was_unattributed && !counter->whole_target && !reading->not_counted &&
            reading->value)
            return error_set(err, ENODATA, "%s has %s only as a sum; record it with these rows",
                             replay->name, counter->name);
    }
    return 0;
}

static int next_round(struct replay *replay, const struct round **round, struct error *err)
{
    if (!replay->job)
        return recording_next(replay->recording, round, err);
    if (!job_next(replay->job, round))
        return job_check(replay->job, err);
    job_table_add_round(&replay->job_table, *round);
    return 1;
}

/* Such a formula would take one host's CPUs or sockets for those of all. */
static void note_metrics_of_one_host(const struct replay *replay)
{
    struct perf_stat_config *config = &replay->measure->config;
    const char *fault = scope_kind_is_of_job(config->options.rows_by)
                            ? "takes every host to have the CPUs and sockets of the first"
                            : "is wrong for the sum of several: see it with --per-host";
    if (!is_of_several_hosts(replay))
        return;
    VEC_EACH (instance, metrics_instances(config->metrics))
        VEC_EACH (part, &instance->metric->parts)
            if (strstr((*part)->expression, "#num_") || strstr((*part)->expression, "source_count"))
                note_add(&config->notes, NOTE_LOST, 0, "%s is a formula for one machine, and %s",
                         instance->metric->definition->name, fault);
}

static int show_rounds(struct replay *replay, struct error *err)
{
    const struct round *round = NULL;
    int result = 0;
    while ((result = next_round(replay, &round, err)) > 0) {
        TRY(check_detail(replay, round, err));
        pipeline_start(replay->measure);
        AUTO(round_free) struct round copy = {0};
        round = region_narrow(&replay->measure->config, round, &copy);
        TRY(pipeline_take_round(replay->measure, round, err));
    }
    return result < 0 ? result : region_check_found(&replay->measure->config, err);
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
        measure->syscalls.top = replay->settings.syscalls_top;
    TRY(check_options(replay, asked, err));
    TRY(region_options_replay(measure, asked, replay->name, err));
    TRY(choose_rows(replay, asked, undo, err));
    choose_order(replay);
    TRY(choose_metrics(replay, err));
    /* A job's table comes last, with columns of its own. Only a live view cannot wait for it. */
    measure->config.counters_may_grow |=
        replay->job && (!job_facts(replay->job).is_live || pipeline_shows_total(measure));
    TRY(pipeline_open(measure, replay->started_at_ns, err));
    TRY(ranking_check_key(&measure->config, err));
    note_metrics_of_one_host(replay);
    if (replay->job)
        display_add_tables(measure->config.outputs,
                           (struct round_tables){&replay->job_table, job_table_print});
    const int result = show_rounds(replay, err);
    if (replay->job && !pipeline_shows_total(measure))
        display_final_tables(measure->config.outputs,
                             (struct round_tables){&replay->job_table, job_table_print_alone});
    const int finished = pipeline_finish(measure, result < 0 ? &later : err);
    return result < 0 ? result : finished;
}

static void note_lone_rank(struct perf_stat_config *config, const struct job_rank *rank)
{
    if (rank_is_one_of_several(rank))
        note_alert(
            &config->notes,
            "this is rank %d alone; -i with the directory of record --output-dir shows its job",
            rank->rank);
}

int replay_run(struct measure *measure, const char *path, uint32_t undo, struct aux_files *aux,
               struct error *err)
{
    const struct stat_options asked = measure->config.options;
    struct replay replay = {.measure = measure};
    int result = recording_open(&replay.recording, path, aux, &measure->config, err);
    if (result == 0 && measure->outputs.imitates_perf && text_equal(path, "-")) {
        free(measure->config.target.title);
        measure->config.target.title = xstrdup("'pipe'");
    }
    if (result == 0) {
        replay.name = recording_name(replay.recording);
        replay.started_at_ns = recording_started_at_ns(replay.recording);
        replay.settings = recording_settings(replay.recording);
        note_lone_rank(&measure->config, &replay.settings.rank);
        result = show(&replay, &asked, undo, err);
    }
    recording_close(replay.recording);
    return result;
}

int replay_job(struct measure *measure, const string_list *paths, const char *name, uint32_t undo,
               struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    const struct stat_options asked = config->options;
    struct replay replay = {.measure = measure, .name = name};
    int result =
        job_open(&replay.job, paths, name, aggr_modes[measure->asked_mode].rows_by, config, err);
    if (result == 0) {
        replay.started_at_ns = job_facts(replay.job).started_at_ns;
        replay.settings = job_facts(replay.job).settings;
        replay.job_table = (struct job_table){replay.job, {config}};
        result = show(&replay, &asked, undo, err);
    }
    job_table_free(&replay.job_table);
    job_close(replay.job);
    return result;
}
