/* plan.c - append the counters that the metrics need, as few as will do.
 * A metric's core events lie in one weak group, so that they cover the same time. Metrics share a
 * group for as long as the kernel says that it fits. */
#include "metrics/set.h"
#include "stat/perf/fit.h"
#include "util/text.h"

/* Each try opens a whole group, and a deep tree has hundreds of metrics. */
#define MOST_TRIES 8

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
    need_list together; /* those that should share a group; empty if none should */
    uint32_t group;     /* an index of the planner's, or NO_INDEX */
};

struct planned_group {
    need_list needs;
    uint32_t first_counter; /* NO_INDEX until its counters are added */
};

struct planner {
    struct metric_set *set;
    struct input_pool pool;
    uint32_t first_shared; /* core events before this member of the pool belong to earlier passes */
    VEC(struct wish) wishes;
    VEC(struct planned_group) groups;
    bool merges, in_passes, shares_users;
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
        return perf_watchdog_is_on();
    if (metric_groups_have(constraint, "NO_GROUP_EVENTS_SMT"))
        return facts_smt_is_on();
    return metric_groups_have(constraint, "NO_GROUP_EVENTS");
}

static void add_missing(need_list *needs, const need_list *more)
{
    VEC_EACH (need, more)
        if (!needs_have(needs, *need))
            *VEC_PUSH(needs) = *need;
}

static void need_list_free(need_list *needs)
{
    VEC_FREE(needs);
}

static bool fit_together(const need_list *needs, const need_list *more, bool with_witness)
{
    AUTO(need_list_free) need_list all = {0};
    AUTO(perf_demand_free) struct perf_demand demand = {.with_witness = with_witness};
    add_missing(&all, needs);
    add_missing(&all, more);
    VEC_EACH (need, &all)
        perf_demand_add(&demand, *need);
    return perf_fits(&demand);
}

static bool user_counts_all(const struct planner *planner, const need_list *needs)
{
    const struct input_pool *pool = &planner->pool;
    const uint32_t users = planner->shares_users ? planner->set->own_start : 0;
    VEC_EACH (need, needs)
        if (!users ||
            input_pool_find(pool, (*need)->name, NULL, 0) > pool->members.items[users - 1].counter)
            return false;
    return true;
}

/* A group stays in one pass, so there it takes the slots events too. The tables' constraints only
 * spare it from taking turns. */
static void choose_together(const struct planner *planner, struct wish *wish)
{
    need_list *together = &wish->together;
    if (planner->in_passes)
        add_missing(together, &wish->needs[NEED_SLOTS]);
    else if (wish->metric->is_ungrouped || forbids_group(wish->metric->definition->constraint))
        return;
    add_missing(together, &wish->needs[NEED_CORE]);
    if (together->length < 2 || (planner->merges && user_counts_all(planner, together)))
        together->length = 0;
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
    choose_together(planner, wish);
}

/* How many events a group would grow by; SIZE_MAX if it is for another kind of core. */
static size_t growth(const struct planned_group *group, const need_list *needs)
{
    const struct event_encoding *own = &group->needs.items[0]->encoding;
    size_t missing = 0;
    VEC_EACH (need, needs)
        missing += !needs_have(&group->needs, *need);
    return missing && own->is_hybrid && own->pmu != needs->items[0]->encoding.pmu ? SIZE_MAX
                                                                                  : missing;
}

/* The group that has room for the events and grows least, or NO_INDEX. Among equals the later ones
 * are likelier to have room. */
static uint32_t find_room(const struct planner *planner, const need_list *needs, bool with_witness)
{
    AUTO_FREE size_t *growths = xcalloc(planner->groups.length + 1, sizeof(*growths));
    for (size_t i = 0; i < planner->groups.length; i++)
        growths[i] = growth(&planner->groups.items[i], needs);
    size_t tries = 0;
    for (size_t missing = 0; missing <= needs->length; missing++) {
        for (size_t i = planner->groups.length; i-- > 0 && tries < MOST_TRIES;) {
            if (growths[i] != missing)
                continue;
            if (!missing || fit_together(&planner->groups.items[i].needs, needs, with_witness))
                return (uint32_t)i;
            tries++;
        }
    }
    return NO_INDEX;
}

/* The events of a metric that is too large for the PMU stay single, and take turns. */
static void seat(struct planner *planner, struct wish *wish, bool with_witness)
{
    const need_list *needs = &wish->together;
    wish->group = planner->merges ? find_room(planner, needs, with_witness) : NO_INDEX;
    if (wish->group == NO_INDEX && fit_together(needs, needs, false)) {
        wish->group = (uint32_t)planner->groups.length;
        VEC_PUSH(&planner->groups)->first_counter = NO_INDEX;
    }
    if (wish->group != NO_INDEX)
        add_missing(&planner->groups.items[wish->group].needs, needs);
}

static void drop_groups(struct planner *planner)
{
    VEC_EACH (group, &planner->groups)
        VEC_FREE(&group->needs);
    VEC_FREE(&planner->groups);
}

/* The largest first, since the smaller ones often fit in their groups for nothing. */
static void form_groups(struct planner *planner, bool with_witness)
{
    size_t largest = 0;
    drop_groups(planner);
    VEC_EACH (wish, &planner->wishes) {
        wish->group = NO_INDEX;
        largest = wish->together.length > largest ? wish->together.length : largest;
    }
    for (size_t size = largest; size > 0; size--)
        VEC_EACH (wish, &planner->wishes)
            if (wish->together.length == size)
                seat(planner, wish, with_witness);
}

