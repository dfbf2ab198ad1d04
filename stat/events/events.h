/* events.h - from what the user types to counters. */
#pragma once

#include "pmu-events/inventory.h"
#include "stat/config.h"

/* parse.c: turn an event list such as "task-clock,{cycles,instructions}:u" into counters. */
/* Append the list's counters. An error shows where in the list the fault is. */
int events_add(struct perf_stat_config *config, const char *list, struct error *err);
/* The same, with names that only libpfm4 is asked about. */
int events_add_from_libpfm(struct perf_stat_config *config, const char *list, struct error *err);

/* Append the counters of one event, with no list syntax and no position in an error. Instances
 * of an uncore unit always make one counter. An unknown name is -ENOENT; set the catalog's
 * `is_probing` meanwhile if nobody will see that error. */
int events_add_one(struct perf_stat_config *config, const char *event, struct error *err);

/* defaults.c: the events that are counted when the user names none, and those of -d. */
#define DETAIL_LEVELS 3

int events_add_defaults(struct perf_stat_config *config, bool system_wide, struct error *err);
int events_add_details(struct perf_stat_config *config, int level, struct error *err);

/* filter.c: kernel filters for tracepoints. */
/* Give the counters from index `first` on a kernel filter; several are ANDed. */
int events_add_filter(struct perf_stat_config *config, size_t first, const char *filter,
                      struct error *err);

/* expand.c: make the counters of one resolved event, and name them. */
/* Instances of an uncore unit make one counter, unless `split_instances`. The PMUs of a hybrid CPU
 * make one each, unless the options merge them. */
void expand_event(struct perf_stat_config *config, const char *typed,
                  const encoding_list *encodings, struct modifiers modifiers, bool split_instances);

/* known.c: the names that the catalog and the sources know between them. */
/* As inventory_add_kind(), with the names of the sources that are on offer. */
int events_list(struct perf_stat_config *config, enum listed_kind kind, struct inventory *inventory,
                struct error *err);

/* Whether the kernel has a generic hardware or cache event, on any kind of core. */
bool events_can_count(struct perf_stat_config *config, const char *name);

/* Give the error about an unknown event the most useful hint, unless it has one. */
void events_suggest(struct perf_stat_config *config, const char *text, struct error *err);
