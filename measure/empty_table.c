/* empty_table.c - a table of metrics that holds no value is a failure. */
#include "measure/measure.h"

#include <math.h>

#include "shadow/shadow.h"

static bool shows_topdown(const struct perf_stat_config *config)
{
    const metric_instance_list *instances = metrics_instances(config->metrics);
    VEC_EACH (instance, instances) {
        const char *groups = instance->metric->definition->groups;
        if (instance->metric->node.level || (groups && strcasestr(groups, "TopdownL")))
            return true;
    }
    return false;
}

/* The first of the metric's events that cannot be counted, or NULL. */
static const struct counter *find_missing(const struct perf_stat_config *config,
                                          const struct metric_instance *instance)
{
    for (size_t i = 0; i < instance->metric->value_inputs; i++)
        if (!count_has_value(config->counters.items[instance->counters[i]].status))
            return &config->counters.items[instance->counters[i]];
    return NULL;
}

static bool counts_users_events(const struct perf_stat_config *config)
{
    for (uint32_t i = 0; i < config->counters.length; i++) {
        const struct counter *counter = &config->counters.items[i];
        if (count_has_value(counter->status) && !counter->hidden &&
            !metrics_own_counter(config->metrics, i))
            return true;
    }
    return false;
}

int empty_table_foresee(const struct measure *measure, struct error *err)
{
    const struct perf_stat_config *config = &measure->config;
    const metric_instance_list *instances = metrics_instances(config->metrics);
    const bool is_topdown = shows_topdown(config);
    if (!instances->length || counts_users_events(config) ||
        !(is_topdown || measure->outputs.metric_only))
        return 0;
    VEC_EACH (instance, instances)
        if (!find_missing(config, instance))
            return 0;
    const struct counter *missing = find_missing(config, &instances->items[0]);
    error_format(err, ENOTSUP, false, "no %s can be computed without %s: %s",
                 is_topdown ? "topdown share" : "metric", missing->name, missing->reason);
    return error_hint(err, "cstat doctor tells what can be counted here");
}

int empty_table_check(const struct perf_stat_config *config, const struct tally *total,
                      struct error *err)
{
    if (!shows_topdown(config) || counts_users_events(config))
        return 0;
    AUTO(tally_free) struct tally whole = {0};
    bottleneck_sum_places(total, &whole);
    const metric_instance_list *instances = metrics_instances(config->metrics);
    const struct shadow_row row = {.config = config, .tally = &whole};
    VEC_EACH (instance, instances)
        if (isfinite(named_evaluate(instance, &row, &(enum shadow_rating){0})))
            return 0;
    error_format(err, ENODATA, false, "no topdown share could be computed");
    return error_hint(err, "its events counted nothing: the target did not run, they had no turn "
                           "on the PMU, or a hypervisor filters them");
}
