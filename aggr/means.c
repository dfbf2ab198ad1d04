#include "aggr/means.h"

#include <math.h>
#include <sys/param.h>

static void add_cell(struct means *means, const struct cell *cell)
{
    struct cell *mean = tally_cell(&means->tally, cell->place, cell->counter);
    VEC_RESIZE(&means->sums, means->tally.cells.length);
    struct cell_sums *sums = &means->sums.items[mean - means->tally.cells.items];
    mean->members = MAX(mean->members, cell->members);
    sums->appearances++;
    sums->enabled_ns += cell->enabled_ns;
    sums->running_ns += cell->running_ns;
    if (!cell->counted)
        return;
    sums->raw += cell->raw;
    sums->count += cell->count;
    running_stats_add(&sums->counts, (double)cell->count);
    distribution_merge(&mean->distribution, &cell->distribution);
    mean->distribution_sum += cell->distribution_sum;
}

void means_add_run(struct means *means, const struct tally *run)
{
    struct tally *tally = &means->tally;
    VEC_EACH (cell, &run->cells)
        add_cell(means, cell);
    running_stats_add(&means->elapsed, (double)run->elapsed_ns);
    running_stats_add(&means->user, (double)run->usage.user_ns);
    running_stats_add(&means->system, (double)run->usage.system_ns);
    running_stats_add(&means->max_rss, (double)run->usage.max_rss_bytes);
    tally->runs++;
    tally->has_usage = run->has_usage;
    tally->has_exit = run->has_exit;
    tally->failed_runs += run->exit.status != 0;
    const bool timed_out = tally->exit.timed_out || run->exit.timed_out;
    if (!tally->exit.status)
        tally->exit = run->exit;
    tally->exit.timed_out = timed_out;
}

static void finish_cell(struct cell *mean, const struct cell_sums *sums, uint32_t runs)
{
    struct running_stats counts = sums->counts;
    mean->counted = counts.count > 0;
    running_stats_add_zeros(&counts, runs - sums->appearances);
    const uint64_t divisor = MAX(counts.count, 1);
    mean->raw = (uint64_t)(sums->raw / divisor);
    mean->count = (uint64_t)(sums->count / divisor);
    mean->exact = (double)sums->count / (double)divisor;
    mean->spread = running_stats_spread(&counts);
    mean->enabled_ns = (uint64_t)(sums->enabled_ns / runs);
    mean->running_ns = (uint64_t)(sums->running_ns / runs);
}

const struct tally *means_finish(struct means *means)
{
    struct tally *tally = &means->tally;
    for (size_t i = 0; i < means->sums.length; i++)
        finish_cell(&tally->cells.items[i], &means->sums.items[i], tally->runs);
    tally->time_ns = tally->elapsed_ns = (uint64_t)(means->elapsed.mean + 0.5);
    tally->elapsed_error_ns = running_stats_standard_error(&means->elapsed);
    tally->elapsed_spread = running_stats_spread(&means->elapsed);
    tally->usage = (struct usage){
        .user_ns = (uint64_t)means->user.mean,
        .system_ns = (uint64_t)means->system.mean,
        .max_rss_bytes = (uint64_t)means->max_rss.mean,
    };
    return tally;
}

void means_free(struct means *means)
{
    tally_free(&means->tally);
    VEC_FREE(&means->sums);
}
