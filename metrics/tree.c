/* tree.c - select the nodes of the topdown tree, depth first, for each kind of core.
 * As in perf's tables, the children of X are the members of the group X_group. */
#include <strings.h>

#include "metrics/set.h"
#include "util/buffer.h"
#include "util/text.h"

struct tree_builder {
    struct metric_set *set;
    const struct metric_request *request;
    const char *pmu;
    enum metric_origin origin;
    uint32_t depth, deepest; /* asked for, and found */
    string_list left_out;
    struct error *err;
};

static bool has_name(const metric_definition_list *list, const char *name)
{
    VEC_EACH (definition, list)
        if (strcasecmp((*definition)->name, name) == 0)
            return true;
    return false;
}

static bool is_child(const struct metric_definition *definition, const char *parent,
                     const char *group, uint32_t level)
{
    if (!parent)
        return metric_groups_have(definition->groups, "TopdownL1") ||
               metric_groups_have(definition->groups, "PipelineL1");
    return metric_groups_have(definition->groups, group) ||
           (level == 2 && metric_groups_have(definition->groups, "TopdownL2") &&
            definition->origin == ORIGIN_BUILTIN && topdown_is_part_of(definition->name, parent));
}

/* A user's file may add nodes to any tree. */
static void list_children(const struct tree_builder *builder, const char *parent, uint32_t level,
                          metric_definition_list *children)
{
    AUTO_FREE char *group = xasprintf("%s_group", parent ? parent : "");
    VEC_EACH (entry, &builder->set->library.definitions) {
        struct metric_definition *definition = *entry;
        if ((definition->origin == builder->origin || definition->origin == ORIGIN_FILE) &&
            (!definition->pmu || text_equal(definition->pmu, builder->pmu)) &&
            is_child(definition, parent, group, level) && !has_name(children, definition->name))
            *VEC_PUSH(children) = definition;
    }
    topdown_sort(children, (int32_t)level);
}

static void definition_list_free(metric_definition_list *list)
{
    VEC_FREE(list);
}

static bool has_children(const struct tree_builder *builder, const char *parent, uint32_t level)
{
    AUTO(definition_list_free) metric_definition_list children = {0};
    list_children(builder, parent, level, &children);
    return children.length;
}

static int add_children(struct tree_builder *builder, const char *parent, uint32_t level);

static int add_node(struct tree_builder *builder, const struct metric_definition *definition,
                    const char *parent, uint32_t level)
{
    const size_t count = builder->set->metrics.length;
    const bool is_inner = has_children(builder, definition->name, level + 1);
    const struct metric wanted = {
        .definition = definition,
        .pmu = builder->pmu,
        .node = {level, parent, .is_cut = is_inner && level == builder->depth, .is_alone = true},
    };
    const int result = select_add(builder->set, &wanted, builder->request, builder->err);
    if (result == -ENOENT && !string_list_has(&builder->left_out, definition->name))
        string_list_add(&builder->left_out, definition->name);
    /* A node with two parents stays under the first. */
    if (result == -ENOENT || builder->set->metrics.length == count)
        return result == -ENOENT ? 0 : result;
    builder->deepest = level > builder->deepest ? level : builder->deepest;
    return level < builder->depth ? add_children(builder, definition->name, level + 1) : 0;
}

static int add_children(struct tree_builder *builder, const char *parent, uint32_t level)
{
    AUTO(definition_list_free) metric_definition_list children = {0};
    list_children(builder, parent, level, &children);
    VEC_EACH (child, &children)
        TRY(add_node(builder, *child, parent, level));
    return 0;
}

/* The bottleneck might be in a root that is missing, so a tree needs them all. */
static bool has_all_roots(const struct tree_builder *builder)
{
    AUTO(definition_list_free) metric_definition_list roots = {0};
    list_children(builder, NULL, 1, &roots);
    VEC_EACH (root, &roots)
        if (!select_is_available_on(builder->set, *root, builder->pmu))
            return false;
    return roots.length;
}

static int add_tree(struct tree_builder *builder, const char *pmu)
{
    builder->pmu = pmu;
    for (builder->origin = ORIGIN_VENDOR; builder->origin <= ORIGIN_BUILTIN; builder->origin++)
        if (has_all_roots(builder))
            return add_children(builder, NULL, 1);
    if (pmu &&
        has_children(&(struct tree_builder){builder->set, .pmu = pmu, ORIGIN_BUILTIN}, NULL, 1))
        note_add(&builder->set->config->notes, NOTE_LOST, 0,
                 "%s has no topdown tree, for want of events", pmu);
    return 0;
}

/* Big cores first. */
static int add_trees(struct tree_builder *builder)
{
    const string_list *pmus = &builder->set->library.pmus;
    if (!pmus->length)
        return add_tree(builder, NULL);
    for (int is_big = 1; is_big >= 0; is_big--)
        for (size_t i = 0; i < pmus->length; i++)
            if (text_equal(pmus->items[i], "cpu_core") == is_big)
                TRY(add_tree(builder, pmus->items[i]));
    return 0;
}

static void note_left_out(const struct tree_builder *builder)
{
    AUTO_BUFFER struct buffer names = {0};
    VEC_EACH (name, &builder->left_out)
        buffer_printf(&names, "%s%s", names.length ? ", " : "", *name);
    if (names.length)
        note_add(&builder->set->config->notes, NOTE_LOST, 0,
                 "left out of the topdown tree for want of events: %s", buffer_text(&names));
}

static void tree_builder_free(struct tree_builder *builder)
{
    string_list_free(&builder->left_out);
}

static uint32_t choose_depth(const struct metric_set *set, const struct metric_request *request)
{
    if (request->topdown_level)
        return request->topdown_level < TREE_DEPTH_LIMIT ? (uint32_t)request->topdown_level
                                                         : TREE_DEPTH_LIMIT;
    if (request->whole_tree)
        return TREE_DEPTH_LIMIT;
    return set->recorded_depth ? set->recorded_depth : TREE_DEFAULT_DEPTH;
}

int tree_select(struct metric_set *set, const struct metric_request *request, struct error *err)
{
    AUTO(tree_builder_free)
    struct tree_builder builder = {set, request, .depth = choose_depth(set, request), .err = err};
    TRY(add_trees(&builder));
    if (!builder.deepest)
        return topdown_refuse(set, 1, err);
    if ((int64_t)builder.deepest < request->topdown_level)
        return topdown_refuse(set, request->topdown_level, err);
    if (!set_is_replayed(set) || request->topdown_level || set->recorded_depth)
        note_left_out(&builder);
    return 0;
}

bool metrics_have_tree(const struct metric_set *set)
{
    const metric_instance_list *instances = metrics_instances(set);
    VEC_EACH (instance, instances)
        if (instance->metric->node.level)
            return true;
    return false;
}

bool metrics_hide_tree_counts(const struct metric_set *set)
{
    return set->hides_tree_counts;
}

bool metrics_only_tree_needs(const struct metric_set *set, uint32_t counter)
{
    if (!metrics_own_counter(set, counter) || !set->hides_tree_counts)
        return false;
    VEC_EACH (instance, &set->instances) {
        const struct metric *metric = instance->metric;
        if (metric->node.is_alone)
            continue;
        for (size_t i = 0; i < metric->inputs.length; i++)
            if (instance->counters[i] == counter || instance->host == counter)
                return false;
    }
    return metrics_have_tree(set);
}
