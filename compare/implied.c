#include "compare/compare.h"

#include "shadow/shadow.h"
#include "sources/regions/regions.h"
#include "stat/events/events.h"
#include "util/text.h"

/* Whether one of the first `count` counters has the same name, and is as hidden or shown. */
static bool is_among(const counter_list *counters, size_t count, const struct counter *counter)
{
    for (const struct counter *other = counters->items; other < counters->items + count; other++)
        if (other->hidden == counter->hidden && text_equal(other->name, counter->name))
            return true;
    return false;
}

static void drop_from(counter_list *counters, size_t first)
{
    AUTO(counter_list_free) counter_list dropped = {0};
    while (counters->length > first)
        *VEC_PUSH(&dropped) = counters->items[--counters->length];
}

/* A name that is no event may be a metric's, so the gates are checked later. One event may make
 * several counters under other names, so only adding it shows whether it was there. */
static void count_also(struct perf_stat_config *config, const char *name)
{
    const size_t known = config->counters.length;
    struct error ignored;
    if (text_equal(name, ELAPSED_NAME) || text_equal(name, PEAK_MEMORY_NAME) ||
        named_has(config, name))
        return;
    const bool was_added =
        events_add_one(config, name, &ignored) >= 0 && config->counters.length > known;
    if (!was_added || is_among(&config->counters, known, &config->counters.items[known]))
        drop_from(&config->counters, known);
}

static void count_as_recorded(struct perf_stat_config *config, const struct side *side)
{
    VEC_EACH (series, &side->series)
        if (series->kind == SERIES_COUNTER && !series->hide_zero)
            count_also(config, series->name);
    VEC_EACH (pattern, &side->patterns)
        count_also(config, *pattern);
}

/* This machine may lack what the metrics need; they are then left out like any other. */
static void compute_as_recorded(struct measure *measure, const struct metric_request *recorded)
{
    struct perf_stat_config *config = &measure->config;
    const struct metric_request *asked = &measure->metrics.request;
    const size_t known = config->counters.length;
    struct error fault;
    if (asked->lists.length || asked->definitions.length || asked->files.length || asked->tree ||
        (!recorded->lists.length && !recorded->definitions.length))
        return;
    if (metrics_add(config, recorded, &measure->target, &fault) >= 0 &&
        metrics_bind(config, &fault) >= 0)
        return;
    note_add(&config->notes, NOTE_WARNING, 0, "the recorded metrics cannot be measured here: %s",
             fault.what);
    metrics_free(config->metrics);
    config->metrics = NULL;
    drop_from(&config->counters, known);
}

void implied_prepare(struct measure *measure, const struct comparison *comparison)
{
    measure->expects_regions = text_starts_with(comparison_goal(comparison), REGION_PREFIX);
    VEC_EACH (gate, &comparison->gates)
        measure->expects_regions |= text_starts_with(gate->name, REGION_PREFIX);
}

void implied_add_events(struct measure *measure, const struct comparison *comparison,
                        const struct metric_request *recorded)
{
    const bool follows_recordings = !measure->events.steps.length && !measure->events.no_defaults;
    if (follows_recordings)
        compute_as_recorded(measure, recorded);
    if (!measure->events.no_defaults)
        count_also(&measure->config, CPU_TIME_NAME);
    VEC_EACH (side, &comparison->sides)
        if (side->recording && follows_recordings)
            count_as_recorded(&measure->config, side);
    VEC_EACH (gate, &comparison->gates)
        count_also(&measure->config, gate->name);
    count_also(&measure->config, comparison_goal(comparison));
}
