#include "display/ranking.h"

#include <math.h>
#include <strings.h>
#include <sys/param.h>

#include "aggr/percentiles.h"
#include "util/text.h"

struct entry {
    uint32_t place;
    double key;
    uint32_t rank; /* by key, from 1; 0 if the place has nothing to show */
    bool is_kept;
};

/* What the rows are sorted by: a counter, or one of its metrics. */
struct key {
    const struct layout_counter *row;
    const struct layout_metric *metric;
    /* Without a row: one that this writer shows only in the topdown tree. */
    const struct counter *in_tree;
    const struct shadow_binding *node;
};

bool ranking_applies(const struct stat_options *options)
{
    return options->aggregation >= AGGR_PERF_MODES || options->sort || options->top;
}

/* "cycles" also stands for "cycles:u", which is what an ordinary user gets. */
static bool is_named(const char *name, const char *typed)
{
    const size_t length = strlen(typed);
    return strncasecmp(name, typed, length) == 0 && (!name[length] || name[length] == ':');
}

/* A level, such as the number of processes, says nothing of the work that a place did. */
static bool measures_work(const struct counter *counter)
{
    return count_has_value(counter->status) && !counter->whole_target &&
           counter->fold != FOLD_LEVEL;
}

static struct key find_key_in_tree(const struct perf_stat_config *config, struct key fallback)
{
    const char *typed = config->options.sort;
    const bool has_key =
        fallback.row && measures_work(&config->counters.items[fallback.row->counter]);
    for (size_t i = 0; metrics_have_tree(config->metrics) && i < config->counters.length; i++) {
        const struct counter *counter = &config->counters.items[i];
        if (typed ? is_named(counter->name, typed) : !has_key && measures_work(counter))
            return (struct key){.in_tree = counter};
        VEC_EACH (binding, &config->shadow->by_host.items[i])
            if (typed && is_named(binding->name, typed))
                return (struct key){.in_tree = counter, .node = binding};
    }
    return fallback;
}

static struct key find_key(const struct perf_stat_config *config, const struct layout *layout)
{
    const char *typed = config->options.sort;
    struct key first = {0}, named = {0};
    VEC_EACH (row, &layout->rows) {
        const struct counter *counter = &config->counters.items[row->counter];
        if (!first.row && count_has_value(counter->status) && !counter->whole_target)
            first.row = row;
        if (text_equal(counter->name, typed))
            return (struct key){row};
        if (typed && !named.row && is_named(counter->name, typed))
            named.row = row;
        VEC_EACH (metric, &row->metrics)
            if (typed && !named.row &&
                is_named(layout->metrics.items[metric->column]->series.name, typed))
                named = (struct key){row, metric};
    }
    return named.row ? named : find_key_in_tree(config, first);
}

static double key_of_place(const struct shown_round *shown, struct key key, uint32_t place)
{
    const struct shadow_row row = {shown->config, shown->tally, place, .accepts_distorted = true};
    struct shadow_value value = {0};
    if (key.node)
        return shadow_compute(key.node, &row, &value) ? value.value : -INFINITY;
    if (key.in_tree)
        return shadow_count(&row, (uint32_t)(key.in_tree - shown->config->counters.items),
                            &value.value)
                   ? value.value
                   : -INFINITY;
    if (!key.row)
        return 0;
    const shadow_binding_list *bindings = &shown->config->shadow->by_host.items[key.row->counter];
    const bool known = key.metric
                           ? shadow_compute(&bindings->items[key.metric->binding], &row, &value)
                           : shadow_count(&row, key.row->counter, &value.value);
    return known ? value.value : -INFINITY;
}

