/* events.c - from the options that name events to the list of counters. */
#include "measure/measure.h"

#include "aggr/aggregation.h"
#include "pmu-events/tables.h"
#include "sources/ptrace/tracer.h"
#include "sources/regions/regions.h"
#include "sources/sources.h"
#include "stat/config.h"
#include "stat/events/events.h"
#include "stat/perf/source.h"

static bool wants_syscall_summary(const struct syscall_settings *settings)
{
    return settings->summary || settings->errno_summary || settings->top;
}

static void offer_sources(struct measure *measure)
{
    const struct source_offer offers[] = {
        {.ops = &region_source, .settings = &measure->regions}, /* it may take all counters */
        {.ops = &perf_source},
        {.ops = &task_source, .settings = &measure->tasks.source},
        {.ops = &tree_rss_source},
        {.ops = &tool_source},
        {.ops = &constant_source, .settings = &measure->target},
        {.ops = &call_source},
        {.ops = &syscall_source, .settings = &measure->syscalls},
        {.ops = &witness_source},
        {.ops = &tracer_source}, /* after all that may observe it */
        {.ops = &simulation_source, .settings = &measure->simulation}, /* after all it distorts */
    };
    for (size_t i = 0; i < ARRAY_SIZE(offers); i++)
        *VEC_PUSH(&measure->config.sources) = offers[i];
}

static int add_list(struct perf_stat_config *config, const char *list, struct error *err)
{
    const int result = events_add(config, list, err);
    if (result == -ENOENT)
        metrics_suggest(config, err);
    return result;
}

int events_add_named(struct measure *measure, struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    size_t last_list = 0, cgroups_assigned = 0;
    offer_sources(measure);
    measure->events.implied = regions_add_first_counters(config);
    TRY(catalog_check(&config->catalog, err));
    if (config->catalog.tables_directory && !tables_have_vendor(&config->catalog, err))
        note_add(&config->notes, NOTE_WARNING, 0, "--pmu-events '%s' has no tables for this CPU",
                 config->catalog.tables_directory);
    VEC_EACH (step, &measure->events.steps) {
        switch (step->kind) {
        case STEP_EVENTS:
            last_list = config->counters.length;
            TRY(add_list(config, step->text, err));
            break;
        case STEP_LIBPFM_EVENTS:
            last_list = config->counters.length;
            TRY(events_add_from_libpfm(config, step->text, err));
            break;
        case STEP_FILTER:
            TRY(events_add_filter(config, last_list, step->text, err));
            break;
        case STEP_CGROUPS:
            if (measure->events.each_cgroup)
                return error_set(err, EINVAL, "-G and --for-each-cgroup exclude each other");
            if (!config->counters.length && wants_syscall_summary(&measure->syscalls))
                syscall_add_summary(config);
            TRY(cgroup_assign(config, step->text, &cgroups_assigned, err));
            break;
        }
    }
    return 0;
}

static int check_cgroups(const struct perf_stat_config *config, struct error *err)
{
    VEC_EACH (counter, &config->counters)
        if (counter->cgroup && config->target.kind != TARGET_CPUS)
            return error_set(err, EINVAL,
                             "cgroups are counted on CPUs: use -a or -C, without -p, "
                             "-t or --per-thread");
    return 0;
}

/* The collectors of syscalls and calls are told their cgroups once. */
static const char *find_obstacle_to_following(const struct perf_stat_config *config)
{
    if (config->options.control)
        return "--control";
    if (config->options.in_passes)
        return "--no-multiplex";
    VEC_EACH (counter, &config->counters)
        if (counter->source != &perf_source && counter->source != &tool_source &&
            counter->source != &constant_source)
            return counter->name;
    return NULL;
}

static int expand_cgroups(struct perf_stat_config *config, const char *patterns, struct error *err)
{
    bool needs_kernel = false;
    VEC_EACH (counter, &config->counters)
        needs_kernel |= counter->source == &perf_source;
    const char *obstacle = find_obstacle_to_following(config);
    if (config->options.interval_ms && obstacle) {
        note_add(&config->notes, NOTE_WARNING, 0,
                 "with %s, cgroups are matched once: those made later are not counted", obstacle);
    } else if (config->options.interval_ms && needs_kernel) {
        config->followed_cgroups = patterns;
        note_add(&config->notes, NOTE_INFO, 0,
                 "a new cgroup is counted from the end of the interval in which it was made");
    }
    return cgroup_expand(config, patterns, err);
}

int events_complete(struct measure *measure, struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    const struct event_settings *settings = &measure->events;
    TRY(simulated_add_events(measure, err));
    const bool has_named = config->counters.length > settings->implied || settings->steps.length;
    const bool has_defaults = !has_named && !settings->no_defaults;
    if (has_defaults)
        TRY(events_add_defaults(config, target_request_is_system_wide(&measure->target), err));
    TRY(events_add_details(config, settings->detail, err));
    regions_add_last_counters(config);
    if (settings->one_group)
        VEC_EACH (counter, &config->counters)
            counter->group = 1;
    TRY(task_options_add_counters(measure, has_defaults, err));
    simulated_adapt_rows(config);
    if (wants_syscall_summary(&measure->syscalls))
        syscall_add_summary(config);
    TRY(simulated_check_rows(config, err));
    if (settings->each_cgroup)
        TRY(expand_cgroups(config, settings->each_cgroup, err));
    return check_cgroups(config, err);
}

int events_check_required(const struct measure *measure, struct error *err)
{
    const struct perf_stat_config *config = &measure->config;
    if (!measure->events.require)
        return 0;
    VEC_EACH (counter, &config->counters)
        if (!count_has_value(counter->status))
            return error_set(err, ENOTSUP, "%s is required and cannot be counted: %s",
                             counter->name, counter->reason);
    const struct tally *total = config->aggregation ? aggregation_total(config->aggregation) : NULL;
    for (size_t i = 0; total && i < total->cells.length; i++)
        if (!total->cells.items[i].counted)
            return error_set(err, ENODATA, "%s is required and was not counted",
                             config->counters.items[total->cells.items[i].counter].name);
    return 0;
}
