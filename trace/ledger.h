/* ledger.h - keep one source's readings until the round ends, for the counters that are on.
 * A collector counts for all its counters at once, so its source must post what the collector holds
 * before each switch. */
#pragma once

#include "stat/source.h"
#include "trace/sample.h"

struct ledger_entry {
    uint32_t counter, thread;
    int32_t cpu;
    uint64_t value;
    struct distribution durations;
};

struct ledger {
    struct perf_stat_config *config;
    const struct source_ops *owner;
    VEC(bool) is_on; /* by counter; one that a pattern adds goes with its anchor */
    VEC(struct ledger_entry) entries;
};

/* For a source's open(). */
struct ledger ledger_open(struct source *source);
void ledger_free(struct ledger *ledger);

/* Whether readings must name their threads. */
bool ledger_wants_threads(const struct perf_stat_config *config);

void ledger_begin_run(struct ledger *ledger);
/* Switch one counter, or with NO_INDEX all. Returns whether any is on. */
bool ledger_switch(struct ledger *ledger, uint32_t counter, bool on);

/* `durations` may be NULL. */
void ledger_post(struct ledger *ledger, uint32_t counter, const struct sample *sample,
                 uint64_t value, const struct distribution *durations);
/* Move the entries into a round, as one reading for each counter and CPU or thread. */
void ledger_flush(struct ledger *ledger, struct round *round);
