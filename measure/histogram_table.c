/* histogram_table.c - the tables "percentiles" and "histogram" of --histogram, for each place and
 * cgroup that has a distribution. */
#include "measure/measure.h"

#include "aggr/aggregation.h"
#include "display/ranking.h"
#include "display/table.h"
#include "util/text.h"

#define MOST_BINS 16
#define NARROWEST_BIN 4 /* in buckets */

#define COLUMN(name, kind) TABLE_COLUMN(.id = (name), .title = (name), .unit = "", .type = (kind))
#define TIME_COLUMN(name)                                                                          \
    TABLE_COLUMN(.id = (name), .title = (name), .unit = "ns", .type = CSTAT_COUNT)

/* The percentiles are in the order of percentiles[]. */
static const struct cstat_column percentile_columns[] = {
    COLUMN("counter", CSTAT_TEXT),
    COLUMN("calls", CSTAT_COUNT),
    TIME_COLUMN("total"),
    TIME_COLUMN("min"),
    TIME_COLUMN("p50"),
    TIME_COLUMN("p90"),
    TIME_COLUMN("p99"),
    TIME_COLUMN("p999"),
    TIME_COLUMN("max"),
    COLUMN("distorted", CSTAT_FLAG),
};

static const struct cstat_column bin_columns[] = {COLUMN("counter", CSTAT_TEXT),
                                                  TIME_COLUMN("from"), TIME_COLUMN("to"),
                                                  COLUMN("calls", CSTAT_COUNT)};

struct timed {
    const struct counter *counter;
    const struct cell *cell;
};

static int compare_places(const struct timed *a, const struct timed *b)
{
    const int order = counter_compare_cgroups(a->counter, b->counter);
    return order ? order : (a->cell->place > b->cell->place) - (a->cell->place < b->cell->place);
}

/* The longest in all first; and of the counters of one distribution, its sum. */
static int compare_timed(const void *first, const void *second)
{
    const struct timed *a = first, *b = second;
    const uint64_t sums[] = {a->cell->distribution.sum, b->cell->distribution.sum};
    int order = compare_places(a, b);
    order = order ? order : (sums[0] < sums[1]) - (sums[0] > sums[1]);
    order = order ? order : (int)a->counter->permille - (int)b->counter->permille;
    return order ? order : (a->counter > b->counter) - (a->counter < b->counter);
}

static bool repeats(const struct timed *timed, const struct timed *earlier)
{
    const struct distribution *a = &timed->cell->distribution, *b = &earlier->cell->distribution;
    return timed->counter->permille && a->count == b->count && a->sum == b->sum &&
           a->sum_of_squares == b->sum_of_squares;
}

/* What was timed: the counter's name without its ".time" or ".p99". The caller frees it. */
static char *subject_of(const struct counter *counter)
{
    const char *dot = strrchr(counter->name, '.');
    return dot ? xstrndup(counter->name, (size_t)(dot - counter->name)) : xstrdup(counter->name);
}

static void add_percentiles(struct table *table, const char *subject, const struct timed *timed)
{
    const struct distribution *durations = &timed->cell->distribution;
    table_add_text(table, subject);
    table_add_count(table, durations->count);
    table_add_count(table, durations->sum);
    table_add_count(table, durations->minimum);
    for (size_t i = 0; i < PERCENTILES; i++)
        table_add_count(table, distribution_percentile(durations, percentiles[i].permille));
    table_add_count(table, durations->maximum);
    table_add_flag(table, timed->counter->status == COUNT_DISTORTED);
}

/* A bin is a power of two, or a part of one where the durations lie close together. */
static void add_bins(struct table *table, const char *subject, const struct distribution *durations,
                     bool may_split)
{
    const struct bucket *next = durations->buckets.items, *end = next + durations->buckets.length;
    uint32_t width = may_split ? NARROWEST_BIN : OCTAVE_BUCKETS;
    while (width < OCTAVE_BUCKETS && end[-1].index / width - next->index / width >= MOST_BINS)
        width *= 2;
    for (uint32_t first = next->index / width * width; next < end; first += width) {
        uint64_t count = 0;
        for (; next < end && next->index < first + width; next++)
            count += next->count;
        table_add_text(table, subject);
        table_add_count(table, bucket_start(first));
        table_add_count(table, bucket_start(first + width));
        table_add_count(table, count);
    }
}

