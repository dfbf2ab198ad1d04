/* plan.c - which counters share a kernel group, and on which CPUs a group can count. */
#include "pmu-events/pmu.h"
#include "stat/sources/perf/perf.h"
#include "stat/sources/perf_source.h"
#include "util/text.h"

static bool is_uncore(const struct counter *counter)
{
    return counter->encoding.pmu && counter->encoding.pmu->is_uncore;
}

/* A kernel group cannot span two hardware PMUs, or two cgroups. */
static bool can_share_group(const struct counter *a, const struct counter *b)
{
    const struct pmu *pmu_a = a->encoding.pmu, *pmu_b = b->encoding.pmu;
    if (!text_equal(a->cgroup, b->cgroup) || a->instances.length != b->instances.length)
        return false;
    if (is_uncore(a) || is_uncore(b))
        return pmu_a == pmu_b;
    return !(pmu_a && pmu_b && pmu_a->is_core && pmu_b->is_core && pmu_a != pmu_b);
}

/* Reading another CPU's counter interrupts that CPU, once for each group. Software counters never
 * take turns, so grouping them changes nothing but the number of interrupts. */
static bool is_batched(const struct perf_stat_config *config, const struct counter *counter)
{
    return config->target.kind == TARGET_CPUS && !config->options.control && !counter->group &&
           !counter->cgroup && counter->encoding.type == PERF_TYPE_SOFTWARE &&
           !(counter->modifiers.flags & (MODIFIER_PINNED | MODIFIER_EXCLUSIVE));
}

static bool can_join(const struct perf_state *state, const struct perf_group *group,
                     const struct counter *counter)
{
    enum { LARGEST_BATCH = 64 };
    const struct counter *leader = perf_member(state, group, 0);
    if (is_batched(state->config, counter))
        return is_batched(state->config, leader) && group->members.length < LARGEST_BATCH;
    if (!counter->group || counter->group != leader->group)
        return false;
    for (size_t i = 0; i < group->members.length; i++)
        if (!can_share_group(perf_member(state, group, i), counter))
            return false;
    return true;
}

static struct perf_group *group_for(struct perf_state *state, const struct counter *counter)
{
    VEC_EACH (group, &state->groups)
        if (can_join(state, group, counter))
            return group;
    struct perf_group *group = VEC_PUSH(&state->groups);
    group->cgroup_fd = -1;
    return group;
}

static void apply_default_levels(const struct stat_options *options, struct counter *counter)
{
    if (options->all_user || options->all_kernel)
        counter->modifiers.flags = (counter->modifiers.flags & ~MODIFIER_LEVELS) |
                                   (options->all_user ? MODIFIER_USER : MODIFIER_KERNEL);
}

void perf_plan_groups(struct perf_state *state)
{
    counter_list *counters = &state->config->counters;
    for (uint32_t i = 0; i < counters->length; i++) {
        struct counter *counter = &counters->items[i];
        if (counter->source != &perf_source || !count_has_value(counter->status))
            continue;
        apply_default_levels(&state->config->options, counter);
        struct perf_group *group = group_for(state, counter);
        *VEC_PUSH(&group->members) = i;
    }
}

bool perf_group_runs_on(const struct perf_state *state, const struct perf_group *group,
                        struct perf_site site)
{
    for (size_t i = 0; i < group->members.length; i++) {
        const struct pmu *pmu = perf_encoding_of(perf_member(state, group, i), site.instance)->pmu;
        if (pmu && pmu->cpus.length && !cpu_list_has(&pmu->cpus, site.cpu))
            return false;
    }
    return true;
}
