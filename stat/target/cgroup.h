/* cgroup.h - restrict counters to control groups, of version 1 or 2. */
#pragma once

#include "stat/config.h"

/* -G: the names go to the counters in turn, starting after the `*assigned` that have had theirs.
 * An empty name means none, and a lone name goes to all counters so far. */
int cgroup_assign(struct perf_stat_config *config, const char *names, size_t *assigned,
                  struct error *err);

/* --for-each-cgroup: replace the counters by a copy of them all for each name or match. */
int cgroup_expand(struct perf_stat_config *config, const char *patterns, struct error *err);

/* Open a cgroup's directory, in the hierarchy that perf events use. Returns the descriptor. */
int cgroup_open(const char *name, struct error *err);
