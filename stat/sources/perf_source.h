/* perf_source.h - the kernel's counters, through perf_event_open. It takes every event that no
 * other source claims, and must open before the tool source, to which it may hand counters. */
#pragma once

#include "stat/source.h"

extern const struct source_ops perf_source;