static int compare_keys(const void *first, const void *second, void *all)
{
    const struct entry *a = (struct entry *)all + *(const uint32_t *)first,
                       *b = (struct entry *)all + *(const uint32_t *)second;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

/* The places that have a cell in this round, by key. What nobody is to blame for needs no row if
 * it is 0. */
static void list_by_key(struct ranking *ranking, const struct shown_round *shown, struct key key,
                        struct entry *entries)
{
    const struct perf_stat_config *config = shown->config;
    VEC_EACH (cell, &shown->tally->cells) {
        const bool is_named_place = config->aggregation->places.places.items[cell->place].name;
        struct entry *entry = &entries[cell->place];
        if (entry->rank || config->counters.items[cell->counter].whole_target ||
            (!is_named_place && cell->exact == 0))
            continue;
        *entry = (struct entry){cell->place, key_of_place(shown, key, cell->place), .rank = 1};
        *VEC_PUSH(&ranking->order) = cell->place;
    }
    if (ranking->order.length)
        qsort_r(ranking->order.items, ranking->order.length, sizeof(uint32_t), compare_keys,
                entries);
    for (uint32_t i = 0; i < ranking->order.length; i++)
        entries[ranking->order.items[i]].rank = i + 1;
}

struct tree {
    const struct cstat_place *places;
    struct entry *entries;
};

/* The nearest place around this one that has a row in this round, or NO_INDEX. */
static uint32_t parent_of(const struct tree *tree, uint32_t place)
{
    const struct cstat_place *parent = tree->places[place].parent;
    while (parent && !tree->entries[parent - tree->places].rank)
        parent = parent->parent;
    return parent ? (uint32_t)(parent - tree->places) : NO_INDEX;
}

static uint32_t depth_of(const struct tree *tree, uint32_t place)
{
    uint32_t depth = 0;
    while ((place = parent_of(tree, place)) != NO_INDEX)
        depth++;
    return depth;
}

/* A parent comes before its children, and siblings go by rank. */
static int compare_in_tree(const void *first, const void *second, void *context)
{
    const struct tree *tree = context;
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    const int deeper = (int)depth_of(tree, a) - (int)depth_of(tree, b);
    for (int i = 0; i < deeper; i++)
        a = parent_of(tree, a);
    for (int i = 0; i > deeper; i--)
        b = parent_of(tree, b);
    if (a == b)
        return deeper;
    while (parent_of(tree, a) != parent_of(tree, b)) {
        a = parent_of(tree, a);
        b = parent_of(tree, b);
    }
    return tree->entries[a].rank < tree->entries[b].rank ? -1 : 1;
}

static void add_to_sum(struct tally *sums, uint32_t place, const struct cell *cell,
                       enum counter_fold fold)
{
    struct cell *sum = tally_cell(sums, place, cell->counter);
    const bool is_alone = !sum->counted;
    sum->members += cell->members;
    sum->enabled_ns += cell->enabled_ns;
    sum->running_ns += cell->running_ns;
    if (!cell->counted)
        return;
    sum->counted = true;
    sum->raw = fold == FOLD_SUM ? sum->raw + cell->raw : MAX(sum->raw, cell->raw);
    sum->count = fold == FOLD_SUM ? sum->count + cell->count : MAX(sum->count, cell->count);
    sum->exact = fold == FOLD_SUM ? sum->exact + cell->exact : MAX(sum->exact, cell->exact);
    /* The standard error of a sum does not follow from those of its parts. */
    sum->spread = is_alone ? cell->spread : NAN;
    sum->own_paused_ns = cell->own_paused_ns;
    sum->own_elapsed_ns = is_alone ? cell->own_elapsed_ns : 0;
    distribution_merge(&sum->distribution, &cell->distribution);
}

/* A place that lies in another is part of that one's row already. */
static void add_up(struct ranking *ranking, const struct shown_round *shown,
                   const struct tree *tree)
{
    const struct perf_stat_config *config = shown->config;
    const bool overlaps = scope_kinds[config->options.rows_by].overlaps;
    ranking->sums = *shown->tally;
    ranking->sums.cells = (__typeof__(ranking->sums.cells)){0};
    ranking->sums.index = (__typeof__(ranking->sums.index)){0};
    VEC_EACH (cell, &shown->tally->cells) {
        const struct counter *counter = &config->counters.items[cell->counter];
        const struct entry *entry = &tree->entries[cell->place];
        const enum counter_fold fold =
            counter->is_elapsed && !overlaps ? FOLD_MAXIMUM : counter_fold_over_places(counter);
        if (counter->whole_target || !overlaps)
            add_to_sum(&ranking->sums, SUM_OF_ALL, cell, fold);
        if (!counter->whole_target && entry->rank && !entry->is_kept &&
            parent_of(tree, cell->place) == NO_INDEX)
            add_to_sum(&ranking->sums, SUM_OF_OTHERS, cell, fold);
    }
}

struct ranking ranking_of(const struct shown_round *shown, const struct layout *layout,
                          uint32_t most)
{
    const struct perf_stat_config *config = shown->config;
    const struct key key = find_key(config, layout);
    AUTO_FREE struct entry *entries =
        xcalloc(config->aggregation->places.places.length, sizeof(*entries));
    struct tree tree = {shown->places, entries};
    struct ranking ranking = {.column = NO_INDEX, .column_is_metric = key.metric != NULL};
    if (key.row)
        ranking.column = key.metric ? key.metric->column : key.row->column;
    list_by_key(&ranking, shown, key, entries);
    ranking.total_count = (uint32_t)ranking.order.length;

    for (size_t i = 0; i < MIN(most, ranking.order.length); i++)
        for (uint32_t place = ranking.order.items[i]; place != NO_INDEX;
             place = parent_of(&tree, place))
            entries[place].is_kept = true;
    size_t kept = 0;
    VEC_EACH (place, &ranking.order) {
        if (entries[*place].is_kept)
            ranking.order.items[kept++] = *place;
        else
            ranking.other_count += parent_of(&tree, *place) == NO_INDEX;
    }
    ranking.order.length = kept;
    if (kept && scope_kinds[config->options.rows_by].overlaps)
        qsort_r(ranking.order.items, kept, sizeof(uint32_t), compare_in_tree, &tree);
    add_up(&ranking, shown, &tree);
    percentiles_take(&ranking.sums, &config->counters);
    return ranking;
}

bool ranking_has_cut(const struct ranking *ranking, uint32_t place)
{
    if (!ranking || !ranking->other_count)
        return false;
    VEC_EACH (kept, &ranking->order)
        if (*kept == place)
            return false;
    return true;
}

void ranking_free(struct ranking *ranking)
{
    VEC_FREE(&ranking->order);
    tally_free(&ranking->sums);
}

/* Whether the counter, one of its metrics, or a counter that it stands for has this name. */
static bool offers_key(const struct counter *counter, const shadow_binding_list *bindings,
                       struct suggestion *nearest)
{
    const char *typed = nearest->typed;
    if (counter->is_pattern)
        return strncmp(counter->name, typed, strcspn(counter->name, "*?[")) == 0;
    if (counter->hidden)
        return false;
    suggestion_offer(nearest, counter->name);
    bool found = is_named(counter->name, typed);
    VEC_EACH (binding, bindings) {
        suggestion_offer(nearest, binding->name);
        found |= is_named(binding->name, typed);
    }
    return found;
}

int ranking_check_key(const struct perf_stat_config *config, struct error *err)
{
    struct suggestion nearest = {.typed = config->options.sort};
    if (!nearest.typed)
        return 0;
    struct shadow *shadow = shadow_new();
    const struct counter *found = NULL;
    shadow_bind_new_counters(shadow, config);
    for (size_t i = 0; i < config->counters.length && !found; i++)
        if (offers_key(&config->counters.items[i], &shadow->by_host.items[i], &nearest))
            found = &config->counters.items[i];
    shadow_free(shadow);
    if (found && !count_has_value(found->status))
        return error_set(err, ENOTSUP, "cannot sort by %s: %s", nearest.typed, found->reason);
    if (found)
        return 0;
    error_format(err, EINVAL, false, "cannot sort by '%s': no counter or metric here has that name",
                 nearest.typed);
    return *nearest.best ? error_hint(err, "did you mean %s?", nearest.best)
                         : error_hint(err, "add it with -e or -M");
}
