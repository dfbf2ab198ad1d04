/* plan.c - which counters share a kernel group, and on which CPUs a group can count. */
#include "pmu-events/pmu.h"
#include "stat/perf/perf.h"
#include "stat/perf/source.h"
#include "util/text.h"

static bool is_uncore(const struct counter *counter)
{
    return counter->encoding.pmu && counter->encoding.pmu->is_uncore;
}

/* A kernel group cannot span two hardware PMUs, or two cgroups. And in the group of one kind of
 * core, a software event would miss what happens on the others. */
static bool can_share_group(const struct counter *a, const struct counter *b)
{
    const struct pmu *pmu_a = a->encoding.pmu, *pmu_b = b->encoding.pmu;
    if (a->encoding.first_cpu != b->encoding.first_cpu ||
        a->encoding.cpu_count != b->encoding.cpu_count)
        return false;
    if (!text_equal(a->cgroup, b->cgroup) || a->instances.length != b->instances.length)
        return false;
    if (a->encoding.per_package != b->encoding.per_package && !is_uncore(a))
        return false;
    if (is_uncore(a) || is_uncore(b) || a->encoding.is_hybrid || b->encoding.is_hybrid)
        return pmu_a == pmu_b && !perf_repeats_topdown(a, b);
    return !perf_repeats_topdown(a, b);
}

/* Reading another CPU's counter interrupts that CPU, once for each group. Software counters never
 * take turns, so grouping them changes nothing but the number of interrupts. */
static bool is_batched(const struct perf_stat_config *config, const struct counter *counter)
{
    return config->target.kind == TARGET_CPUS && !config->options.control && !counter->group &&
           !counter->cgroup && !counter->encoding.cpu_count &&
           counter->encoding.type == PERF_TYPE_SOFTWARE &&
           !(counter->modifiers.flags & (MODIFIER_PINNED | MODIFIER_EXCLUSIVE));
}

static bool can_join(const struct perf_state *state, const struct perf_group *group,
                     const struct counter *counter)
{
    enum { LARGEST_BATCH = 64 };
    const struct counter *leader = perf_member(state, group, 0);
    if (is_batched(state->config, counter))
        return is_batched(state->config, leader) && group->members.length < LARGEST_BATCH;
    if (counter->group ? counter->group != leader->group : !perf_shares_slots(leader, counter))
        return false;
    for (size_t i = 0; i < group->members.length; i++)
        if (!can_share_group(perf_member(state, group, i), counter))
            return false;
    return true;
}

static struct perf_group *group_for(struct perf_state *state, const struct counter *counter)
{
    for (size_t i = state->first_new_group; i < state->groups.length; i++)
        if (can_join(state, &state->groups.items[i], counter))
            return &state->groups.items[i];
    struct perf_group *group = VEC_PUSH(&state->groups);
    group->cgroup_fd = -1;
    return group;
}

static void apply_default_levels(const struct stat_options *options, struct counter *counter)
{
    if (options->all_user || options->all_kernel) {
        const uint16_t level = options->all_user ? MODIFIER_USER : MODIFIER_KERNEL;
        const uint16_t flipped = (counter->modifiers.flags & MODIFIER_LEVELS) ^ level;
        counter->modifiers.flags ^= flipped;
        counter->modifiers.forced ^= flipped;
    }
}

int perf_plan_groups(struct perf_state *state, struct error *err)
{
    struct perf_stat_config *config = state->config;
    counter_list *counters = &config->counters;
    state->first_new_group = state->groups.length;
    for (uint32_t i = (uint32_t)state->counters_planned; i < counters->length; i++) {
        struct counter *counter = &counters->items[i];
        if (counter->source != &perf_source || !count_has_value(counter->status))
            continue;
        apply_default_levels(&config->options, counter);
        struct perf_group *group = group_for(state, counter);
        *VEC_PUSH(&group->members) = i;
        state->is_hybrid |= counter->encoding.is_hybrid;
        counter->unscaled |= (counter->encoding.is_hybrid || counter->encoding.cpu_count) &&
                             config->target.kind != TARGET_CPUS;
        if (counter->encoding.per_package && config->target.kind == TARGET_CPUS)
            TRY(machine_load_topology(&config->machine, err));
    }
    for (size_t i = state->first_new_group; i < state->groups.length; i++)
        perf_lead_with_slots(state, &state->groups.items[i]);
    state->counters_planned = counters->length;
    return 0;
}

static bool is_first_of_package(const struct perf_stat_config *config, int32_t cpu)
{
    VEC_EACH (other, &config->target.cpus)
        if (machine_cpus_share(&config->machine, LEVEL_DIE, cpu, *other))
            return *other == cpu;
    return true;
}

/* A cpumask already has one CPU for each of the PMU's counters. */
static bool counts_on(const struct perf_stat_config *config, const struct event_encoding *encoding,
                      int32_t cpu)
{
    const struct pmu *pmu = encoding->pmu;
    if (encoding->cpu_count &&
        (cpu < encoding->first_cpu || cpu >= encoding->first_cpu + encoding->cpu_count))
        return false;
    if (pmu && pmu->cpus.length)
        return cpu_list_has(&pmu->cpus, cpu);
    return !encoding->per_package || is_first_of_package(config, cpu);
}

bool perf_group_runs_on(const struct perf_state *state, const struct perf_group *group,
                        struct perf_site site)
{
    for (size_t i = 0; i < group->members.length; i++)
        if (!counts_on(state->config, perf_encoding_of(perf_member(state, group, i), site.instance),
                       site.cpu))
            return false;
    return true;
}
