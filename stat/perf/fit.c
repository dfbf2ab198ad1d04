#include "stat/perf/fit.h"

#include "pmu-events/pmu.h"
#include "stat/perf/source.h"
#include "util/file.h"

/* A group that is open only to see whether the kernel takes it. */
struct trial_group {
    VEC(int) fds;
};

static void trial_group_free(struct trial_group *group)
{
    while (group->fds.length)
        close(group->fds.items[--group->fds.length]);
    VEC_FREE(&group->fds);
}

static int join(struct trial_group *group, const struct event_encoding *event)
{
    const int fd = perf_open_trial(event, group->fds.length ? group->fds.items[0] : -1);
    if (fd >= 0)
        *VEC_PUSH(&group->fds) = fd;
    return fd < 0 ? -fd : 0;
}

static struct event_encoding slots_for(const struct event_encoding *pseudo_event)
{
    return (struct event_encoding){
        .pmu = pseudo_event->pmu, .type = pseudo_event->type, .config = {SLOTS_CONFIG}};
}

int perf_try_encoding(const struct event_encoding *encoding)
{
    AUTO(trial_group_free) struct trial_group group = {0};
    const struct event_encoding slots = slots_for(encoding);
    const int code = encoding->needs_slots ? join(&group, &slots) : 0;
    return code ? code : join(&group, encoding);
}

bool perf_watchdog_is_on(void)
{
    return file_read_number(0, "/proc/sys/kernel/nmi_watchdog") > 0;
}

int perf_hold_pmu(void)
{
    return perf_open_trial(
        &(struct event_encoding){.type = PERF_TYPE_HARDWARE, .config = {PERF_COUNT_HW_CPU_CYCLES}},
        -1);
}

bool perf_competes(const struct counter *counter)
{
    const struct event_encoding *encoding = &counter->encoding;
    return counter->source == &perf_source &&
           (encoding_is_core_event(encoding) || encoding->type == PERF_TYPE_BREAKPOINT ||
            (encoding->pmu && encoding->pmu->is_uncore));
}

void perf_demand_add(struct perf_demand *demand, const struct counter *counter)
{
    if (!perf_competes(counter))
        return;
    *VEC_PUSH(&demand->events) = &counter->encoding;
    VEC_EACH (instance, &counter->instances)
        *VEC_PUSH(&demand->events) = instance;
}

void perf_demand_free(struct perf_demand *demand)
{
    VEC_FREE(&demand->events);
}

/* The same for all events that one PMU counts. */
static uint32_t pmu_key(const struct event_encoding *event)
{
    if (encoding_is_core_event(event) && !event->is_hybrid)
        return PERF_TYPE_HARDWARE;
    return event->pmu ? event->pmu->type : event->type;
}

static bool has_room(struct trial_group *group, const struct event_encoding *event)
{
    const bool would_lead = !group->fds.length;
    const int code = join(group, event);
    /* The debug registers are taken when an event opens, so it would fail alone too. */
    return !code || would_lead || (code != ENOSPC && perf_try_encoding(event));
}

static bool has_room_for_generic(struct trial_group *group, const struct event_encoding *beside,
                                 uint64_t id)
{
    const uint64_t pmu_type = beside->is_hybrid ? beside->pmu->type : 0;
    const struct event_encoding event = {.pmu = beside->pmu,
                                         .type = PERF_TYPE_HARDWARE,
                                         .config = {id | pmu_type << PERF_PMU_TYPE_SHIFT},
                                         .is_hybrid = beside->is_hybrid};
    return has_room(group, &event);
}

/* The kernel checks a group against an empty PMU, so one more member stands for the watchdog. */
static bool fits_pmu(const struct perf_demand *demand, const struct event_encoding *first)
{
    AUTO(trial_group_free) struct trial_group group = {0};
    bool spares_slots = false;
    VEC_EACH (event, &demand->events) {
        const struct event_encoding slots = slots_for(*event);
        if (pmu_key(*event) == pmu_key(first) && (*event)->needs_slots && !group.fds.length)
            spares_slots = !join(&group, &slots);
    }
    VEC_EACH (event, &demand->events) {
        if (pmu_key(*event) != pmu_key(first))
            continue;
        if (spares_slots && encoding_is_slots(*event))
            spares_slots = false;
        else if (!has_room(&group, *event))
            return false;
    }
    if (!encoding_is_core_event(first))
        return true;
    if (demand->with_witness && !has_room_for_generic(&group, first, PERF_COUNT_HW_INSTRUCTIONS))
        return false;
    return !perf_watchdog_is_on() || has_room_for_generic(&group, first, PERF_COUNT_HW_CPU_CYCLES);
}

bool perf_fits(const struct perf_demand *demand)
{
    VEC_EACH (event, &demand->events) {
        const struct event_encoding *const *first = demand->events.items;
        while (pmu_key(*first) != pmu_key(*event))
            first++;
        if (first == event && !fits_pmu(demand, *event))
            return false;
    }
    return true;
}
