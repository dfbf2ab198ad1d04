#include "aggr/percentiles.h"

void percentiles_take(struct tally *tally, const counter_list *counters)
{
    VEC_EACH (cell, &tally->cells) {
        const uint32_t permille = counters->items[cell->counter].permille;
        if (!permille)
            continue;
        cell->counted &= distribution_has_buckets(&cell->distribution);
        cell->raw = cell->count = distribution_percentile(&cell->distribution, permille);
        cell->exact = (double)cell->count;
    }
}

void percentiles_take_over_runs(struct means *means, const counter_list *counters)
{
    percentiles_take(&means->tally, counters);
    /* A run without a call has no percentile, where it would have a count of 0. */
    for (size_t i = 0; i < means->sums.length; i++) {
        struct cell *cell = &means->tally.cells.items[i];
        if (counters->items[cell->counter].permille)
            cell->spread = running_stats_spread(&means->sums.items[i].counts);
    }
}
