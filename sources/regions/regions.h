/* regions.h - counts of the parts of a program that it marks with <cstat/region.h>. */
#pragma once

#include "sources/regions/memory.h"
#include "stat/source.h"

#define REGION_PREFIX "region."
/* A hidden counter, which is above 0 in a run where entries of a counted region are missing. */
#define REGION_INCOMPLETE REGION_PREFIX "incomplete"

/* region.*, and with options.in_regions every other counter too, so it must open first.
 * The offer's settings are a struct region_memory. */
extern const struct source_ops region_source;

/* With options.in_regions: add the counters that every region has, before and after those that the
 * user names. The first returns how many it added. */
size_t regions_add_first_counters(struct perf_stat_config *config);
void regions_add_last_counters(struct perf_stat_config *config);

/* choice.c */

/* Whether a name picks a region: it is its path, or the end of it, and picks no region around it.
 */
bool region_is_picked(const char *path, const char *name);

/* Whether they are regions of the ranks of a job. */
bool regions_are_of_ranks(const struct perf_stat_config *config);

/* Keep only the readings of options.region, if that is set: as those of the whole target or, where
 * the rows are regions, with the regions inside it. */
void regions_keep_chosen(const struct perf_stat_config *config, struct round *round);

/* "no region 'x' was counted; ...", with the names that there are. The caller frees it. */
NEVER_NULL char *regions_explain_absence(const struct scope_table *scopes, const char *name);

/* warnings.c: after a run, note whatever makes its counts less than they seem. */
struct region_reader;
void regions_add_warnings(struct perf_stat_config *config, const struct region_reader *reader,
                          const struct round *round);
