/* rows.c - walk a tally in a writer's order, and describe each cell to it. */
#include "display/output.h"
#include "display/ranking.h"

_Static_assert((int)COUNT_DISTORTED == (int)CSTAT_DISTORTED, "statuses are passed on by number");
_Static_assert((int)RATING_BAD == (int)CSTAT_BAD, "ratings are passed on by number");

struct walk {
    struct output *output;
    const struct perf_stat_config *config;
    const struct tally *tally;
    const struct place *places;
    const struct cstat_place *views;
    uint32_t place_count;
    const bool *is_cut;            /* by cell; may be NULL */
    bool fills_line;               /* zeros are shown even if the options hide them */
    const struct ranking *ranking; /* or NULL */
    bool is_of_sums;               /* the tally and the views are the ranking's */
};

static uint32_t members_of(const struct walk *walk, uint32_t place)
{
    if (!walk->is_of_sums)
        return walk->places[place].cpu_count;
    return place == SUM_OF_ALL ? walk->ranking->total_count : walk->ranking->other_count;
}

/* In a ranking, what belongs to no place is shown once, in the total. */
static bool suits_ranked_place(const struct walk *walk, const struct counter *counter,
                               uint32_t place)
{
    const bool is_total = walk->is_of_sums && place == SUM_OF_ALL;
    if (!count_has_value(counter->status))
        return is_total && !(walk->output->writer.flags & CSTAT_METRICS_ONLY);
    if (counter->whole_target)
        return is_total;
    return !is_total || (walk->output->writer.flags & CSTAT_WANTS_TOTAL_ROW &&
                         !scope_kinds[walk->config->options.rows_by].overlaps);
}

/* A counter without a value gets a row in each place, or only in the first where there are many. */
static bool shows_absence(const struct walk *walk, const struct counter *counter, uint32_t place)
{
    const struct perf_stat_config *config = walk->config;
    const bool splits_command = config->target.kind == TARGET_COMMAND && config->options.rows_by;
    const bool only_once =
        counter->whole_target || config->target.kind == TARGET_ALL_THREADS || splits_command;
    return place == 0 || !only_once;
}

static bool hides_zero(const struct walk *walk, const struct counter *counter)
{
    const bool asked =
        walk->config->options.hide_zero || walk->config->target.kind == TARGET_ALL_THREADS;
    return counter->hide_zero ||
           (asked && !walk->fills_line && !(walk->output->writer.flags & CSTAT_METRICS_ONLY));
}

/* What the counter's row in this place holds. Returns false if it has no row there. */
static bool find_cell(const struct walk *walk, uint32_t index, uint32_t place, struct cell *cell)
{
    const struct counter *counter = &walk->config->counters.items[index];
    const struct cell *found = tally_find(walk->tally, place, index);
    if (!found && counter->comes_and_goes)
        return false;
    if (found && walk->is_cut && walk->is_cut[found - walk->tally->cells.items])
        return false;
    if (walk->ranking && !suits_ranked_place(walk, counter, place))
        return false;
    *cell = found ? *found : (struct cell){.members = members_of(walk, place)};
    if (!count_has_value(counter->status))
        return shows_absence(walk, counter, place);
    if (!found && !counter->sparse)
        return walk->config->options.aggregation == AGGR_GLOBAL && !counter->hide_zero;
    if (counter->sparse) {
        cell->members = members_of(walk, place);
        cell->counted |= !found;
        cell->enabled_ns = cell->running_ns = cell->counted ? tally_counted_ns(walk->tally) : 0;
    }
    return cell->counted ? cell->exact != 0 || !hides_zero(walk, counter) : !counter->hide_zero;
}

