/* config.h - all the state of one measurement, live or replayed.
 * cli/ makes it. Each part is written by the folder that it comes from. */
#pragma once

#include "pmu-events/resolve.h"
#include "stat/counter.h"
#include "stat/notes.h"
#include "stat/options.h"
#include "stat/target/machine.h"
#include "stat/target/target.h"

/* A source of counters that is on offer, with the settings that cli/ has for it. */
struct source_offer {
    const struct source_ops *ops;
    const void *settings;
};

struct perf_stat_config {
    struct stat_options options;
    struct machine machine;
    struct target target;
    struct event_catalog catalog;
    VEC(struct source_offer) sources; /* in the order in which they open */
    counter_list counters;
    note_list notes;
    struct metric_set *metrics;      /* metrics/ */
    struct aggregation *aggregation; /* aggr/ */
    struct shadow *shadow;           /* shadow/ */
    struct display *outputs;         /* display/ */
    struct tracer *tracer;           /* trace/ */
};

/* Release the parts that stat/ owns. */
void config_free(struct perf_stat_config *config);

/* Whether the counters start by themselves, at the command's exec. */
bool config_starts_at_exec(const struct perf_stat_config *config);

/* Whether they then go on to cover the command and its descendants without a gap. */
bool config_covers_command(const struct perf_stat_config *config);

/* Whether a round is such a run, whole: what the kernel's resource accounting covers. */
bool config_counts_whole_runs(const struct perf_stat_config *config);
