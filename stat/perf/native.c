/* native.c - an Arm PMU's own names for the generic events.
 * Before Linux 6.6, a generic event cannot be tied to one kind of Arm core, but these can. */
#include "pmu-events/pmu.h"
#include "pmu-events/terms.h"
#include "stat/perf/perf.h"

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define LOADS(cache) PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache
#define MISSES(cache) LOADS(cache) | PERF_COUNT_HW_CACHE_RESULT_MISS << 16

/* The first name that sysfs lists is taken. */
static const struct equivalent {
    uint32_t type, config;
    char name[20];
} equivalents[] = {
    {HARDWARE(CPU_CYCLES), "cpu_cycles"},
    {HARDWARE(CPU_CYCLES), "cycles"},
    {HARDWARE(INSTRUCTIONS), "inst_retired"},
    {HARDWARE(INSTRUCTIONS), "instructions"},
    {HARDWARE(CACHE_REFERENCES), "l1d_cache"},
    {HARDWARE(CACHE_MISSES), "l1d_cache_refill"},
    {HARDWARE(BRANCH_INSTRUCTIONS), "br_retired"},
    {HARDWARE(BRANCH_INSTRUCTIONS), "pc_write_retired"},
    {HARDWARE(BRANCH_MISSES), "br_mis_pred"},
    {HARDWARE(BUS_CYCLES), "bus_cycles"},
    {HARDWARE(STALLED_CYCLES_FRONTEND), "stall_frontend"},
    {HARDWARE(STALLED_CYCLES_BACKEND), "stall_backend"},
    {LOADS(L1D), "l1d_cache"},
    {MISSES(L1D), "l1d_cache_refill"},
    {LOADS(L1I), "l1i_cache"},
    {MISSES(L1I), "l1i_cache_refill"},
    {LOADS(LL), "ll_cache_rd"},
    {MISSES(LL), "ll_cache_miss_rd"},
    {LOADS(DTLB), "l1d_tlb"},
    {MISSES(DTLB), "l1d_tlb_refill"},
    {LOADS(ITLB), "l1i_tlb"},
    {MISSES(ITLB), "l1i_tlb_refill"},
    {LOADS(BPU), "br_pred"},
    {MISSES(BPU), "br_mis_pred"},
};

bool perf_find_native(const struct event_encoding *generic, struct event_encoding *native)
{
    for (size_t i = 0; generic->is_hybrid && i < ARRAY_SIZE(equivalents); i++) {
        const struct equivalent *row = &equivalents[i];
        if (!encoding_is(generic, row->type, row->config) ||
            !pmu_find_alias(generic->pmu, row->name))
            continue;
        *native = (struct event_encoding){.pmu = generic->pmu, .type = generic->pmu->type};
        return terms_apply_alias(row->name, native, &(struct error){0}) == 0;
    }
    return false;
}
