/* metrics.h - from the metrics that a user asks for to counters, and to programs over them.
 *
 *     live:      metrics_add  (other counters are added, or copied for cgroups)  metrics_bind
 *     replayed:  metrics_replay */
#pragma once

#include "metrics/library.h"
#include "pmu-events/inventory.h"
#include "stat/config.h"

struct metric_request {
    string_list lists;       /* of -M: metrics and groups between commas */
    string_list definitions; /* NAME=EXPR */
    string_list files;
    int32_t topdown_level; /* 0 if not given */
    bool topdown, transaction, smi_cost;
    bool no_group, no_merge, no_threshold;
    bool tree;              /* down to topdown_level, or else to level 2 */
    bool whole_tree;        /* without a topdown_level, down to the leaves */
    bool shows_tree_counts; /* beside the tree, in text, CSV and JSON too */
};

/* A metric's place in the topdown tree. The nodes of a tree are in depth-first order. */
struct tree_node {
    uint32_t level;     /* from 1; 0 if it is no node */
    const char *parent; /* that metric's name; NULL for a root */
    bool is_cut;        /* it has children, below the level that was asked for */
    bool is_alone;      /* it was not also asked for by name */
};

/* An event that a metric reads. */
struct metric_input {
    char *event;
    bool is_time; /* counted in ns, and used in seconds */

    /* Where it was first named. */
    const struct metric_definition *definition;
    const char *text;
    size_t offset;
};

/* A definition, compiled together with those that it names. */
struct metric {
    const struct metric_definition *definition;
    const char *pmu;       /* or NULL */
    const char *modifiers; /* for all its events, or NULL */
    double scale;
    const char *unit; /* NULL without a ScaleUnit */

    expr program;
    uint32_t value_step, threshold_step; /* the latter may be NO_INDEX */
    VEC(struct metric_input) inputs;
    size_t value_inputs; /* the others are for the threshold alone */
    VEC(const struct metric_definition *) parts;
    double *scratch; /* the inputs' values, then the steps' */

    const char *deeper; /* for a topdown share that is a loss, what to try next; else NULL */
    bool is_ungrouped, counts_threshold;
    uint32_t first_counter; /* where to look first, among the counters of a cgroup */
    struct tree_node node;
};

/* A metric over the counters of one cgroup and core PMU. */
struct metric_instance {
    const struct metric *metric;
    char *pmu;          /* NULL unless it needs telling from another PMU's */
    uint32_t *counters; /* by input; NO_INDEX for one that only the threshold lacks */
    uint32_t host;      /* the counter beside which it is shown */
};

typedef VEC(struct metric_instance) metric_instance_list;

void metric_request_free(struct metric_request *request);

/* Make config.metrics, and append the counters that its metrics need. */
int metrics_add(struct perf_stat_config *config, const struct metric_request *request,
                const struct target_request *target, struct error *err);
/* Tie the metrics to counters, once the list of those is complete. */
int metrics_bind(struct perf_stat_config *config, struct error *err);
/* The same for the cgroups that have appeared since. Returns whether the instances have grown, and
 * so may have moved. `set` may be NULL. */
bool metrics_bind_new_cgroups(struct metric_set *set);

/* All that metrics_replay() needs of this machine, as JSON that the caller frees. */
NEVER_NULL char *metrics_save(struct perf_stat_config *config);
/* Make config.metrics over recorded counters, and read nothing from the machine at hand.
 * `saved` may be NULL. Its metrics are shown unless the request picks others. */
int metrics_replay(struct perf_stat_config *config, const struct metric_request *request,
                   const char *saved, struct error *err);

void metrics_free(struct metric_set *set);

/* In the order in which they are shown. `set` may be NULL. */
const metric_instance_list *metrics_instances(const struct metric_set *set);
/* Whether the counter is there only because a metric needs it. */
bool metrics_own_counter(const struct metric_set *set, uint32_t counter);

/* Append the definitions that -M takes on this machine. They last as long as the config. */
int metrics_list(struct perf_stat_config *config, metric_definition_list *definitions,
                 struct error *err);
/* After metrics_list(): a group's description, or NULL. */
const char *metrics_describe_group(const struct perf_stat_config *config, const char *group);

/* tree.c: whether any metric is a node of the topdown tree. */
bool metrics_have_tree(const struct metric_set *set);
bool metrics_hide_tree_counts(const struct metric_set *set);
/* Whether the counter is there for the tree alone, and the user has not asked to see such. */
bool metrics_only_tree_needs(const struct metric_set *set, uint32_t counter);

/* drill.c: append a node's children, if they are still held back. Returns how many. */
size_t metrics_let_in_children(struct metric_set *set, const struct metric *parent);
/* Append counters of their own for that many last metrics, and bind all metrics anew. */
int metrics_add_last(struct perf_stat_config *config, size_t count, bool merges, struct error *err);

/* topdown.c: what to say of a node. Each result may be NULL, but for the next step. */
bool topdown_is_useful_work(const char *name);
const char *topdown_whole_of(const struct metric *node); /* "slots", "cycles" */
const char *topdown_meaning(const struct metric *node);
/* cstat's own advice, which covers levels 1 and 2. */
const char *topdown_advice(const char *name, int32_t level);
/* How to learn more, as sentences that the caller frees. */
NEVER_NULL char *topdown_next_step(const struct metric *node);
/* literal.c: what #NAME is in an expression; NAN if this machine does not say. */
double metrics_literal(struct perf_stat_config *config, const struct target_request *target,
                       const char *name);

/* inventory.c: the metrics and their groups, as items of a list. */
/* `kind` is LISTED_METRIC or LISTED_METRIC_GROUP. A group is added once for each of its metrics. */
int metrics_add_to_inventory(struct perf_stat_config *config, enum listed_kind kind,
                             struct inventory *inventory, struct error *err);

/* After an unknown name in -e: if it is a metric's or a group's, say so instead of guessing. */
void metrics_suggest(struct perf_stat_config *config, struct error *err);
