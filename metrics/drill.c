/* drill.c - hold back the topdown tree below its roots, and let it in one family at a time. */
#include <strings.h>

#include "metrics/set.h"
#include "stat/events/events.h"
#include "util/text.h"

void drill_hold_back(struct metric_set *set)
{
    size_t kept = 0;
    VEC_EACH (metric, &set->metrics) {
        if ((*metric)->node.level > 1 && (*metric)->node.is_alone)
            *VEC_PUSH(&set->held_back) = *metric;
        else
            set->metrics.items[kept++] = *metric;
    }
    set->metrics.length = kept;
}

static bool is_counted(const counter_list *counters, const char *event)
{
    VEC_EACH (counter, counters)
        if (text_equal(counter->name, event))
            return true;
    return false;
}

void drill_add_clocks(struct metric_set *set)
{
    const counter_list *counters = &set->config->counters;
    VEC_EACH (metric, &set->held_back) {
        VEC_EACH (input, &(*metric)->inputs) {
            const size_t before = counters->length;
            if (input->is_time && !is_counted(counters, input->event))
                events_add_one(set->config, input->event, &(struct error){0});
            set->own_end += (uint32_t)(counters->length - before);
        }
    }
}

static bool is_child_of(const struct metric *metric, const struct metric *parent)
{
    return metric->node.parent && text_equal(metric->pmu, parent->pmu) &&
           strcasecmp(metric->node.parent, parent->definition->name) == 0;
}

size_t metrics_let_in_children(struct metric_set *set, const struct metric *parent)
{
    const size_t before = set->held_back.length;
    size_t kept = 0;
    VEC_EACH (metric, &set->held_back) {
        if (is_child_of(*metric, parent))
            *VEC_PUSH(&set->metrics) = *metric;
        else
            set->held_back.items[kept++] = *metric;
    }
    set->held_back.length = kept;
    return before - kept;
}

/* A tree is shown depth first, so a node goes after its parent and all that lies under that. */
static void move_under_parent(metric_list *metrics, size_t index)
{
    struct metric **items = metrics->items, *child = items[index];
    size_t place = 0;
    while (place < index && !is_child_of(child, items[place]))
        place++;
    place += place < index;
    while (place < index && items[place]->node.level >= child->node.level)
        place++;
    memmove(&items[place + 1], &items[place], (index - place) * sizeof(*items));
    items[place] = child;
}

int metrics_add_last(struct perf_stat_config *config, size_t count, bool merges, struct error *err)
{
    struct metric_set *set = config->metrics;
    const size_t first = set->metrics.length - count;
    plan_counters(set, first, merges);
    for (size_t i = first; i < set->metrics.length; i++)
        move_under_parent(&set->metrics, i);
    metric_instances_free(&set->instances);
    return metrics_bind(config, err);
}
