#include "outputs/html/dataset.h"

#include <math.h>

#include "outputs/common/values.h"
#include "util/clock.h"
#include "util/text.h"

static uint32_t add_series(struct dataset *dataset, const struct cstat_series *column,
                           bool is_metric)
{
    *VEC_PUSH(&dataset->series) = (struct series){
        .name = xstrdup(column->name), .unit = xstrdup(column->unit), .is_metric = is_metric};
    return (uint32_t)dataset->series.length - 1;
}

void dataset_begin_round(struct dataset *dataset, const struct cstat_round *round)
{
    const size_t count = dataset->rounds.length;
    const double start = count ? dataset->rounds.items[count - 1].end : 0;
    const double elapsed = (double)round->elapsed_ns / NS_PER_SECOND;
    *VEC_PUSH(&dataset->rounds) =
        (struct kept_round){round->run, (double)round->time_ns / NS_PER_SECOND, elapsed,
                            start + elapsed, round->has_gaps};
    for (size_t i = dataset->counters.length; i < round->counter_columns; i++)
        *VEC_PUSH(&dataset->counters) = add_series(dataset, round->counters[i], false);
    for (size_t i = dataset->metrics.length; i < round->metric_columns; i++)
        *VEC_PUSH(&dataset->metrics) = add_series(dataset, round->metrics[i], true);
}

static void add_point(const struct dataset *dataset, struct series *series, struct point point)
{
    point.round = (uint32_t)dataset->rounds.length - 1;
    point.place = dataset->place;
    if (!isfinite(point.value))
        point = (struct point){point.round, point.place, NAN, 100};
    *VEC_PUSH(&series->points) = point;
    series->has_values |= !isnan(point.value);
    series->has_estimates |= point.percent_running < 100;
    series->has_doubts |= point.is_doubtful;
}

void dataset_take_counter(struct dataset *dataset, const struct cstat_counter *counter)
{
    const char *label = counter->place->label;
    AUTO_FREE char *with_cgroup =
        counter->cgroup ? xasprintf("%s%s%s", label, *label ? " " : "", counter->cgroup) : NULL;
    struct series *series = &dataset->series.items[dataset->counters.items[counter->column]];
    dataset->place = key_index_add_name(&dataset->places, with_cgroup ? with_cgroup : label);
    series->decimals = counter->decimals;
    series->is_maximum = counter->is_maximum;
    series->is_percentile = counter->percentile != 0;
    add_point(dataset, series,
              (struct point){.value = value_is_known(counter) ? counter->value : NAN,
                             .percent_running = (float)counter->percent_running,
                             .is_doubtful = counter->status == CSTAT_DISTORTED});
}

void dataset_take_metric(struct dataset *dataset, const struct cstat_metric *metric)
{
    struct series *series = &dataset->series.items[dataset->metrics.items[metric->column]];
    series->decimals = text_equal(metric->unit, "/sec") ? 1 : metric->decimals;
    add_point(dataset, series,
              (struct point){.value = metric->known ? metric->value : NAN,
                             .percent_running = 100,
                             .is_doubtful = metric->implausible || metric->distorted});
}

void dataset_free(struct dataset *dataset)
{
    VEC_EACH (series, &dataset->series) {
        free(series->name);
        free(series->unit);
        VEC_FREE(&series->points);
    }
    VEC_FREE(&dataset->series);
    VEC_FREE(&dataset->rounds);
    VEC_FREE(&dataset->counters);
    VEC_FREE(&dataset->metrics);
    key_index_free(&dataset->places);
}

/* A rate has the shape of its counter. */
static bool is_worth_a_chart(const struct series *series)
{
    return series->has_values &&
           !(series->is_metric && text_ends_with(series->name, "_per_second"));
}

size_t dataset_choose_series(const struct dataset *dataset, const struct series **out, size_t most)
{
    size_t count = 0;
    for (int metrics = 1; metrics >= 0; metrics--)
        VEC_EACH (series, &dataset->series)
            if (series->is_metric == metrics && is_worth_a_chart(series) && count++ < most)
                out[count - 1] = series;
    return count;
}

bool series_adds_up(const struct series *series)
{
    return !series->is_metric && !series->is_maximum;
}

uint32_t dataset_bin_start(const struct dataset *dataset, uint32_t bin, uint32_t count)
{
    return (uint32_t)((bin * (uint64_t)dataset->rounds.length + count - 1) / count);
}

static void add_to_bin(struct bin *bin, double value, uint32_t times)
{
    if (isnan(value) || !times)
        return;
    bin->least = bin->known && bin->least < value ? bin->least : value;
    bin->most = bin->known && bin->most > value ? bin->most : value;
    bin->known += times;
    bin->mean += (value - bin->mean) * times / bin->known;
}

static uint32_t count_rounds_without_gaps(const struct dataset *dataset, uint32_t bin,
                                          uint32_t count)
{
    const uint32_t end = dataset_bin_start(dataset, bin + 1, count);
    uint32_t rounds = 0;
    for (uint32_t i = dataset_bin_start(dataset, bin, count); i < end; i++)
        rounds += !dataset->rounds.items[i].has_gaps;
    return rounds;
}

struct bin *dataset_bin(const struct dataset *dataset, const struct series *series, uint32_t places,
                        uint32_t count)
{
    struct bin *bins = xcalloc((size_t)places * count, sizeof(*bins));
    AUTO_FREE bool *is_present = xcalloc(places, sizeof(*is_present));
    VEC_EACH (point, &series->points) {
        if (point->place >= places)
            continue;
        struct bin *bin = &bins[(size_t)point->place * count +
                                (uint64_t)point->round * count / dataset->rounds.length];
        add_to_bin(bin, point->value, 1);
        bin->points += !dataset->rounds.items[point->round].has_gaps;
        is_present[point->place] |= !isnan(point->value);
    }
    for (uint32_t bin = 0; bin < count && series_adds_up(series); bin++) {
        const uint32_t rounds = count_rounds_without_gaps(dataset, bin, count);
        for (size_t i = bin; i < (size_t)places * count; i += count)
            if (is_present[i / count] && bins[i].points < rounds)
                add_to_bin(&bins[i], 0, rounds - bins[i].points);
    }
    for (size_t i = 0; i < (size_t)places * count; i++)
        if (!bins[i].known)
            bins[i].least = bins[i].mean = bins[i].most = NAN;
    return bins;
}
