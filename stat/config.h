/* config.h - what the stages of one measurement share, live or replayed.
 * measure/ makes it. Each part is written by the folder that it comes from. */
#pragma once

#include "pmu-events/resolve.h"
#include "stat/conditions.h"
#include "stat/counter.h"
#include "stat/notes.h"
#include "stat/options.h"
#include "stat/target/machine.h"
#include "stat/target/target.h"

/* A source of counters that is on offer, with the settings that measure/ has for it. */
struct source_offer {
    const struct source_ops *ops;
    const void *settings;
};

struct perf_stat_config {
    struct stat_options options;
    struct machine machine;
    struct target target;
    struct scope_table scopes;
    struct event_catalog catalog;
    VEC(struct source_offer) sources; /* in the order in which they open */
    counter_list counters;
    uint32_t pass, passes; /* with options.in_passes: the present one, from 1, and how many */
    const char *followed_cgroups; /* of --for-each-cgroup, if they are matched at each interval */
    bool has_reused_counters;     /* for other cgroups, so their totals mean nothing */
    bool is_job;
    bool counters_may_grow;   /* even without a pattern among them */
    bool has_elapsed_counter; /* a hidden one, where each row has an elapsed time of its own */
    uint32_t elapsed_counter;
    note_list notes;
    condition_list conditions;
    struct metric_set *metrics;      /* metrics/ */
    struct aggregation *aggregation; /* aggr/ */
    struct shadow *shadow;           /* shadow/ */
    struct display *outputs;         /* display/ */
    struct perf_state *lent_events;  /* stat/perf/, with options.counts_by_task */
    struct tracer *tracer;           /* sources/ptrace/ */
};

/* Release the parts that stat/ owns. */
void config_free(struct perf_stat_config *config);

/* Whether the counters start by themselves, at the command's exec. */
bool config_starts_at_exec(const struct perf_stat_config *config);

/* Whether they then go on to cover the command and its descendants without a gap. */
bool config_covers_command(const struct perf_stat_config *config);

/* Whether a round is such a run, whole: what the kernel's resource accounting covers. */
bool config_counts_whole_runs(const struct perf_stat_config *config);

/* Whether readings must name their threads, for the rows or for a recording. */
bool config_names_threads(const struct perf_stat_config *config);

/* The scope of a reading that is of the whole target: the command, or the first of -p or -t.
 * NO_INDEX where readings name no threads. */
uint32_t config_main_scope(struct perf_stat_config *config);

/* cgroup.c: restrict counters to control groups, of version 1 or 2. */
/* -G: the names go to the counters in turn, starting after the `*assigned` that have had theirs.
 * An empty name means none, and a lone name goes to all counters so far. */
int cgroup_assign(struct perf_stat_config *config, const char *names, size_t *assigned,
                  struct error *err);

/* --for-each-cgroup: replace the counters by a copy of them all for each name or match. */
int cgroup_expand(struct perf_stat_config *config, const char *patterns, struct error *err);

struct cgroup_set {
    struct key_index names;
    VEC(uint64_t) inodes; /* one that is made anew under the same name has another */
};
void cgroup_set_free(struct cgroup_set *set);

/* Those of the names or matches that exist at this moment. */
int cgroup_find(const char *patterns, struct cgroup_set *found, struct error *err);

/* Open a cgroup's directory, in the hierarchy that perf events use. Returns the descriptor. */
int cgroup_open(const char *name, struct error *err);
