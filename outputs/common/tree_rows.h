/* tree_rows.h - read the table "topdown_tree", for the writers that draw it. */
#pragma once

#include <cstat/output.h>

#include "util/alloc.h"

struct tree_row {
    const char *node, *of, *meaning, *advice; /* empty if unknown */
    uint32_t level;
    double share; /* NaN if it was not measured */
    bool is_implausible, is_over, is_bottleneck;
};

struct tree_row tree_row_at(const struct cstat_table *table, uint32_t row);

/* The place, cgroup and kind of core, as far as there are any. The caller frees it. */
NEVER_NULL char *tree_subject(const struct cstat_table *table);

/* Append the sentences that must stand under the tree: why it names no bottleneck, and how far
 * its shares are estimates. */
void tree_list_caveats(const struct cstat_table *table, string_list *caveats);
