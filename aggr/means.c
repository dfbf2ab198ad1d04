#include "aggr/means.h"

#include <math.h>
#include <sys/param.h>

static void add_cell(struct means *means, const struct cell *cell, uint64_t counted_ns)
{
    struct cell *mean = tally_cell(&means->tally, cell->place, cell->counter);
    VEC_RESIZE(&means->sums, means->tally.cells.length);
    struct run_sums *sums = &means->sums.items[mean - means->tally.cells.items];
    mean->members = MAX(mean->members, cell->members);
    sums->appearances++;
    sums->enabled_ns += cell->enabled_ns;
    sums->running_ns += cell->running_ns;
    if (!cell->counted) {
        sums->missed_runs++;
        sums->missed_ns += counted_ns;
        return;
    }
    mean->is_peak = cell->is_peak;
    sums->own_paused_ns += cell->own_paused_ns;
    sums->raw += cell->raw;
    sums->count += cell->count;
    running_stats_add(&sums->counts, (double)cell->count);
    distribution_merge(&mean->distribution, &cell->distribution);
}

void means_add_run(struct means *means, const struct tally *run)
{
    struct tally *tally = &means->tally;
    VEC_EACH (cell, &run->cells)
        add_cell(means, cell, tally_counted_ns(run));
    running_stats_add(&means->paused, (double)run->paused_ns);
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

static void finish_cell(struct cell *mean, const struct run_sums *sums, const struct means *means)
{
    const uint32_t runs = (uint32_t)means->elapsed.count;
    const double counted_ns = (means->elapsed.mean - means->paused.mean) * runs;
    struct running_stats counts = sums->counts;
    mean->counted = counts.count > 0;
    if (!mean->is_peak)
        running_stats_add_zeros(&counts, runs - sums->appearances);
    const uint64_t divisor = MAX(counts.count, 1);
    mean->raw = (uint64_t)(sums->raw / divisor);
    mean->count = (uint64_t)(sums->count / divisor);
    mean->exact = (double)sums->count / (double)divisor;
    mean->spread = running_stats_spread(&counts);
    if (sums->missed_runs)
        mean->own_elapsed_ns = (counted_ns - (double)sums->missed_ns) / (double)divisor;
    mean->own_paused_ns = (uint64_t)(sums->own_paused_ns / divisor);
    mean->enabled_ns = (uint64_t)(sums->enabled_ns / runs);
    mean->running_ns = (uint64_t)(sums->running_ns / runs);
}

const struct tally *means_finish(struct means *means)
{
    struct tally *tally = &means->tally;
    for (size_t i = 0; i < means->sums.length; i++)
        finish_cell(&tally->cells.items[i], &means->sums.items[i], means);
    tally->time_ns = tally->elapsed_ns = (uint64_t)(means->elapsed.mean + 0.5);
    tally->paused_ns = MIN((uint64_t)(means->paused.mean + 0.5), tally->elapsed_ns);
    tally->elapsed_error_ns = running_stats_standard_error(&means->elapsed);
    tally->elapsed_spread = running_stats_spread(&means->elapsed);
    tally->usage = (struct usage){
        .user_ns = (uint64_t)means->user.mean,
        .system_ns = (uint64_t)means->system.mean,
        .max_rss_bytes = (uint64_t)means->max_rss.mean,
    };
    return tally;
}

void means_note_missed_runs(const struct means *means, const counter_list *counters,
                            note_list *notes)
{
    const struct run_sums *worst = NULL;
    VEC_EACH (sums, &means->sums)
        if (sums->counts.count && sums->missed_runs > (worst ? worst->missed_runs : 0))
            worst = sums;
    if (!worst)
        return;
    /* Where it waited for the PMU, the row's percentage tells of that in every format. */
    const enum note_kind kind = worst->running_ns < worst->enabled_ns ? NOTE_WARNING : NOTE_LOST;
    const struct cell *cell = &means->tally.cells.items[worst - means->sums.items];
    note_add(notes, kind, 0,
             "a mean leaves out the runs in which nothing was counted: for %s, %u of %u",
             counters->items[cell->counter].name, worst->missed_runs, means->tally.runs);
}

void means_free(struct means *means)
{
    tally_free(&means->tally);
    VEC_FREE(&means->sums);
}
