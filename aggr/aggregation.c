#include "aggr/aggregation.h"

#include <sys/param.h>

#include "aggr/percentiles.h"

int aggregation_new(struct aggregation **result, const struct perf_stat_config *config,
                    struct error *err)
{
    struct aggregation *aggregation = *result = xcalloc(1, sizeof(*aggregation));
    aggregation->config = config;
    return place_map_init(&aggregation->places, config, err);
}

void aggregation_free(struct aggregation *aggregation)
{
    if (!aggregation)
        return;
    place_map_free(&aggregation->places);
    tally_free(&aggregation->round);
    tally_free(&aggregation->intervals);
    means_free(&aggregation->means);
    VEC_FREE(&aggregation->run_times);
    VEC_FREE(&aggregation->unseen_ns);
    free(aggregation);
}

uint64_t aggregation_scale(uint64_t count, uint64_t enabled_ns, uint64_t running_ns)
{
    if (running_ns >= enabled_ns)
        return count;
    const uint128_t scaled = running_ns ? (uint128_t)count * enabled_ns / running_ns : 0;
    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

static void fold_counts(struct cell *cell, enum counter_fold fold, uint64_t raw, uint64_t count)
{
    cell->raw = fold == FOLD_SUM ? cell->raw + raw : MAX(cell->raw, raw);
    cell->count = fold == FOLD_SUM ? cell->count + count : MAX(cell->count, count);
    cell->exact = (double)cell->count;
    cell->is_peak = fold == FOLD_MAXIMUM;
}

static void fold_reading(struct aggregation *aggregation, const struct round *round,
                         const struct reading *reading)
{
    const struct stat_options *options = &aggregation->config->options;
    const struct counter *counter = &aggregation->config->counters.items[reading->counter];
    uint32_t place = place_of_reading(&aggregation->places, reading);
    if (place == NO_INDEX)
        return;
    if (counter->whole_target && options->aggregation >= AGGR_PERF_MODES)
        place = 0;
    if (counter->encoding.percore)
        place = aggregation->places.places.items[place].core_place;
    const bool is_first = !tally_find(&aggregation->round, place, reading->counter);
    struct cell *cell = tally_cell(&aggregation->round, place, reading->counter);
    const bool had_time = cell->enabled_ns > 0;
    cell->members += is_first || reading->instance == 0;
    cell->enabled_ns += reading->enabled_ns;
    cell->running_ns += reading->running_ns;
    cell->own_paused_ns = reading->own_paused_ns;

    /* A task that never ran has a true 0. A counter that never got onto the PMU has no value. */
    const bool never_scheduled = reading->enabled_ns && !reading->running_ns && !counter->unscaled;
    const bool counted = !reading->not_counted && !never_scheduled;
    /* Idle threads and offline CPUs have no enabled time. They set the status only if no member has
     * any. */
    if (is_first || (reading->enabled_ns && !had_time))
        cell->counted = counted;
    else if (!had_time || (reading->enabled_ns && aggr_mode_is_topological(options->aggregation)))
        cell->counted &= counted;
    else if (reading->enabled_ns)
        cell->counted |= counted;
    if (!counted)
        return;

    const bool scales = options->scale && !counter->unscaled;
    fold_counts(cell, counter_fold_over_places(counter), reading->value,
                scales ? aggregation_scale(reading->value, reading->enabled_ns, reading->running_ns)
                       : reading->value);
    if (reading->distribution != NO_INDEX)
        distribution_merge(&cell->distribution, &round->distributions.items[reading->distribution]);
}

static void copy_ending(struct tally *tally, const struct round *round, uint32_t run)
{
    tally->time_ns = round->time_ns;
    tally->elapsed_ns += round->elapsed_ns;
    tally->paused_ns += round->paused_ns;
    tally->runs = run;
    tally->has_usage = round->has_usage;
    tally->has_exit = round->has_exit;
    tally->usage = round->usage;
    tally->exit = round->exit;
    tally->failed_runs = round->exit.status != 0;
}

static void add_interval_cell(struct aggregation *aggregation, const struct cell *cell)
{
    struct tally *intervals = &aggregation->intervals;
    struct cell *sum = tally_cell(intervals, cell->place, cell->counter);
    VEC_RESIZE(&aggregation->unseen_ns, intervals->cells.length);
    sum->members = MAX(sum->members, cell->members);
    sum->enabled_ns += cell->enabled_ns;
    sum->running_ns += cell->running_ns;
    sum->own_paused_ns += cell->own_paused_ns;
    if (!cell->counted) {
        aggregation->unseen_ns.items[sum - intervals->cells.items] += cell->enabled_ns;
        return;
    }
    sum->counted = true;
    fold_counts(sum, aggregation->config->counters.items[cell->counter].fold, cell->raw,
                cell->count);
    distribution_merge(&sum->distribution, &cell->distribution);
}

/* Each interval is already scaled. This makes up for those in which the counter never ran. */
static void scale_for_unseen_intervals(struct aggregation *aggregation)
{
    for (size_t i = 0; aggregation->config->options.scale && i < aggregation->unseen_ns.length;
         i++) {
        struct cell *sum = &aggregation->intervals.cells.items[i];
        if (!sum->running_ns)
            sum->counted &= !aggregation->unseen_ns.items[i];
        sum->count = aggregation_scale(sum->count, sum->enabled_ns,
                                       sum->enabled_ns - aggregation->unseen_ns.items[i]);
        sum->exact = (double)sum->count;
    }
}

static void add_interval(struct aggregation *aggregation, const struct round *round, uint32_t run)
{
    if (aggregation->intervals.runs != run) {
        tally_reset(&aggregation->intervals);
        aggregation->unseen_ns.length = 0;
    }
    VEC_EACH (cell, &aggregation->round.cells)
        add_interval_cell(aggregation, cell);
    copy_ending(&aggregation->intervals, round, run);
    if (round->ends_run)
        scale_for_unseen_intervals(aggregation);
    percentiles_take(&aggregation->intervals, &aggregation->config->counters);
}

void aggregation_add_round(struct aggregation *aggregation, const struct round *round)
{
    const uint32_t run = aggregation->means.tally.runs + 1;
    tally_reset(&aggregation->round);
    place_map_follow_renames(&aggregation->places);
    VEC_EACH (reading, &round->readings)
        fold_reading(aggregation, round, reading);
    /* Unsupported counters have no readings, and still need a place for their rows. */
    if (!aggregation->places.places.length)
        place_of_reading(&aggregation->places,
                         &(struct reading){.cpu = ANY_CPU, .scope = NO_INDEX});
    percentiles_take(&aggregation->round, &aggregation->config->counters);
    copy_ending(&aggregation->round, round, run);
    if (round->kind == ROUND_INTERVAL)
        add_interval(aggregation, round, run);

    aggregation->run = NULL;
    if (!round->ends_run)
        return;
    aggregation->run =
        round->kind == ROUND_INTERVAL ? &aggregation->intervals : &aggregation->round;
    means_add_run(&aggregation->means, aggregation->run);
    if (aggregation->config->options.table)
        *VEC_PUSH(&aggregation->run_times) = aggregation->run->elapsed_ns;
}

const struct tally *aggregation_total(struct aggregation *aggregation)
{
    if (!aggregation->means.tally.runs)
        return NULL;
    const struct tally *total = means_finish(&aggregation->means);
    percentiles_take_over_runs(&aggregation->means, &aggregation->config->counters);
    return total;
}
