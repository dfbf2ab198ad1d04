/* regions.c - what --per-region and --region change about a measurement, live or replayed. */
#include "measure/measure.h"

#include "aggr/modes.h"
#include "sources/regions/regions.h"
#include "util/text.h"

/* The memory must be there before the launcher starts, and so before the events are parsed. */
static bool names_region_counter(const struct measure *measure)
{
    VEC_EACH (step, &measure->events.steps)
        if (step->kind == STEP_EVENTS && strstr(step->text, REGION_PREFIX))
            return true;
    VEC_EACH (definition, &measure->metrics.request.definitions)
        if (strstr(*definition, REGION_PREFIX))
            return true;
    return false;
}

static int check_rows(const struct stat_options *options, struct error *err)
{
    if (options->region && !*options->region)
        return error_set(err, EINVAL, "--region needs the name of a region");
    if (options->region && options->aggregation != AGGR_GLOBAL &&
        options->rows_by != SCOPE_REGION && !scope_kind_is_of_job(options->rows_by))
        return error_set(err, EINVAL, "--region and rows by %s exclude each other",
                         aggr_modes[options->aggregation].key);
    return 0;
}

static void note_region(struct perf_stat_config *config)
{
    if (config->options.region && config->options.rows_by != SCOPE_REGION)
        note_add(&config->notes, NOTE_INFO, 0,
                 "the counts and duration_time are of region '%s'; the time elapsed, the user and "
                 "sys time and the peak memory are of the whole command",
                 config->options.region);
}

int region_options_prepare(struct measure *measure, struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    struct stat_options *options = &config->options;
    const struct syscall_settings *syscalls = &measure->syscalls;
    options->in_regions = options->region || options->rows_by == SCOPE_REGION;
    TRY(check_rows(options, err));
    if (options->in_regions && (syscalls->summary || syscalls->errno_summary || syscalls->top))
        return error_set(err, EINVAL, "-s counts the whole command, so not with %s",
                         options->region ? "--region" : "--per-region");
    if (options->region)
        condition_set(&config->conditions, "--region", options->region, NULL, true);
    if (options->in_regions && options->interval_ms)
        note_add(&config->notes, NOTE_INFO, 0,
                 "an entry into a region counts in the interval in which it ends");
    note_region(config);
    const bool needs_memory = options->in_regions || names_region_counter(measure);
    return needs_memory ? region_memory_offer(&measure->regions, err) : 0;
}

int region_options_replay(struct measure *measure, const struct stat_options *asked,
                          const char *recording, struct error *err)
{
    struct stat_options *options = &measure->config.options;
    options->histogram |= asked->histogram;
    if (!asked->region)
        return 0;
    if (options->rows_by != SCOPE_REGION)
        return error_set(err, EINVAL, "%s has no rows by region; record it with --per-region",
                         recording);
    options->region = asked->region;
    aggr_mode_choose(options, measure->asked_mode);
    note_region(&measure->config);
    return check_rows(options, err);
}

int region_take_replayed(struct measure *measure, const struct round *round, struct error *err)
{
    const struct perf_stat_config *config = &measure->config;
    if (!config->options.region)
        return pipeline_take_round(measure, round, err);
    struct round chosen = *round;
    chosen.readings = (__typeof__(chosen.readings)){0};
    VEC_EACH (reading, &round->readings)
        *VEC_PUSH(&chosen.readings) = *reading;
    regions_keep_chosen(config, &chosen);
    const int result = pipeline_take_round(measure, &chosen, err);
    VEC_FREE(&chosen.readings);
    return result;
}

int region_check_replayed(const struct measure *measure, struct error *err)
{
    const struct perf_stat_config *config = &measure->config;
    if (!config->options.region)
        return 0;
    VEC_EACH (scope, &config->scopes.all)
        if (scope->kind == SCOPE_REGION && region_is_picked(scope->name, config->options.region))
            return 0;
    AUTO_FREE char *text = regions_explain_absence(&config->scopes, config->options.region);
    return error_set(err, ENOENT, "%s", text);
}
