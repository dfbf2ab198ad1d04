/* costs.h - the events that callgrind counts, and the counters that are sums of them. */
#pragma once

#include "util/base.h"

/* Callgrind's own names: instructions, data reads and writes, their misses in the first and the
 * last level of cache, and conditional and indirect branches with their mispredictions. */
enum cost_event {
    COST_IR,
    COST_DR,
    COST_DW,
    COST_I1MR,
    COST_D1MR,
    COST_D1MW,
    COST_ILMR,
    COST_DLMR,
    COST_DLMW,
    COST_BC,
    COST_BCM,
    COST_BI,
    COST_BIM,
    COST_EVENTS
};

#define COST(name) (1U << COST_##name)
#define BRANCH_COSTS (COST(BC) | COST(BCM) | COST(BI) | COST(BIM))
#define CACHE_COSTS ((1U << COST_EVENTS) - 1 - COST(IR) - BRANCH_COSTS)

struct costs {
    uint64_t of[COST_EVENTS];
};

struct simulated_counter {
    const char *name;
    uint32_t events; /* a bit for each that it sums */
    const char *description;
};

/* A row without a name ends them. */
extern const struct simulated_counter simulated_counters[];

/* COST_EVENTS if it is none of them. */
enum cost_event cost_event_named(const char *name);
void costs_add(struct costs *sum, const struct costs *more);
uint64_t costs_sum(const struct costs *costs, uint32_t events);
