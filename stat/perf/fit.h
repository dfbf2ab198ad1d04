/* fit.h - ask the kernel whether events can be counted at the same time.
 * It knows how many counters there are, and which of them each event can use. */
#pragma once

#include "stat/counter.h"

/* Events that are to be counted together. They are borrowed. */
struct perf_demand {
    VEC(const struct event_encoding *) events;
    bool with_witness; /* leave room on each core PMU for a count of instructions */
};

/* Whether the counter needs one of the few counters of a PMU, or a debug register. */
bool perf_competes(const struct counter *counter);

void perf_demand_add(struct perf_demand *demand, const struct counter *counter);
void perf_demand_free(struct perf_demand *demand);

/* Whether they all fit, beside the NMI watchdog. Events that do not open at all take no room. */
bool perf_fits(const struct perf_demand *demand);

/* Whether it is worth a counter in each pass to count instructions: on a small PMU it is not. */
static inline bool perf_witness_is_affordable(size_t passes_without, size_t passes_with)
{
    return 2 * passes_with <= 3 * passes_without;
}

bool perf_watchdog_is_on(void);

/* On x86, the first hardware event to open sets up every CPU, and the last to close undoes that.
 * This one stays open across many trials. Returns a descriptor or -errno. */
int perf_hold_pmu(void);

/* Open an event that will never run, for cstat's own user space or, if it is an uncore event, for
 * a CPU. Returns a descriptor or -errno. It is in attr.c. */
int perf_open_trial(const struct event_encoding *encoding, int leader_fd);
/* Returns 0 if the event opens in that way, or the errno of the refusal. */
int perf_try_encoding(const struct event_encoding *encoding);