/* Several passes each count instructions too, if that does not make them many more. */
static void form_fewest_groups(struct planner *planner)
{
    __attribute__((unused)) AUTO_CLOSE int held = planner->wishes.length > 1 ? perf_hold_pmu() : -1;
    form_groups(planner, false);
    const size_t without = planner->groups.length;
    if (!planner->in_passes || without < 2)
        return;
    form_groups(planner, true);
    if (!perf_witness_is_affordable(without, planner->groups.length))
        form_groups(planner, false);
}

static struct counter *add(struct planner *planner, const struct counter *need)
{
    struct counter *counter = counter_add_copy(&planner->set->config->counters, need);
    counter->cgroup = xstrdup_or_null(planner->pool.cgroup);
    input_pool_update(&planner->pool);
    return counter;
}

/* Only the members of the pool from `first` on will do. */
static struct counter *find(struct planner *planner, const struct counter *need, uint32_t first)
{
    const struct input_pool *pool = &planner->pool;
    const uint32_t found =
        first < pool->members.length ? input_pool_find(pool, need->name, NULL, first) : NO_INDEX;
    return found == NO_INDEX || found < pool->members.items[first].counter
               ? NULL
               : &planner->set->config->counters.items[found];
}

static void add_group(struct planner *planner, struct planned_group *group)
{
    const uint32_t number = counter_new_group(&planner->set->config->counters);
    if (group->first_counter != NO_INDEX)
        return;
    group->first_counter = (uint32_t)planner->pool.members.length;
    VEC_EACH (need, &group->needs) {
        struct counter *counter = add(planner, *need);
        counter->group = number;
        counter->modifiers.flags |= MODIFIER_WEAK;
    }
}

/* A group that is yet to be added may bring the event. */
static struct counter *find_or_add(struct planner *planner, const struct counter *need,
                                   uint32_t first)
{
    VEC_EACH (group, &planner->groups)
        if (needs_have(&group->needs, need) && !find(planner, need, first))
            add_group(planner, group);
    struct counter *found = find(planner, need, first);
    return found ? found : add(planner, need);
}

/* Two such groups would take turns at the one counter for slots. The perf source sees to it that
 * `slots` leads the group, and splits it by PMU. */
static uint32_t slots_group(const struct planner *planner, const struct counter *need)
{
    const counter_list *counters = planner->pool.counters;
    for (size_t i = planner->first_shared; i < planner->pool.members.length; i++) {
        const struct counter *counter = &counters->items[planner->pool.members.items[i].counter];
        if (counter->group && kind_of(counter) == NEED_SLOTS &&
            counter->modifiers.flags == need->modifiers.flags)
            return counter->group;
    }
    return counter_new_group(counters);
}

static void place_slots(struct planner *planner, const struct wish *wish)
{
    VEC_EACH (need, &wish->needs[NEED_SLOTS]) {
        struct counter *counter = find_or_add(planner, *need, planner->first_shared);
        counter->group = counter->group ? counter->group : slots_group(planner, *need);
    }
}

static void place(struct planner *planner, const struct wish *wish)
{
    struct planned_group *group =
        wish->group == NO_INDEX ? NULL : &planner->groups.items[wish->group];
    if (!group || !planner->in_passes)
        place_slots(planner, wish);
    wish->metric->first_counter =
        planner->merges ? planner->first_shared : (uint32_t)planner->pool.members.length;
    if (group) {
        add_group(planner, group);
        wish->metric->first_counter = group->first_counter;
    }
    for (size_t i = 0; !group && i < wish->needs[NEED_CORE].length; i++) {
        if (planner->merges)
            find_or_add(planner, wish->needs[NEED_CORE].items[i], planner->first_shared);
        else
            add(planner, wish->needs[NEED_CORE].items[i]);
    }
    VEC_EACH (need, &wish->needs[NEED_OTHER])
        find_or_add(planner, *need, 0);
}

/* With -G for all of the user's events, the metrics are for that cgroup too. */
static const char *common_cgroup(const counter_list *counters)
{
    VEC_EACH (counter, counters)
        if (!text_equal(counter->cgroup, counters->items[0].cgroup))
            return NULL;
    return counters->length ? counters->items[0].cgroup : NULL;
}

/* Then they share the first pass. */
static bool all_fit(const counter_list *counters)
{
    AUTO(perf_demand_free) struct perf_demand demand = {.with_witness = true};
    VEC_EACH (counter, counters)
        perf_demand_add(&demand, counter);
    return perf_fits(&demand);
}

static void planner_free(struct planner *planner)
{
    VEC_EACH (wish, &planner->wishes) {
        for (size_t kind = 0; kind < NEED_KINDS; kind++)
            VEC_FREE(&wish->needs[kind]);
        VEC_FREE(&wish->together);
    }
    VEC_FREE(&planner->wishes);
    drop_groups(planner);
    input_pool_free(&planner->pool);
}

void plan_counters(struct metric_set *set, size_t first, bool merges)
{
    const counter_list *counters = &set->config->counters;
    const bool in_passes = set->config->options.in_passes;
    AUTO(planner_free)
    struct planner planner = {.set = set,
                              .pool = {counters, common_cgroup(counters)},
                              .merges = merges,
                              .in_passes = in_passes,
                              .shares_users = !first && (!in_passes || all_fit(counters))};
    input_pool_update(&planner.pool);
    if (first)
        planner.first_shared = (uint32_t)planner.pool.members.length;
    else
        set->own_start = (uint32_t)planner.pool.members.length;
    for (size_t i = first; i < set->metrics.length; i++)
        add_wish(&planner, set->metrics.items[i]);
    form_fewest_groups(&planner);
    VEC_EACH (wish, &planner.wishes)
        place(&planner, wish);
    set->own_end = (uint32_t)planner.pool.members.length;
}
