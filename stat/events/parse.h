/* parse.h - turn an event list such as "task-clock,{cycles,instructions}:u" into counters. */
#pragma once

#include "stat/config.h"

/* Append the list's counters. An error shows where in the list the fault is. */
int events_add(struct perf_stat_config *config, const char *list, struct error *err);
/* The same, with names that only libpfm4 is asked about. */
int events_add_from_libpfm(struct perf_stat_config *config, const char *list, struct error *err);

/* Append the counters of one event, with no list syntax and no position in an error. Instances
 * of an uncore unit always make one counter. An unknown name is -ENOENT; set the catalog's
 * `is_probing` meanwhile if nobody will see that error. */
int events_add_one(struct perf_stat_config *config, const char *event, struct error *err);
