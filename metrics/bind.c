/* bind.c - tie each metric to counters by their names, once for each cgroup and core PMU. */
#include "metrics/set.h"
#include "util/text.h"

struct binder {
    struct metric_set *set;
    struct input_pool pool;
    string_list pmus;
    uint32_t last_host;
};

/* "cpu" is the only core PMU, so naming it changes nothing. */
static const char *telling_pmu(const struct event_name *name)
{
    return text_equal(name->pmu, "cpu") ? NULL : name->pmu;
}

/* Whether the two have rows for the same places. */
static bool count_alike(const struct counter *a, const struct counter *b)
{
    const struct pmu *first = a->encoding.pmu, *second = b->encoding.pmu;
    AUTO(event_name_free) struct event_name name_a = event_name_parse(a->name);
    AUTO(event_name_free) struct event_name name_b = event_name_parse(b->name);
    return a->whole_target == b->whole_target &&
           text_equal(telling_pmu(&name_a), telling_pmu(&name_b)) &&
           (first == second || !((first && first->is_uncore) || (second && second->is_uncore)));
}

/* duration_time has one row, whatever the places are. */
static bool has_row_everywhere(const struct counter *counter)
{
    return counter_can_host(counter) && !counter->whole_target &&
           !text_starts_with(counter->name, "duration_time");
}

static uint32_t any_host(const struct binder *binder, const struct metric_instance *instance)
{
    const counter_list *counters = binder->pool.counters;
    const uint32_t duration = input_pool_find(&binder->pool, "duration_time", NULL, 0);
    if (instance->metric->value_inputs && counter_can_host(&counters->items[instance->counters[0]]))
        return instance->counters[0];
    if (duration != NO_INDEX)
        return duration;
    VEC_EACH (member, &binder->pool.members)
        if (counter_can_host(&counters->items[member->counter]))
            return member->counter;
    return NO_INDEX;
}

/* Metrics are shown in the order of their hosts, so that should be the order asked for. */
static uint32_t choose_host(const struct binder *binder, const struct metric_instance *instance)
{
    const struct counter *counters = binder->pool.counters->items;
    uint32_t first = NO_INDEX;
    for (size_t i = 0; i < instance->metric->value_inputs; i++) {
        const uint32_t counter = instance->counters[i];
        if (!has_row_everywhere(&counters[counter]))
            continue;
        first = first == NO_INDEX ? counter : first;
        if (counter >= binder->last_host)
            return counter;
    }
    if (first == NO_INDEX)
        return any_host(binder, instance);
    const struct counter *last = &counters[binder->last_host];
    return has_row_everywhere(last) && count_alike(last, &counters[first]) ? binder->last_host
                                                                           : first;
}

static bool bind_on(struct binder *binder, const struct metric *metric, const char *pmu)
{
    struct metric_instance instance = {
        .metric = metric, .counters = xcalloc(metric->inputs.length + 1, sizeof(uint32_t))};
    bool is_complete = true;
    for (size_t i = 0; i < metric->inputs.length && is_complete; i++) {
        instance.counters[i] = input_pool_find(&binder->pool, metric->inputs.items[i].event, pmu,
                                               metric->first_counter);
        is_complete = instance.counters[i] != NO_INDEX || i >= metric->value_inputs;
    }
    instance.host = is_complete ? choose_host(binder, &instance) : NO_INDEX;
    if (instance.host == NO_INDEX) {
        free(instance.counters);
        return false;
    }
    /* A node of the tree has no row, so it has no place in that order. */
    if (!metric->node.is_alone)
        binder->last_host = instance.host;
    instance.pmu = xstrdup_or_null(pmu);
    *VEC_PUSH(&binder->set->instances) = instance;
    return true;
}

/* On a hybrid CPU `cycles` is a counter for each PMU, and so is a metric over it. */
static void bind_metric(struct binder *binder, const struct metric *metric)
{
    if (bind_on(binder, metric, metric->pmu) || metric->pmu)
        return;
    VEC_EACH (pmu, &binder->pmus)
        bind_on(binder, metric, *pmu);
}

static void bind_scope(struct metric_set *set, const char *cgroup)
{
    struct binder binder = {set, {&set->config->counters, cgroup, set_is_replayed(set)}};
    input_pool_update(&binder.pool);
    input_pool_list_pmus(&binder.pool, &binder.pmus);
    binder.last_host = binder.pool.members.items[0].counter;
    VEC_EACH (metric, &set->metrics)
        bind_metric(&binder, *metric);
    for (size_t i = set->own_start; i < set->own_end && i < binder.pool.members.length; i++)
        set->is_own.items[binder.pool.members.items[i].counter] = true;
    input_pool_free(&binder.pool);
    string_list_free(&binder.pmus);
}

static bool is_bound(const struct metric_set *set, const struct metric *metric)
{
    VEC_EACH (instance, &set->instances)
        if (instance->metric == metric)
            return true;
    return false;
}

static bool is_first_of_cgroup(const counter_list *counters, const struct counter *counter)
{
    for (const struct counter *earlier = counter; earlier-- > counters->items;)
        if (text_equal(earlier->cgroup, counter->cgroup))
            return false;
    return true;
}

bool metrics_bind_new_cgroups(struct metric_set *set)
{
    if (!set || !set->metrics.length)
        return false;
    const counter_list *counters = &set->config->counters;
    const size_t first = set->is_own.length, instances = set->instances.length;
    VEC_RESIZE(&set->is_own, counters->length);
    for (size_t i = first; i < counters->length; i++)
        if (is_first_of_cgroup(counters, &counters->items[i]))
            bind_scope(set, counters->items[i].cgroup);
    return set->instances.length > instances;
}

int metrics_bind(struct perf_stat_config *config, struct error *err)
{
    struct metric_set *set = config->metrics;
    if (!set || !set->metrics.length)
        return 0;
    set->is_own.length = 0;
    metrics_bind_new_cgroups(set);
    VEC_EACH (metric, &set->metrics)
        if (!is_bound(set, *metric))
            return error_set(err, ENOENT,
                             "the events of the metric '%s' are not counted together, for one "
                             "cgroup and one kind of core",
                             (*metric)->definition->name);
    return 0;
}