static void describe_status(const struct walk *walk, const struct counter *counter,
                            const struct cell *cell, struct cstat_counter *row)
{
    row->status = (enum cstat_status)counter->status;
    row->reason = counter->reason ? counter->reason : "";
    if (count_has_value(counter->status) && !cell->counted) {
        row->status = CSTAT_NOT_COUNTED;
        row->reason = cell->enabled_ns > cell->running_ns ? "it never had a turn on the PMU"
                                                          : "it was not counting";
        if (counter->permille)
            row->reason = "nothing was timed, so there is no percentile";
    }
    /* perf's callers take a count that ran for 0% of the time for a fault. */
    if (walk->output->view.imitates_perf && row->status == CSTAT_COUNTED && cell->enabled_ns &&
        !cell->running_ns) {
        row->status = CSTAT_NOT_COUNTED;
        row->reason = "the task never ran where it counts";
    }
    if (row->status == CSTAT_DISTORTED && walk->output->writer.flags & CSTAT_FIXED_FIELDS)
        row->status = CSTAT_NOT_COUNTED;
}

static struct cstat_counter describe_counter(const struct walk *walk, const struct counter *counter,
                                             const struct cell *cell)
{
    const double scale = counter->encoding.scale;
    struct cstat_counter row = {
        .size = sizeof(row),
        .cpu_count = cell->members,
        .name = counter->name,
        .unit = counter->encoding.unit,
        .cgroup = counter->cgroup,
        .scale = scale,
        .decimals = scale >= 0x1p52 || scale == (double)(int64_t)scale ? 0 : 2,
        .enabled_ns = cell->enabled_ns,
        .running_ns = cell->running_ns,
        .percent_running = cell->running_ns == cell->enabled_ns || !cell->enabled_ns
                               ? 100
                               : 100 * (double)cell->running_ns / (double)cell->enabled_ns,
        .is_maximum = counter->fold == FOLD_MAXIMUM ||
                      (counter->fold == FOLD_LEVEL && walk->config->options.interval_ms) ||
                      counter->permille,
        .percentile = counter->permille / 10.0,
    };
    describe_status(walk, counter, cell, &row);
    if (row.status == CSTAT_COUNTED || row.status == CSTAT_DISTORTED) {
        row.raw_count = cell->raw;
        row.count = cell->count;
        row.value = cell->exact * scale;
        row.spread = cell->spread;
    }
    return row;
}

static void print_metrics(const struct walk *walk, const struct layout_counter *entry,
                          uint32_t place)
{
    struct output *output = walk->output;
    const struct shadow_row counts = {
        .config = walk->config,
        .tally = walk->tally,
        .place = place,
        .accepts_distorted = !(output->writer.flags & CSTAT_FIXED_FIELDS),
    };
    VEC_EACH (shown, &entry->metrics) {
        const struct shadow_binding *binding =
            &walk->config->shadow->by_host.items[entry->counter].items[shown->binding];
        struct shadow_value value;
        const bool known = shadow_compute(binding, &counts, &value);
        const struct cstat_metric metric = {
            .size = sizeof(metric),
            .column = shown->column,
            .name = output->layout.metrics.items[shown->column]->series.name,
            .unit = binding->unit,
            .known = known,
            .value = value.value,
            .shown_value = value.shown_value,
            .shown_unit = value.shown_unit,
            .shown_suffix = binding->shown_suffix,
            .decimals = binding->decimals + value.more_decimals,
            .rating = (enum cstat_rating)value.rating,
            .implausible = value.implausible,
            .distorted = known && named_is_distorted(walk->config, binding),
        };
        OUTPUT_CALL(output, print_metric, &metric);
    }
}

/* Returns whether the counter has a row in this place. */
static bool print_row(const struct walk *walk, const struct layout_counter *entry, uint32_t index)
{
    const struct counter *counter = &walk->config->counters.items[entry->counter];
    const struct place *place = &walk->places[index];
    const bool per_core = counter->encoding.percore && place->core_label;
    const bool as_core = per_core && !walk->config->options.percore_show_thread;
    struct cell cell;
    if ((as_core && place->core_place != index) ||
        !find_cell(walk, entry->counter, per_core ? place->core_place : index, &cell))
        return false;
    const bool shares_line = walk->output->writer.order == CSTAT_ORDER_BY_PLACE;
    struct cstat_counter row = describe_counter(walk, counter, &cell);
    row.column = entry->column;
    row.place = &walk->views[index + (as_core && !shares_line ? walk->place_count : 0)];
    OUTPUT_CALL(walk->output, print_counter, &row);
    print_metrics(walk, entry, index);
    return true;
}

