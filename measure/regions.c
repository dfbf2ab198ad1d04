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

static int check_companions(const struct measure *measure, struct error *err)
{
    const struct stat_options *options = &measure->config.options;
    const struct syscall_settings *syscalls = &measure->syscalls;
    const struct {
        bool is_given;
        const char *name;
    } others[] = {
        {syscalls->summary || syscalls->errno_summary || syscalls->top, "-s"},
        {measure->simulation.is_asked, "--simulate"},
        {measure->tasks.waits, "--waits"},
        {measure->tasks.explain, "--explain"},
        {options->drilldown, "--drilldown"},
        {options->in_passes, "--no-multiplex"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(others); i++)
        if (others[i].is_given)
            return error_set(err, EINVAL, "%s counts the whole command, so not with %s",
                             others[i].name, options->region ? "--region" : "--per-region");
    return 0;
}

static void note_region(struct perf_stat_config *config)
{
    if (config->options.region && config->options.rows_by != SCOPE_REGION)
        note_add(&config->notes, NOTE_INFO, 0,
                 "duration_time and the events are of region '%s'; the other times and the peak "
                 "memory are of the whole command",
                 config->options.region);
}

int region_options_prepare(struct measure *measure, struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    struct stat_options *options = &config->options;
    options->in_regions = options->region || options->rows_by == SCOPE_REGION;
    TRY(check_rows(options, err));
    TRY(options->in_regions ? check_companions(measure, err) : 0);
    if (options->region)
        condition_set(&config->conditions, "--region", options->region, NULL, true);
    if (options->in_regions && options->interval_ms)
        note_add(&config->notes, NOTE_INFO, 0,
                 "an entry into a region counts in the interval in which it ends");
    note_region(config);
    const bool needs_memory =
        options->in_regions || measure->expects_regions || names_region_counter(measure);
    return needs_memory ? region_memory_offer(&measure->regions, err) : 0;
}

int region_choose_recorded(struct perf_stat_config *config, const char *name, const char *recording,
                           struct error *err)
{
    if (config->options.rows_by != SCOPE_REGION)
        return error_set(err, EINVAL, "%s has no rows by region; record it with --per-region",
                         recording);
    config->options.region = name;
    condition_set(&config->conditions, "--region", name, NULL, true);
    return 0;
}

int region_options_replay(struct measure *measure, const struct stat_options *asked,
                          const char *recording, struct error *err)
{
    struct stat_options *options = &measure->config.options;
    options->histogram |= asked->histogram;
    if (!asked->region)
        return 0;
    TRY(region_choose_recorded(&measure->config, asked->region, recording, err));
    aggr_mode_choose(options, measure->asked_mode);
    note_region(&measure->config);
    return check_rows(options, err);
}

const struct round *region_narrow(const struct perf_stat_config *config, const struct round *round,
                                  struct round *copy)
{
    if (!config->options.region && !regions_are_of_ranks(config))
        return round;
    *copy = *round;
    copy->readings = (__typeof__(copy->readings)){0};
    copy->distributions = (__typeof__(copy->distributions)){0};
    VEC_EACH (reading, &round->readings)
        *VEC_PUSH(&copy->readings) = *reading;
    VEC_EACH (distribution, &round->distributions)
        distribution_merge(VEC_PUSH(&copy->distributions), distribution);
    regions_keep_chosen(config, copy);
    return copy;
}

int region_check_found(const struct perf_stat_config *config, struct error *err)
{
    if (!config->options.region)
        return 0;
    VEC_EACH (scope, &config->scopes.all)
        if (scope->kind == SCOPE_REGION && region_is_picked(scope->name, config->options.region))
            return 0;
    AUTO_FREE char *text = regions_explain_absence(&config->scopes, config->options.region);
    return error_set(err, ENOENT, "%s", text);
}
