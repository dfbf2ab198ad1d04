#include "shadow/shadow.h"

#include "util/text.h"

enum figure { FIGURE_MINIMUM, FIGURE_MEAN, FIGURE_MAXIMUM, FIGURE_DEVIATION, FIGURES };

static const struct figure_format {
    char name[8], shown_unit[12];
} formats[FIGURES] = {
    {"min", "ns min"}, {"avg", "ns avg"}, {"max", "ns max"}, {"stddev", "ns stddev"}};

static bool compute(const struct shadow_binding *binding, const struct shadow_row *row,
                    struct shadow_value *value)
{
    const struct cell *cell = tally_find(row->tally, row->place, binding->host);
    double total = 0;
    if (!shadow_count(row, binding->host, &total) || !cell || !cell->distribution.count)
        return false;
    const struct running_stats stats = distribution_stats(&cell->distribution);
    const double figures[FIGURES] = {(double)cell->distribution.minimum, stats.mean,
                                     (double)cell->distribution.maximum,
                                     running_stats_deviation(&stats)};
    value->value = figures[(const struct figure_format *)binding->data - formats];
    return true;
}

void distribution_bind(const struct perf_stat_config *config, uint32_t host,
                       shadow_binding_list *bindings)
{
    const struct counter *counter = &config->counters.items[host];
    if (counter->hidden || !counter->has_distribution || counter->permille)
        return;
    /* A region's table is wide enough without the name of its time in five headings. */
    const bool is_alone =
        config->options.rows_by == SCOPE_REGION && text_equal(counter->name, "duration_time");
    for (const struct figure_format *format = formats; format < formats + FIGURES; format++)
        *VEC_PUSH(bindings) = (struct shadow_binding){
            .name = xasprintf("%s_%s", counter->name, format->name),
            .title =
                is_alone ? xstrdup(format->name) : xasprintf("%s %s", counter->name, format->name),
            .unit = "ns",
            .shown_unit = format->shown_unit,
            .shown_suffix = "",
            .tier = TIER_METRIC,
            .compute = compute,
            .host = host,
            .partners = {NO_INDEX, NO_INDEX},
            .data = format,
        };
}
