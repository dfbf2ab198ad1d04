#include "shadow/tree.h"

#include <math.h>
#include <strings.h>

#include "util/text.h"

/* In percent, for the nodes that have no threshold of their own. */
#define DEFAULT_THRESHOLD 10
#define DEFAULT_THRESHOLD_OF_USEFUL_WORK 70

static double least_running(const struct metric_instance *instance, const struct shadow_row *row)
{
    double least = 100;
    for (size_t i = 0; i < instance->metric->value_inputs; i++) {
        const struct cell *cell = tally_find(row->tally, row->place, instance->counters[i]);
        if (cell && cell->running_ns < cell->enabled_ns)
            least = fmin(least, 100 * (double)cell->running_ns / (double)cell->enabled_ns);
    }
    return least;
}

static bool is_useful_work(const struct rated_node *node)
{
    const struct metric *metric = node->instance->metric;
    return metric->node.level == 1 && topdown_is_useful_work(metric->definition->name);
}

static uint32_t find_parent(const struct rated_tree *tree, const char *name)
{
    for (size_t i = tree->nodes.length; name && i-- > 0;)
        if (strcasecmp(tree->nodes.items[i].instance->metric->definition->name, name) == 0)
            return (uint32_t)i;
    return NO_INDEX;
}

static void add_node(struct rated_tree *tree, const struct metric_instance *instance,
                     const struct shadow_row *row)
{
    enum shadow_rating rating = RATING_NONE;
    struct rated_node node = {
        .instance = instance,
        .parent = find_parent(tree, instance->metric->node.parent),
        .share = named_evaluate(instance, row, &rating),
        .running = least_running(instance, row),
    };
    const double least =
        is_useful_work(&node) ? DEFAULT_THRESHOLD_OF_USEFUL_WORK : DEFAULT_THRESHOLD;
    node.is_over = (rating == RATING_NONE ? node.share > least : rating == RATING_BAD) &&
                   isfinite(node.share) &&
                   (node.parent == NO_INDEX || tree->nodes.items[node.parent].is_over);
    *VEC_PUSH(&tree->nodes) = node;
}

bool tree_can_name_bottleneck(const struct rated_tree *tree)
{
    size_t roots = 0;
    VEC_EACH (node, &tree->nodes) {
        if (node->parent == NO_INDEX && !(node->share <= 100 + SHARE_TOLERANCE))
            return false;
        roots += node->parent == NO_INDEX;
    }
    return roots > 1;
}

/* Any loss comes before useful work. */
static bool outweighs(const struct rated_node *node, const struct rated_node *other)
{
    return is_useful_work(node) == is_useful_work(other) ? node->share > other->share
                                                         : is_useful_work(other);
}

static uint32_t worst_child(const struct rated_tree *tree, uint32_t parent)
{
    const struct rated_node *nodes = tree->nodes.items;
    uint32_t worst = NO_INDEX;
    for (uint32_t i = 0; i < tree->nodes.length; i++)
        if (nodes[i].parent == parent && nodes[i].is_over &&
            (worst == NO_INDEX || outweighs(&nodes[i], &nodes[worst])))
            worst = i;
    return worst;
}

static void find_bottleneck(struct rated_tree *tree)
{
    if (!tree_can_name_bottleneck(tree))
        return;
    for (uint32_t next; (next = worst_child(tree, tree->bottleneck)) != NO_INDEX;) {
        tree->nodes.items[next].is_on_path = true;
        tree->bottleneck = next;
    }
}

static struct rated_tree *tree_for(rated_tree_list *trees, const char *pmu, const char *cgroup)
{
    VEC_EACH (tree, trees)
        if (text_equal(tree->pmu, pmu) && text_equal(tree->cgroup, cgroup))
            return tree;
    struct rated_tree *tree = VEC_PUSH(trees);
    *tree = (struct rated_tree){pmu, cgroup, .bottleneck = NO_INDEX};
    return tree;
}

void tree_rate(const struct shadow_row *row, rated_tree_list *trees)
{
    const metric_instance_list *instances = metrics_instances(row->config->metrics);
    VEC_EACH (instance, instances) {
        const char *cgroup = row->config->counters.items[instance->host].cgroup;
        if (instance->metric->node.level)
            add_node(tree_for(trees, instance->pmu, cgroup), instance, row);
    }
    VEC_EACH (tree, trees)
        find_bottleneck(tree);
}

void tree_rate_whole(const struct perf_stat_config *config, const struct tally *tally,
                     rated_tree_list *trees)
{
    AUTO(tally_free) struct tally whole = {0};
    bottleneck_sum_places(tally, &whole);
    tree_rate(&(struct shadow_row){.config = config, .tally = &whole}, trees);
}

void rated_tree_list_free(rated_tree_list *trees)
{
    VEC_EACH (tree, trees)
        VEC_FREE(&tree->nodes);
    VEC_FREE(trees);
}
