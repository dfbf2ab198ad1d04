/* tree.h - the topdown tree over one place's counts: its shares, thresholds and bottleneck. */
#pragma once

#include "shadow/shadow.h"

struct rated_node {
    const struct metric_instance *instance;
    uint32_t parent; /* an earlier node, or NO_INDEX */
    double share;    /* in percent; NaN if it was not measured */
    double running;  /* the least share of the time, in percent, for which its events counted */
    bool is_over;    /* its threshold holds, and so do its ancestors' */
    bool is_on_path; /* it is the bottleneck, or an ancestor of that */
};

/* Of one cgroup and one kind of core, depth first. */
struct rated_tree {
    const char *pmu, *cgroup; /* each may be NULL */
    VEC(struct rated_node) nodes;
    uint32_t bottleneck; /* NO_INDEX if no threshold holds, or a root is unknown */
};

typedef VEC(struct rated_tree) rated_tree_list;

/* Append a tree for each cgroup and kind of core. */
void tree_rate(const struct shadow_row *row, rated_tree_list *trees);
/* The same over the sum of all places. */
void tree_rate_whole(const struct perf_stat_config *config, const struct tally *tally,
                     rated_tree_list *trees);
void rated_tree_list_free(rated_tree_list *trees);

/* Whether every root has a share, and there are several to choose from. */
bool tree_can_name_bottleneck(const struct rated_tree *tree);
