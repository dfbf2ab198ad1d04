/* filter.h - kernel filters for tracepoints. */
#pragma once

#include "stat/config.h"

/* Give the counters from index `first` on a kernel filter; several are ANDed. */
int events_add_filter(struct perf_stat_config *config, size_t first, const char *filter,
                      struct error *err);
