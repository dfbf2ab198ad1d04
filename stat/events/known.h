/* known.h - the names that the catalog and the sources know between them. */
#pragma once

#include "pmu-events/inventory.h"
#include "stat/config.h"

/* As inventory_add_kind(), with the names of the sources that are on offer. */
int events_list(struct perf_stat_config *config, enum listed_kind kind, struct inventory *inventory,
                struct error *err);

/* Whether the kernel has a generic hardware or cache event, on any kind of core. */
bool events_can_count(struct perf_stat_config *config, const char *name);

/* Give the error about an unknown event the most useful hint, unless it has one. */
void events_suggest(struct perf_stat_config *config, const char *text, struct error *err);