static void walk_by_counter(const struct walk *walk)
{
    VEC_EACH (entry, &walk->output->layout.rows)
        for (uint32_t place = 0; place < walk->place_count; place++)
            if (print_row(walk, entry, place))
                OUTPUT_CALL(walk->output, new_line);
}

static void walk_one_place(const struct walk *walk, uint32_t place)
{
    const struct layout *layout = &walk->output->layout;
    const bool shares_line = walk->output->writer.order == CSTAT_ORDER_BY_PLACE;
    bool line_is_open = false;
    for (size_t i = 0; i < layout->rows.length; i++) {
        const struct layout_counter *entry = &layout->rows.items[i];
        line_is_open |= print_row(walk, entry, place);
        const bool goes_on =
            shares_line && i + 1 < layout->rows.length && entry[1].cgroup == entry->cgroup;
        if (line_is_open && !goes_on) {
            OUTPUT_CALL(walk->output, new_line);
            line_is_open = false;
        }
    }
}

static bool has_any_row(const struct walk *walk, uint32_t place)
{
    struct cell cell;
    VEC_EACH (entry, &walk->output->layout.rows)
        if (find_cell(walk, entry->counter, place, &cell))
            return true;
    return false;
}

bool rows_have_gaps(const struct shown_round *shown)
{
    VEC_EACH (cell, &shown->tally->cells)
        if (shown->config->counters.items[cell->counter].sparse && !cell->counted)
            return true;
    return false;
}

static void walk_ranked_place(const struct walk *walk, const struct layout_counter *entry,
                              uint32_t place)
{
    struct walk filling = *walk;
    filling.fills_line = true;
    if (entry && print_row(walk, entry, place))
        OUTPUT_CALL(walk->output, new_line);
    else if (!entry && has_any_row(walk, place))
        walk_one_place(&filling, place);
}

/* One counter's rows, or with NULL a line of all counters, for each place and then the sums. */
static void walk_ranking(const struct walk *walk, const struct layout_counter *entry)
{
    struct walk sums = *walk;
    sums.tally = &walk->ranking->sums;
    sums.views += walk->place_count;
    sums.is_cut = NULL;
    sums.is_of_sums = true;
    VEC_EACH (place, &walk->ranking->order)
        walk_ranked_place(walk, entry, *place);
    if (walk->ranking->other_count)
        walk_ranked_place(&sums, entry, SUM_OF_OTHERS);
    walk_ranked_place(&sums, entry, SUM_OF_ALL);
}

void rows_print(const struct shown_round *shown, const bool *is_cut)
{
    const struct perf_stat_config *config = shown->config;
    const struct walk walk = {
        .is_cut = is_cut,
        .ranking = shown->ranking,
        .output = shown->output,
        .config = config,
        .tally = shown->tally,
        .views = shown->places,
        .places = config->aggregation->places.places.items,
        .place_count = (uint32_t)config->aggregation->places.places.length,
    };
    const enum cstat_row_order order = shown->output->writer.order;
    if (walk.ranking && order == CSTAT_ORDER_BY_PLACE) {
        walk_ranking(&walk, NULL);
        return;
    }
    if (walk.ranking) {
        VEC_EACH (entry, &walk.output->layout.rows)
            walk_ranking(&walk, entry);
        return;
    }
    if (order == CSTAT_ORDER_BY_COUNTER ||
        (order == CSTAT_ORDER_PERF && !aggr_mode_is_topological(config->options.aggregation))) {
        walk_by_counter(&walk);
        return;
    }
    /* In a line of many counters, a hidden zero would look like a missing value. */
    struct walk filling = walk;
    filling.fills_line = order == CSTAT_ORDER_BY_PLACE;
    for (uint32_t place = 0; place < walk.place_count; place++)
        if (!filling.fills_line || has_any_row(&walk, place))
            walk_one_place(&filling, place);
}
