/* tree_table.c - the table of --td-tree: one for each place, cgroup and kind of core. */
#include <math.h>

#include "display/ranking.h"
#include "display/table.h"
#include "measure/measure.h"
#include "shadow/tree.h"
#include "util/clock.h"
#include "util/text.h"

/* perf's CSV and JSON give a table no time of its own. */
static const struct cstat_column time_column =
    TABLE_COLUMN(.id = "time", .title = "time", .unit = "s", .type = CSTAT_REAL, .decimals = 9);

#define COLUMN(name, heading, kind)                                                                \
    TABLE_COLUMN(.id = (name), .title = (heading), .unit = "", .type = (kind))
#define PERCENT(name)                                                                              \
    TABLE_COLUMN(.id = (name), .title = (name), .unit = "%", .type = CSTAT_REAL, .decimals = 1)

static const struct cstat_column tree_columns[] = {
    COLUMN("pmu", "PMU", CSTAT_TEXT),
    COLUMN("node", "node", CSTAT_TEXT),
    COLUMN("parent", "parent", CSTAT_TEXT),
    COLUMN("level", "level", CSTAT_COUNT),
    PERCENT("share"),
    COLUMN("of", "of", CSTAT_TEXT),
    PERCENT("running"),
    COLUMN("implausible", "implausible", CSTAT_FLAG),
    COLUMN("over_threshold", "over threshold", CSTAT_FLAG),
    COLUMN("bottleneck", "bottleneck", CSTAT_FLAG),
    COLUMN("meaning", "meaning", CSTAT_TEXT),
    COLUMN("advice", "advice", CSTAT_TEXT),
};

static bool has_measured_child(const struct rated_tree *tree, uint32_t parent)
{
    VEC_EACH (node, &tree->nodes)
        if (node->parent == parent && isfinite(node->share))
            return true;
    return false;
}

/* A node without a share might be over its threshold, so it is shown where that would matter. */
static bool is_shown(const struct rated_tree *tree, const struct rated_node *node)
{
    if (node->parent == NO_INDEX || node->is_over)
        return true;
    const struct rated_node *parent = &tree->nodes.items[node->parent];
    return !isfinite(node->share) && parent->is_over &&
           (parent->is_on_path || has_measured_child(tree, node->parent));
}

static char *advise(const struct rated_tree *tree, const struct rated_node *node)
{
    const struct metric *metric = node->instance->metric;
    const char *advice = metric->definition->advice;
    for (const struct rated_node *at = node; !advice; at = &tree->nodes.items[at->parent]) {
        const struct metric *above = at->instance->metric;
        advice = topdown_advice(above->definition->name, (int32_t)above->node.level);
        if (at->parent == NO_INDEX)
            break;
    }
    AUTO_FREE char *next = topdown_next_step(metric);
    return xasprintf("%s%s%s", advice ? advice : "", advice && *next ? " " : "", next);
}

static void add_row(struct table *table, const struct rated_tree *tree,
                    const struct rated_node *node)
{
    const struct metric *metric = node->instance->metric;
    const bool is_bottleneck = (size_t)(node - tree->nodes.items) == tree->bottleneck;
    const bool is_judged = node->parent != NO_INDEX || tree_can_name_bottleneck(tree);
    AUTO_FREE char *advice = is_bottleneck ? advise(tree, node) : NULL;
    table_add_text(table, tree->pmu);
    table_add_text(table, metric->definition->name);
    table_add_text(table, metric->node.parent);
    table_add_count(table, metric->node.level);
    table_add_real(table, node->share);
    table_add_text(table, topdown_whole_of(metric));
    table_add_real(table, isfinite(node->share) ? node->running : NAN);
    table_add_flag(table, node->share < -SHARE_TOLERANCE || node->share > 100 + SHARE_TOLERANCE);
    if (isfinite(node->share))
        table_add_flag(table, node->is_over);
    else
        table_add_unknown(table);
    if (is_judged)
        table_add_flag(table, is_bottleneck);
    else
        table_add_unknown(table);
    table_add_text(table, is_bottleneck ? topdown_meaning(metric) : NULL);
    table_add_text(table, advice);
}

static void print_tree(const struct shown_round *shown, const struct cstat_place *place,
                       const struct rated_tree *tree)
{
    AUTO(table_free) struct table table = {0};
    const struct stat_options *options = &shown->config->options;
    const bool is_timed = options->interval_ms && shown->writer_flags & CSTAT_FIXED_FIELDS;
    table_add_columns(&table, &time_column, is_timed);
    table_add_columns(&table, tree_columns, ARRAY_SIZE(tree_columns));
    VEC_EACH (node, &tree->nodes) {
        if (!options->verbosity && !is_shown(tree, node))
            continue;
        if (is_timed)
            table_add_real(&table, shown->kind == CSTAT_ROUND_INTERVAL
                                       ? (double)shown->tally->time_ns / NS_PER_SECOND
                                       : NAN);
        add_row(&table, tree, node);
    }
    struct cstat_table view = table_view(&table, "topdown_tree", "Topdown tree");
    view.place = options->aggregation == AGGR_GLOBAL ? NULL : place;
    view.cgroup = tree->cgroup;
    display_round_table(shown, &view);
}

/* A big core has no counters of the small ones. */
static bool is_counted_in(const struct rated_tree *tree, const struct shadow_row *row)
{
    VEC_EACH (node, &tree->nodes)
        if (tally_find(row->tally, row->place, node->instance->host))
            return true;
    return row->config->options.aggregation == AGGR_GLOBAL;
}

static void print_trees(const struct shown_round *shown, const struct tally *tally, uint32_t place,
                        const struct cstat_place *view)
{
    AUTO(rated_tree_list_free) rated_tree_list trees = {0};
    const struct shadow_row row = {shown->config, tally, place};
    tree_rate(&row, &trees);
    VEC_EACH (tree, &trees)
        if (is_counted_in(tree, &row))
            print_tree(shown, view, tree);
}

void tree_tables_print(const void *context, const struct shown_round *shown)
{
    const struct ranking *ranking = shown->ranking;
    const size_t count = shown->config->aggregation->places.places.length;
    if (!metrics_have_tree(shown->config->metrics))
        return;
    for (uint32_t i = 0; i < (ranking ? ranking->order.length : count); i++) {
        const uint32_t place = ranking ? ranking->order.items[i] : i;
        print_trees(shown, shown->tally, place, &shown->places[place]);
    }
    /* The views of the two sums follow those of the places. */
    if (ranking && ranking->other_count)
        print_trees(shown, &ranking->sums, SUM_OF_OTHERS, &shown->places[count + SUM_OF_OTHERS]);
    if (ranking && ranking->total_count > 1)
        print_trees(shown, &ranking->sums, SUM_OF_ALL, &shown->places[count + SUM_OF_ALL]);
}
