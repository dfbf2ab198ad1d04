/* layout.h - which counters and metrics one writer gets, in what order and in which columns. */
#pragma once

#include <cstat/output.h>

#include "shadow/shadow.h"

struct layout_metric {
    uint32_t binding; /* among its counter's */
    uint32_t column;
};

struct layout_counter {
    uint32_t counter, anchor;
    uint32_t column;
    uint32_t cgroup; /* its cgroup's number, in order of appearance */
    VEC(struct layout_metric) metrics;
};

struct layout_column {
    struct cstat_series series; /* first, so that a list of columns is a list of series */
    VEC(uint32_t) users;        /* of a counter's column, the cgroups that have it */
    uint32_t host_column;       /* of a metric's column, its counter's */
    uint32_t rank;              /* and its binding's */
    const char *binding_title;
};

typedef VEC(struct layout_column *) layout_column_list;

struct layout {
    VEC(struct layout_counter) rows; /* in the order shown */
    layout_column_list counters, metrics;
    VEC(uint32_t) cgroups; /* the first counter of each, whose cgroup may give way to another */
    size_t counters_seen;
    enum shadow_tier best_tier;
};

/* Take in the counters that are new since the last call. Their metrics must be bound. */
void layout_update(struct layout *layout, const struct perf_stat_config *config,
                   const struct cstat_writer *writer);
void layout_free(struct layout *layout);
