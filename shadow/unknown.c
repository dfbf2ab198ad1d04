/* unknown.c - name the metrics that were asked for and have no value. Rows leave them out. */
#include "shadow/shadow.h"

#include <math.h>

#include "shadow/tree.h"
#include "util/buffer.h"
#include "util/key_index.h"

/* What became of all instances of one name, on any kind of core and in any cgroup. */
struct fate {
    bool has_value;
    const struct counter *missing; /* an event that it needs and that was not counted, or NULL */
};

static bool was_counted(const struct perf_stat_config *config, const struct tally *total,
                        uint32_t counter)
{
    struct shadow_row row = {.config = config, .tally = total, .accepts_distorted = true};
    double count = 0;
    for (; row.place < config->aggregation->places.places.length; row.place++)
        if (shadow_count(&row, counter, &count))
            return true;
    return false;
}

static void look_at(const struct perf_stat_config *config, const struct tally *total,
                    const struct metric_instance *instance, struct fate *fate)
{
    struct shadow_row row = {.config = config, .tally = total, .accepts_distorted = true};
    for (; !fate->has_value && row.place < config->aggregation->places.places.length; row.place++)
        fate->has_value = isfinite(named_evaluate(instance, &row, &(enum shadow_rating){0}));
    for (size_t i = 0; !fate->has_value && !fate->missing && i < instance->metric->value_inputs;
         i++)
        if (!was_counted(config, total, instance->counters[i]))
            fate->missing = &config->counters.items[instance->counters[i]];
}

/* One note for all that lack an event, and one for the rest. */
static void add_note(struct perf_stat_config *config, const struct key_index *names,
                     const struct fate *fates, bool lack_events)
{
    AUTO_BUFFER struct buffer list = {0};
    const struct counter *missing = NULL;
    bool lacks_others = false;
    for (uint32_t i = 0; i < key_index_count(names); i++) {
        if (fates[i].has_value || (fates[i].missing != NULL) != lack_events)
            continue;
        buffer_printf(&list, "%s%s", list.length ? ", " : "", key_index_name(names, i));
        missing = missing ? missing : fates[i].missing;
        lacks_others |= missing != fates[i].missing;
    }
    if (missing)
        note_alert(&config->notes, "cannot compute %s: the event %s is not %s%s",
                   buffer_text(&list), missing->name,
                   missing->status == COUNT_NOT_SUPPORTED ? "supported" : "counted",
                   lacks_others ? ", nor are others" : "");
    else if (list.length)
        note_alert(&config->notes, "cannot compute %s: %s", buffer_text(&list),
                   config->options.control
                       ? "a division by 0, or --control had the events on for different times"
                       : "a division by 0, or an overflow");
}

/* A tree shows the events that it lacks, and may leave subtrees unmeasured on purpose. So only a
 * node that is shown, and has all its counts, needs a note. */
static void look_at_trees(const struct perf_stat_config *config, const struct tally *total,
                          struct key_index *names, struct fate *fates)
{
    AUTO(rated_tree_list_free) rated_tree_list trees = {0};
    tree_rate_whole(config, total, &trees);
    VEC_EACH (tree, &trees) {
        VEC_EACH (node, &tree->nodes) {
            const struct metric *metric = node->instance->metric;
            struct fate fate = {0};
            if (!metric->node.is_alone ||
                (node->parent != NO_INDEX && !tree->nodes.items[node->parent].is_over))
                continue;
            look_at(config, total, node->instance, &fate);
            if (!fate.missing)
                fates[key_index_add_name(names, metric->definition->name)].has_value |=
                    fate.has_value;
        }
    }
}

void unknown_metrics_add_notes(struct perf_stat_config *config, const struct tally *total)
{
    const metric_instance_list *instances = metrics_instances(config->metrics);
    AUTO(key_index_free) struct key_index names = {0};
    AUTO_FREE struct fate *fates = xcalloc(instances->length + 1, sizeof(*fates));
    VEC_EACH (instance, instances)
        if (!instance->metric->node.level || !instance->metric->node.is_alone)
            look_at(config, total, instance,
                    &fates[key_index_add_name(&names, instance->metric->definition->name)]);
    if (metrics_have_tree(config->metrics))
        look_at_trees(config, total, &names, fates);
    add_note(config, &names, fates, true);
    add_note(config, &names, fates, false);
}
