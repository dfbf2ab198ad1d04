/* pending.h - keep one source's readings until the round ends, for the counters that are on.
 * A collector counts for all its counters at once, so its source must add what the collector holds
 * before each switch. */
#pragma once

#include "sources/sample.h"
#include "stat/source.h"

struct pending_reading {
    uint32_t counter, scope;
    int32_t cpu;
    uint64_t value;
    struct distribution durations;
};

struct pending_readings {
    struct perf_stat_config *config;
    const struct source_ops *owner;
    VEC(bool) is_on; /* by counter; one that a pattern adds goes with its anchor */
    VEC(struct pending_reading) entries;
};

/* For a source's open(). */
struct pending_readings pending_open(struct source *source);
void pending_free(struct pending_readings *pending);

void pending_begin_run(struct pending_readings *pending);
/* Switch one counter, or with NO_INDEX all. Returns whether any is on. */
bool pending_switch(struct pending_readings *pending, uint32_t counter, bool on);

/* `durations` may be NULL. */
void pending_add(struct pending_readings *pending, uint32_t counter, const struct sample *sample,
                 uint64_t value, const struct distribution *durations);
/* Move the entries into a round, as one reading for each counter and CPU or thread. */
void pending_flush(struct pending_readings *pending, struct round *round);
