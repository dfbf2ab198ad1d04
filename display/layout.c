#include "display/layout.h"

#include "util/text.h"

static struct layout_column *add_column(layout_column_list *columns, const char *name,
                                        const char *unit, const char *title)
{
    struct layout_column *column = *VEC_PUSH(columns) = xcalloc(1, sizeof(*column));
    column->series = (struct cstat_series){
        .size = sizeof(column->series),
        .name = xstrdup(name),
        .unit = xstrdup(unit),
        .title = xstrdup(title),
    };
    return column;
}

static uint32_t number_cgroup(struct layout *layout, const counter_list *counters, uint32_t counter)
{
    const char *cgroup = counters->items[counter].cgroup;
    for (size_t i = layout->cgroups.length; i-- > 0;)
        if (text_equal(counters->items[layout->cgroups.items[i]].cgroup, cgroup))
            return (uint32_t)i;
    *VEC_PUSH(&layout->cgroups) = counter;
    return (uint32_t)layout->cgroups.length - 1;
}

static bool is_free_for(const struct layout_column *column, uint32_t cgroup)
{
    VEC_EACH (user, &column->users)
        if (*user == cgroup)
            return false;
    return true;
}

static uint32_t counter_column(struct layout *layout, const struct counter *counter,
                               uint32_t cgroup)
{
    uint32_t index = layout->cgroups.length > 1 ? 0 : (uint32_t)layout->counters.length;
    for (; index < layout->counters.length; index++) {
        const struct layout_column *column = layout->counters.items[index];
        if (text_equal(column->series.name, counter->name) && is_free_for(column, cgroup))
            break;
    }
    if (index == layout->counters.length)
        add_column(&layout->counters, counter->name, counter->encoding.unit, counter->name);
    *VEC_PUSH(&layout->counters.items[index]->users) = cgroup;
    return index;
}

static uint32_t metric_column(struct layout *layout, const struct shadow_binding *binding,
                              uint32_t host_column)
{
    bool is_taken = false;
    for (uint32_t i = 0; i < layout->metrics.length; i++) {
        const struct layout_column *column = layout->metrics.items[i];
        if (!text_equal(column->binding_title, binding->title))
            continue;
        if (column->host_column == host_column)
            return i;
        is_taken = true;
    }
    /* Such as the IPCs of instructions:u and instructions:k. */
    const char *host = layout->counters.items[host_column]->series.name;
    AUTO_FREE char *name = xasprintf("%s [%s]", binding->name, host);
    AUTO_FREE char *title = xasprintf("%s [%s]", binding->title, host);
    struct layout_column *column = add_column(&layout->metrics, is_taken ? name : binding->name,
                                              binding->unit, is_taken ? title : binding->title);
    column->host_column = host_column;
    column->rank = binding->rank;
    column->binding_title = binding->title;
    return (uint32_t)layout->metrics.length - 1;
}

static enum shadow_tier find_best_tier(const struct shadow *shadow)
{
    enum shadow_tier best = TIER_LAST_RESORT;
    VEC_EACH (bindings, &shadow->by_host)
        VEC_EACH (binding, bindings)
            if (binding->tier < best)
                best = binding->tier;
    return best;
}

/* The formats in which --topdown shows no counts. */
static bool shows_tree_alone(const struct cstat_writer *writer)
{
    return writer->print_table && (writer->flags & (CSTAT_FIXED_FIELDS | CSTAT_METRICS_ONLY) ||
                                   text_equal(writer->name, "std"));
}

