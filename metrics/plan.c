/* plan.c - append the counters that the metrics need, as few as will do.
 * A metric's core events form one weak group, so that they cover the same time. */
#include "metrics/set.h"
#include "util/file.h"
#include "util/text.h"

enum need_kind {
    NEED_SLOTS, /* `slots` and its pseudo events, which all metrics share in one group */
    NEED_CORE,  /* takes one of a core's few counters */
    NEED_OTHER,
    NEED_KINDS
};

/* Borrowed from trials. */
typedef VEC(const struct counter *) need_list;

struct wish {
    struct metric *metric;
    need_list needs[NEED_KINDS];
    bool wants_group, has_group;
};

struct planner {
    struct metric_set *set;
    struct input_pool pool;
    VEC(struct wish) wishes;
    bool merges;
};

static enum need_kind kind_of(const struct counter *counter)
{
    AUTO(event_name_free) struct event_name name = event_name_parse(counter->name);
    if (counter->encoding.needs_slots || text_equal(name.event, "slots"))
        return NEED_SLOTS;
    return encoding_is_core_event(&counter->encoding) ? NEED_CORE : NEED_OTHER;
}

static bool needs_have(const need_list *needs, const struct counter *counter)
{
    VEC_EACH (need, needs)
        if (text_equal((*need)->name, counter->name))
            return true;
    return false;
}

static void wish_for(struct planner *planner, struct wish *wish, const char *event)
{
    const counter_list *counters = NULL;
    if (trial_resolve(planner->set, event, wish->metric->pmu, &counters, &(struct error){0}) < 0)
        return;
    VEC_EACH (counter, counters) {
        const enum need_kind kind = kind_of(counter);
        if (!needs_have(&wish->needs[kind], counter))
            *VEC_PUSH(&wish->needs[kind]) = counter;
    }
}

static bool forbids_group(const char *constraint)
{
    if (metric_groups_have(constraint, "NO_GROUP_EVENTS_NMI") ||
        metric_groups_have(constraint, "NO_NMI_WATCHDOG"))
        return file_read_number(0, "/proc/sys/kernel/nmi_watchdog") > 0;
    if (metric_groups_have(constraint, "NO_GROUP_EVENTS_SMT"))
        return facts_smt_is_on();
    return metric_groups_have(constraint, "NO_GROUP_EVENTS");
}

static void add_wish(struct planner *planner, struct metric *metric)
{
    struct wish *wish = VEC_PUSH(&planner->wishes);
    wish->metric = metric;
    const size_t inputs = metric->counts_threshold ? metric->inputs.length : metric->value_inputs;
    for (size_t i = 0; i < inputs; i++)
        wish_for(planner, wish, metric->inputs.items[i].event);
    /* A constant needs a row to stand on, too. */
    if (!metric->value_inputs)
        wish_for(planner, wish, "duration_time");
    wish->wants_group = wish->needs[NEED_CORE].length > 1 && !metric->is_ungrouped &&
                        !forbids_group(metric->definition->constraint);
}

static struct counter *add(struct planner *planner, const struct counter *need)
{
    struct counter *counter = counter_add_copy(&planner->set->config->counters, need);
    counter->cgroup = xstrdup_or_null(planner->pool.cgroup);
    input_pool_update(&planner->pool);
    return counter;
}

static struct counter *find_or_add(struct planner *planner, const struct counter *need)
{
    const uint32_t found = input_pool_find(&planner->pool, need->name, NULL, 0);
    return found == NO_INDEX ? add(planner, need) : &planner->set->config->counters.items[found];
}

/* Two such groups would take turns at the one counter for slots. The perf source sees to it that
 * `slots` leads the group, and splits it by PMU. */
static uint32_t slots_group(const struct planner *planner, const struct counter *need)
{
    const counter_list *counters = planner->pool.counters;
    VEC_EACH (member, &planner->pool.members) {
        const struct counter *counter = &counters->items[member->counter];
        if (counter->group && kind_of(counter) == NEED_SLOTS &&
            counter->modifiers.flags == need->modifiers.flags)
            return counter->group;
    }
    return counter_new_group(counters);
}

