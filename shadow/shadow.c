#include "shadow/shadow.h"

#include <math.h>
#include <sys/param.h>

/* Each appends the metrics that it has for one counter. */
static void (*const binders[])(const struct perf_stat_config *config, uint32_t host,
                               shadow_binding_list *bindings) = {
    named_bind,
    distribution_bind,
    builtin_bind,
    sampling_bind,
};

struct shadow *shadow_new(void)
{
    return xcalloc(1, sizeof(struct shadow));
}

void shadow_free(struct shadow *shadow)
{
    if (!shadow)
        return;
    VEC_EACH (bindings, &shadow->by_host) {
        VEC_EACH (binding, bindings) {
            free(binding->name);
            free(binding->title);
        }
        VEC_FREE(bindings);
    }
    VEC_FREE(&shadow->by_host);
    free(shadow);
}

void shadow_bind_new_counters(struct shadow *shadow, const struct perf_stat_config *config)
{
    if (metrics_bind_new_cgroups(config->metrics))
        named_follow_instances(shadow, config);
    for (size_t host = shadow->by_host.length; host < config->counters.length; host++) {
        shadow_binding_list *bindings = VEC_PUSH(&shadow->by_host);
        for (size_t i = 0; i < ARRAY_SIZE(binders); i++)
            binders[i](config, (uint32_t)host, bindings);
    }
}

bool shadow_compute(const struct shadow_binding *binding, const struct shadow_row *row,
                    struct shadow_value *value)
{
    *value = (struct shadow_value){0};
    const bool known = binding->compute(binding, row, value) && isfinite(value->value);
    if (!known)
        *value = (struct shadow_value){0};
    if (!value->shown_unit) {
        value->shown_value = value->value;
        value->shown_unit = binding->shown_unit;
    }
    return known;
}

/* Other rows of a job sum ranks that have a counter with ranks that lack it. */
static bool stands_for_one_host(const struct shadow_row *row)
{
    const struct aggregation *aggregation = row->config->aggregation;
    const enum scope_kind kind = row->config->options.rows_by;
    const bool is_sum = row->tally != &aggregation->round && row->tally != aggregation->run &&
                        row->tally != &aggregation->means.tally;
    return scope_kind_is_of_job(kind) && !is_sum;
}

bool shadow_count(const struct shadow_row *row, uint32_t index, double *count)
{
    const struct counter *counter = &row->config->counters.items[index];
    if (counter->status != COUNT_OK &&
        !(counter->status == COUNT_DISTORTED && row->accepts_distorted))
        return false;
    if (counter->is_partial && !stands_for_one_host(row))
        return false;
    uint32_t place = counter->whole_target ? 0 : row->place;
    if (counter->encoding.percore)
        place = row->config->aggregation->places.places.items[place].core_place;
    const struct cell *cell = tally_find(row->tally, place, index);
    *count = cell ? cell->exact : 0;
    return cell ? cell->counted : counter->sparse;
}

static double own_paused_ns(const struct shadow_row *row, uint32_t counter)
{
    const struct cell *cell = tally_find(row->tally, row->place, counter);
    return cell ? (double)cell->own_paused_ns : 0;
}

double shadow_counted_ns(const struct shadow_row *row, uint32_t counter)
{
    const struct cell *cell = tally_find(row->tally, row->place, counter);
    const double counted = cell && cell->own_elapsed_ns > 0 ? cell->own_elapsed_ns
                                                            : (double)tally_counted_ns(row->tally);
    return MAX(counted - own_paused_ns(row, counter), 0);
}

/* Counters that are switched one after the other differ a little. */
bool shadow_same_window(const struct shadow_row *row, uint32_t first, uint32_t second)
{
    enum { TOLERANCE_PERCENT = 2 };
    const double difference = fabs(own_paused_ns(row, first) - own_paused_ns(row, second));
    return 100 * difference <= TOLERANCE_PERCENT * shadow_counted_ns(row, first);
}
