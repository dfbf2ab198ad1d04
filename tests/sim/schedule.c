/* schedule.c - which groups fit a simulated PMU, and how they take turns on it. */
#include <stddef.h>

#include "tests/sim/model.h"

/* The general counters have the bits from 0 up. */
#define FIXED_INSTRUCTIONS (UINT64_C(1) << 32)
#define FIXED_CYCLES (UINT64_C(1) << 33)
#define FIXED_REFERENCE (UINT64_C(1) << 34)
#define FIXED_SLOTS (UINT64_C(1) << 35)

enum { COUNTER_BITS = 64, UNCORE_COUNTERS = 4, MOST_RIVALS = 1024, ARM_CYCLES = 0x11 };

/* The events on one PMU, each on a counter of its own. */
struct assignment {
    uint64_t holder[COUNTER_BITS]; /* the choices of the event on each counter, or 0 */
};

static uint64_t general_counters(const struct pmu *pmu)
{
    const uint64_t count = sim_rules.general ? (uint64_t)sim_rules.general : pmu->counters;
    return (UINT64_C(1) << count) - 1;
}

static bool is_hardware(const struct perf_event_attr *attr, uint32_t id)
{
    return attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config == id;
}

uint64_t sim_choices(const struct pmu *pmu, const struct perf_event_attr *attr)
{
    const uint64_t general = general_counters(pmu);
    const bool is_raw = attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE;
    const uint64_t code = is_raw ? attr->config : UINT64_MAX;
    const bool is_cycles = is_hardware(attr, PERF_COUNT_HW_CPU_CYCLES);
    if (!is_core(pmu))
        return pmu->kind == PMU_UNCORE && sim_rules.strict ? (1U << UNCORE_COUNTERS) - 1 : 0;
    for (size_t i = 0; i < MOST_LISTED && sim_rules.constraints[i].counters; i++)
        if (sim_rules.constraints[i].config == code)
            return sim_rules.constraints[i].counters & general;
    if (pmu->kind == PMU_AMD_CORE)
        return general;
    if (pmu->kind != PMU_INTEL_CORE)
        return general | (is_cycles || code == ARM_CYCLES ? FIXED_CYCLES : 0);
    if (code == SLOTS)
        return FIXED_SLOTS;
    if (code == 0x300 || is_hardware(attr, PERF_COUNT_HW_REF_CPU_CYCLES))
        return FIXED_REFERENCE;
    if (code == 0xc0 || is_hardware(attr, PERF_COUNT_HW_INSTRUCTIONS))
        return general | FIXED_INSTRUCTIONS;
    return general | (is_cycles || (code & ~(uint64_t)ANY_THREAD) == 0x3c ? FIXED_CYCLES : 0);
}

/* Give an event a counter, moving others if that helps. */
static bool seat(struct assignment *assignment, uint64_t choices, uint64_t *tried)
{
    for (int bit = 0; bit < COUNTER_BITS; bit++) {
        if (!((choices & ~*tried) >> bit & 1))
            continue;
        *tried |= UINT64_C(1) << bit;
        if (!assignment->holder[bit] || seat(assignment, assignment->holder[bit], tried)) {
            assignment->holder[bit] = choices;
            return true;
        }
    }
    return false;
}

static bool add_event(struct assignment *assignment, uint64_t choices)
{
    return !choices || seat(assignment, choices, &(uint64_t){0});
}

bool sim_validates(const struct counter *counter, int leader)
{
    struct assignment assignment = {0};
    const bool skips_dormant = counter->pmu->kind >= PMU_ARM_CORE;
    size_t members = 1;
    for (int fd = leader; fd > 0; fd = sim_counters[fd].next_member, members++) {
        const struct counter *member = &sim_counters[fd];
        if (is_core(counter->pmu) && is_core(member->pmu) && member->pmu != counter->pmu)
            return false;
        if (!(skips_dormant && member->is_dormant))
            add_event(&assignment, member->choices);
    }
    return members <= MOST_MEMBERS && add_event(&assignment, counter->choices);
}

/* NULL for a group that needs no counter. */
static const struct pmu *pmu_of_group(int leader)
{
    for (int fd = leader; fd > 0; fd = sim_counters[fd].next_member)
        if (sim_counters[fd].choices)
            return sim_counters[fd].pmu;
    return NULL;
}

static bool add_group(struct assignment *assignment, int leader)
{
    for (int fd = leader; fd > 0; fd = sim_counters[fd].next_member)
        if (!add_event(assignment, sim_counters[fd].choices))
            return false;
    return true;
}

static struct assignment pinned_by_others(const struct pmu *pmu)
{
    const struct perf_event_attr cycles = {.config = PERF_COUNT_HW_CPU_CYCLES};
    struct assignment assignment = {0};
    if (is_core(pmu) && sim_rules.watchdog)
        add_event(&assignment, sim_choices(pmu, &cycles));
    for (int64_t i = 0; is_core(pmu) && i < sim_rules.held; i++)
        add_event(&assignment, general_counters(pmu));
    return assignment;
}

static size_t list_rivals(int leader, int rivals[MOST_RIVALS])
{
    const struct counter *own = &sim_counters[leader];
    size_t count = 0;
    for (int fd = 1; fd <= sim_highest_fd && count < MOST_RIVALS; fd++) {
        const struct counter *other = &sim_counters[fd];
        if (other->is_open && other->leads && other->cpu == own->cpu && other->pid == own->pid &&
            pmu_of_group(fd) == pmu_of_group(leader))
            rivals[count++] = fd;
    }
    return count;
}

/* In each tick the groups go on in order until one does not fit, and then the list rotates. */
uint64_t sim_turns_permille(int leader)
{
    int rivals[MOST_RIVALS] = {leader};
    const struct pmu *pmu = pmu_of_group(leader);
    if (!pmu)
        return 1000;
    const size_t count = sim_rules.strict ? list_rivals(leader, rivals) : 1;
    const size_t ticks = (size_t)sim_rules.ticks;
    uint64_t turns = 0;
    for (size_t first = 0; first < count && first < ticks; first++) {
        struct assignment assignment = pinned_by_others(pmu);
        for (size_t i = 0; i < count && add_group(&assignment, rivals[(first + i) % count]); i++)
            if (rivals[(first + i) % count] == leader)
                turns += (ticks - first + count - 1) / count;
    }
    return ticks ? turns * 1000 / ticks : 0;
}