static void place_slots(struct planner *planner, const struct wish *wish)
{
    VEC_EACH (need, &wish->needs[NEED_SLOTS]) {
        const uint32_t group = slots_group(planner, *need);
        struct counter *counter = find_or_add(planner, *need);
        counter->group = counter->group ? counter->group : group;
    }
}

static bool covers(const struct wish *larger, const struct wish *wish)
{
    VEC_EACH (need, &wish->needs[NEED_CORE])
        if (!needs_have(&larger->needs[NEED_CORE], *need))
            return false;
    return true;
}

/* The wish whose group has room for this one: the largest that has all its events. */
static struct wish *find_carrier(struct planner *planner, struct wish *wish)
{
    struct wish *best = NULL;
    VEC_EACH (other, &planner->wishes)
        if (other->wants_group &&
            (!best || other->needs[NEED_CORE].length > best->needs[NEED_CORE].length) &&
            covers(other, wish))
            best = other;
    return best && planner->merges ? best : wish;
}

static bool user_counts_all(const struct planner *planner, const need_list *needs)
{
    const struct input_pool *pool = &planner->pool;
    const uint32_t users = planner->set->own_start;
    VEC_EACH (need, needs)
        if (!users ||
            input_pool_find(pool, (*need)->name, NULL, 0) > pool->members.items[users - 1].counter)
            return false;
    return true;
}

static void add_afresh(struct planner *planner, struct wish *wish)
{
    const uint32_t group = counter_new_group(&planner->set->config->counters);
    wish->metric->first_counter = (uint32_t)planner->pool.members.length;
    wish->has_group = true;
    VEC_EACH (need, &wish->needs[NEED_CORE]) {
        struct counter *counter = add(planner, *need);
        counter->group = wish->wants_group ? group : 0;
        counter->modifiers.flags |= wish->wants_group ? MODIFIER_WEAK : 0;
    }
}

static void place_core_events(struct planner *planner, struct wish *wish)
{
    const need_list *needs = &wish->needs[NEED_CORE];
    if (wish->has_group)
        return;
    if (planner->merges && (!wish->wants_group || user_counts_all(planner, needs))) {
        VEC_EACH (need, needs)
            find_or_add(planner, *need);
        return;
    }
    struct wish *carrier = find_carrier(planner, wish);
    if (!carrier->has_group)
        add_afresh(planner, carrier);
    wish->metric->first_counter = carrier->metric->first_counter;
}

/* With -G for all of the user's events, the metrics are for that cgroup too. */
static const char *common_cgroup(const counter_list *counters)
{
    VEC_EACH (counter, counters)
        if (!text_equal(counter->cgroup, counters->items[0].cgroup))
            return NULL;
    return counters->length ? counters->items[0].cgroup : NULL;
}

static void planner_free(struct planner *planner)
{
    VEC_EACH (wish, &planner->wishes)
        for (size_t kind = 0; kind < NEED_KINDS; kind++)
            VEC_FREE(&wish->needs[kind]);
    VEC_FREE(&planner->wishes);
    input_pool_free(&planner->pool);
}

void plan_counters(struct metric_set *set, bool merges)
{
    const counter_list *counters = &set->config->counters;
    AUTO(planner_free)
    struct planner planner = {
        .set = set, .pool = {counters, common_cgroup(counters)}, .merges = merges};
    input_pool_update(&planner.pool);
    set->own_start = (uint32_t)planner.pool.members.length;
    VEC_EACH (metric, &set->metrics)
        add_wish(&planner, *metric);
    VEC_EACH (wish, &planner.wishes) {
        place_slots(&planner, wish);
        place_core_events(&planner, wish);
        VEC_EACH (need, &wish->needs[NEED_OTHER])
            find_or_add(&planner, *need);
    }
    set->own_end = (uint32_t)planner.pool.members.length;
}
