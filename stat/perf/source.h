/* source.h - the kernel's counters, through perf_event_open. It takes every event that no
 * other source claims. */
#pragma once

#include "stat/source.h"

/* What rows by thread need to say when counters are inherited. */
#define INHERITED_COUNTS_NOTE                                                                      \
    "in perf events, threads and processes that were born during the run count in the row of the " \
    "thread that made them"

extern const struct source_ops perf_source;