static void add_row(struct layout *layout, const struct perf_stat_config *config, uint32_t index,
                    const struct cstat_writer *writer)
{
    const bool metrics_only = writer->flags & CSTAT_METRICS_ONLY;
    if (shows_tree_alone(writer) && metrics_only_tree_needs(config->metrics, index))
        return;
    const struct counter *counter = &config->counters.items[index];
    const shadow_binding_list *bindings = &config->shadow->by_host.items[index];
    struct layout_counter row = {.counter = index, .anchor = counter->anchor};
    row.cgroup = number_cgroup(layout, &config->counters, index);
    row.column = counter_column(layout, counter, row.cgroup);
    /* Cgroups share the column, and only the summary is sure to watch them all. */
    layout->counters.items[row.column]->series.omits_zeros =
        counter->hide_zero && (counter->in_summary || !counter->cgroup);
    for (uint32_t i = 0; i < bindings->length; i++) {
        const struct shadow_binding *binding = &bindings->items[i];
        if (binding->is_in_tree && shows_tree_alone(writer))
            continue;
        if (metrics_only ? binding->tier == layout->best_tier : binding->tier != TIER_LAST_RESORT)
            *VEC_PUSH(&row.metrics) = (struct layout_metric){
                .binding = i, .column = metric_column(layout, binding, row.column)};
    }
    *VEC_PUSH(&layout->rows) = row;
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_rows(const void *first, const void *second, void *by_cgroup)
{
    const struct layout_counter *a = first, *b = second;
    if (*(const bool *)by_cgroup && a->cgroup != b->cgroup)
        return compare_numbers(a->cgroup, b->cgroup);
    return a->anchor != b->anchor ? compare_numbers(a->anchor, b->anchor)
                                  : compare_numbers(a->counter, b->counter);
}

static int compare_ranks(const void *first, const void *second, void *columns)
{
    struct layout_column *const *items = columns;
    return compare_numbers(items[*(const uint32_t *)first]->rank,
                           items[*(const uint32_t *)second]->rank);
}

/* Which counter a metric stands beside depends on what fits the PMU, and its column must not. So
 * the metrics that were asked for change places until they are in that order. */
static void order_as_asked(struct layout *layout)
{
    const size_t count = layout->metrics.length;
    AUTO_FREE struct layout_column **old = xcalloc(count + 1, sizeof(*old));
    AUTO_FREE uint32_t *ranked = xcalloc(count + 1, sizeof(*ranked));
    AUTO_FREE uint32_t *moved_to = xcalloc(count + 1, sizeof(*moved_to));
    size_t ranked_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        old[i] = layout->metrics.items[i];
        if (old[i]->rank)
            ranked[ranked_count++] = i;
    }
    qsort_r(ranked, ranked_count, sizeof(*ranked), compare_ranks, old);
    for (uint32_t i = 0, next = 0; i < count; i++) {
        const uint32_t from = old[i]->rank ? ranked[next++] : i;
        layout->metrics.items[i] = old[from];
        moved_to[from] = i;
    }
    VEC_EACH (row, &layout->rows)
        VEC_EACH (metric, &row->metrics)
            metric->column = moved_to[metric->column];
}

void layout_update(struct layout *layout, const struct perf_stat_config *config,
                   const struct cstat_writer *writer)
{
    if (layout->counters_seen == config->counters.length)
        return;
    const bool is_first = !layout->counters_seen;
    if (!layout->metrics.length)
        layout->best_tier = find_best_tier(config->shadow);
    for (; layout->counters_seen < config->counters.length; layout->counters_seen++) {
        const struct counter *counter = &config->counters.items[layout->counters_seen];
        const bool in_table = counter->in_summary && writer->flags & CSTAT_WANTS_SYSCALL_TABLE;
        if (!counter->hidden && !in_table)
            add_row(layout, config, (uint32_t)layout->counters_seen, writer);
    }
    if (is_first && writer->flags & CSTAT_METRICS_ONLY)
        order_as_asked(layout);
    bool by_cgroup = writer->order == CSTAT_ORDER_BY_PLACE;
    if (layout->rows.length)
        qsort_r(layout->rows.items, layout->rows.length, sizeof(struct layout_counter),
                compare_rows, &by_cgroup);
}

static void free_columns(layout_column_list *columns)
{
    VEC_EACH (column, columns) {
        free((char *)(*column)->series.name);
        free((char *)(*column)->series.unit);
        free((char *)(*column)->series.title);
        VEC_FREE(&(*column)->users);
        free(*column);
    }
    VEC_FREE(columns);
}

void layout_free(struct layout *layout)
{
    VEC_EACH (row, &layout->rows)
        VEC_FREE(&row->metrics);
    VEC_FREE(&layout->rows);
    VEC_FREE(&layout->cgroups);
    free_columns(&layout->counters);
    free_columns(&layout->metrics);
}