static void show(const struct shown_round *shown, const struct table *table, const char *id,
                 const char *title, const struct timed *first)
{
    const struct cstat_place *place = &shown->places[first->cell->place];
    struct cstat_table view = table_view(table, id, title);
    view.place = place->kind == CSTAT_AGGR_GLOBAL ? NULL : place;
    view.cgroup = first->counter->cgroup;
    display_round_table(shown, &view);
}

static void print_place(const struct shown_round *shown, const struct timed *first,
                        const struct timed *end)
{
    /* Bins that a writer adds up must be the same in every interval. */
    const bool is_summed =
        shown->kind == CSTAT_ROUND_INTERVAL && shown->writer_flags & CSTAT_SUMS_INTERVALS;
    AUTO(table_free) struct table summary = {0};
    AUTO(table_free) struct table bins = {0};
    table_add_columns(&summary, percentile_columns, ARRAY_SIZE(percentile_columns));
    table_add_columns(&bins, bin_columns, ARRAY_SIZE(bin_columns));
    for (const struct timed *timed = first; timed < end; timed++) {
        if (timed > first && repeats(timed, timed - 1))
            continue;
        AUTO_FREE char *subject = subject_of(timed->counter);
        add_percentiles(&summary, subject, timed);
        add_bins(&bins, subject, &timed->cell->distribution, !is_summed);
    }
    const bool is_of_runs = shown->kind == CSTAT_ROUND_TOTAL && shown->tally->runs > 1;
    show(shown, &summary, "percentiles", is_of_runs ? "Percentiles of all runs" : "Percentiles",
         first);
    show(shown, &bins, "histogram", is_of_runs ? "Histograms of all runs" : "Histograms", first);
}

void histogram_tables_print(const void *syscall_settings, const struct shown_round *shown)
{
    if (!shown->config->options.histogram)
        return;
    VEC(struct timed) all = {0};
    AUTO_FREE bool *is_cut = syscall_tables_cut_cells(syscall_settings, shown);
    VEC_EACH (cell, &shown->tally->cells) {
        const struct counter *counter = &shown->config->counters.items[cell->counter];
        if (distribution_has_buckets(&cell->distribution) && !counter->hidden &&
            !(is_cut && is_cut[cell - shown->tally->cells.items]))
            *VEC_PUSH(&all) = (struct timed){counter, cell};
    }
    if (all.length)
        qsort(all.items, all.length, sizeof(*all.items), compare_timed);
    for (size_t first = 0, end = 0; first < all.length; first = end) {
        while (end < all.length && compare_places(&all.items[first], &all.items[end]) == 0)
            end++;
        if (!ranking_has_cut(shown->ranking, all.items[first].cell->place))
            print_place(shown, all.items + first, all.items + end);
    }
    VEC_FREE(&all);
}

int histogram_check_counters(const struct perf_stat_config *config, struct error *err)
{
    if (!config->options.histogram)
        return 0;
    VEC_EACH (counter, &config->counters)
        if (counter->has_distribution || counter->in_summary)
            return 0;
    error_format(err, EINVAL, false, "--histogram needs something that is timed");
    return error_hint(err,
                      "such as -s, -e syscall.read.time, -e call:FUNCTION.time or --per-region");
}

void histogram_note_missing(struct perf_stat_config *config, const struct tally *total)
{
    if (!total || !config->options.histogram)
        return;
    VEC_EACH (cell, &total->cells)
        if (cell->distribution.count && !distribution_has_buckets(&cell->distribution) &&
            config->machine.is_recorded)
            note_add(&config->notes, NOTE_LOST, 0,
                     "some times were recorded without their histograms: record with --histogram");
}
