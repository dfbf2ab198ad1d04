/* source.h - the kernel's counters, through perf_event_open. It takes every event that no
 * other source claims. */
#pragma once

#include "stat/source.h"

/* What rows by thread need to say when counters are inherited. */
#define INHERITED_COUNTS_NOTE                                                                      \
    "in perf events, threads and processes that were born during the run count in the row of the " \
    "thread that made them"

extern const struct source_ops perf_source;
/* Checks the resource accounting against a clock. Offer it after the source of that accounting. */
extern const struct source_ops witness_source;

/* At a run's end, say so if the accounting lacks CPU time that a clock has seen. */
void perf_check_unwaited(struct perf_stat_config *config, const struct round *round,
                         uint64_t seen_ns);

/* Whether counting it on whole CPUs costs other tasks next to nothing, and misses none of a task's.
 */
static inline bool perf_suits_whole_cpus(const struct counter *counter)
{
    return counter->encoding.type == PERF_TYPE_SOFTWARE ||
           (encoding_is_core_event(&counter->encoding) && !counter->encoding.cpu_count);
}
