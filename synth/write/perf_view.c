#include "synth/write/perf_view.h"

#include <sys/param.h>

#include "aggr/aggregation.h"
#include "synth/put.h"

/* As many as fit in one record. */
#define THREAD_LIMIT ((RECORD_SIZE_LIMIT - 16) / THREAD_ENTRY_SIZE)

static bool counts_cpus(const struct perf_view *view)
{
    return view->config->target.kind == TARGET_CPUS;
}

/* perf calls a whole socket "not counted" if one of its CPUs has no record. */
static void add_zero_totals(struct perf_view *view, uint32_t index)
{
    const struct perf_stat_config *config = view->config;
    const struct counter *counter = &config->counters.items[index];
    if (counter->status != COUNT_OK ||
        !(counter->sparse || aggr_mode_is_topological(config->options.aggregation)))
        return;
    for (size_t i = 0; i < (counts_cpus(view) ? config->target.cpus.length : 1); i++) {
        const int32_t cpu = counts_cpus(view) ? config->target.cpus.items[i] : ANY_CPU;
        totals_find(&view->totals, (struct total_key){index, cpu})->absent_is_zero = true;
    }
}

void perf_view_init(struct perf_view *view, const struct perf_stat_config *config)
{
    *view = (struct perf_view){.config = config};
    /* perf needs every total again in every interval, even that of a thread that has ended. */
    const size_t most_threads = config->options.interval_ms ? 1 : THREAD_LIMIT;
    if (!counts_cpus(view))
        view->thread_count = (uint32_t)MIN(config->scopes.all.length, most_threads);
    /* Such a map would be read as one of no threads. */
    if (view->thread_count == 1 && config->scopes.all.items[0].id == MANY_IDS)
        view->thread_count = 0;
    for (uint32_t i = 0; i < config->counters.length; i++) {
        const struct counter *counter = &config->counters.items[i];
        /* perf would add up the readings of a percentile, which are sums of durations. */
        const bool is_event = !counter->is_pattern && !counter->permille;
        *VEC_PUSH(&view->is_event) = is_event;
        if (!is_event)
            continue;
        *VEC_PUSH(&view->events) = i;
        add_zero_totals(view, i);
    }
    if (!view->events.length)
        *VEC_PUSH(&view->events) = NO_INDEX;
}

void perf_view_free(struct perf_view *view)
{
    VEC_FREE(&view->events);
    VEC_FREE(&view->is_event);
    VEC_FREE(&view->in_stats);
    totals_free(&view->totals);
}

static void put_stat(struct buffer *out, struct total *total)
{
    const size_t start = put_record_begin(out, RECORD_STAT);
    put_u64(out, perf_view_id(total->key.counter));
    put_u32(out, (uint32_t)total->key.cpu);
    put_u32(out, total->key.thread);
    put_u64(out, total->value);
    put_u64(out, total->enabled_ns);
    put_u64(out, total->running_ns);
    put_record_end(out, start);
    total->is_written = true;
}

static void put_stat_round(struct buffer *out, enum stat_round_kind kind, uint64_t time_ns)
{
    const size_t start = put_record_begin(out, RECORD_STAT_ROUND);
    put_u64(out, kind);
    put_u64(out, MAX(time_ns, 1)); /* 0 crashes perf */
    put_record_end(out, start);
}

static bool takes_means(const struct perf_view *view)
{
    return view->config->options.repeat != 1 && !view->config->options.interval_ms;
}

static struct total *total_of(struct perf_view *view, const struct reading *reading)
{
    const cpu_list *cpus = &view->config->target.cpus;
    struct total_key key = {.counter = reading->counter, .cpu = ANY_CPU};
    if (counts_cpus(view))
        key.cpu = cpu_list_has(cpus, reading->cpu) ? reading->cpu : cpus->items[0];
    if (reading->scope < view->thread_count)
        key.thread = reading->scope;
    return totals_find(&view->totals, key);
}

/* Returns whether the reading was added unchanged. */
static bool add_to_total(const struct perf_view *view, const struct reading *reading,
                         struct total *total)
{
    const struct counter *counter = &view->config->counters.items[reading->counter];
    const bool is_seen = !reading->not_counted && counter->status == COUNT_OK;
    const uint64_t enabled_ns = counter->unscaled ? reading->running_ns : reading->enabled_ns;
    total->missed_runs += !total->was_read && (!is_seen || (enabled_ns && !reading->running_ns));
    total->was_read = true;
    total->is_written = false;
    if (!is_seen)
        return false;
    const bool scales = takes_means(view) && view->config->options.scale;
    total->value += scales ? aggregation_scale(reading->value, enabled_ns, reading->running_ns)
                           : reading->value;
    total->enabled_ns += enabled_ns;
    total->running_ns += reading->running_ns;
    return enabled_ns == reading->enabled_ns;
}

/* Whether a STAT record for this total says all that the reading does. */
static bool fits_stat(const struct perf_view *view, const struct reading *reading,
                      const struct total *total)
{
    return reading->cpu == total->key.cpu && !reading->instance && !reading->own_paused_ns &&
           reading->scope == (view->thread_count ? total->key.thread : NO_INDEX) &&
           reading->distribution == NO_INDEX && (total->is_written || !total->was_read);
}

/* Returns whether it wrote a STAT record from which the reading can be had back. */
static bool put_reading(struct perf_view *view, const struct reading *reading, struct buffer *out)
{
    const bool overlaps =
        reading->scope != NO_INDEX && view->config->scopes.all.items[reading->scope].overlaps;
    if (overlaps || reading->counter >= view->is_event.length ||
        !view->is_event.items[reading->counter])
        return false;
    struct total *total = total_of(view, reading);
    const bool fits = fits_stat(view, reading, total);
    if (!add_to_total(view, reading, total) || !fits || takes_means(view))
        return false;
    put_stat(out, total);
    return true;
}

/* perf miscounts a total that it has seen before unless every round repeats it. */
static void put_other_totals(struct perf_view *view, const struct round *round, struct buffer *out)
{
    VEC_EACH (total, &view->totals.all) {
        if (total->absent_is_zero && !total->was_read) {
            total->enabled_ns += round->elapsed_ns;
            total->running_ns += round->elapsed_ns;
        }
        if (!total->is_written && !takes_means(view))
            put_stat(out, total);
        total->was_read = total->is_written = false;
    }
}

void perf_view_put_round(struct perf_view *view, const struct round *round, struct buffer *out)
{
    view->in_stats.length = 0;
    VEC_RESIZE(&view->in_stats, round->readings.length);
    if (round->hidden)
        return;
    for (size_t i = 0; i < round->readings.length; i++)
        view->in_stats.items[i] = put_reading(view, &round->readings.items[i], out);
    put_other_totals(view, round, out);
    if (takes_means(view)) {
        view->runs++;
        view->elapsed_ns += round->elapsed_ns;
    } else {
        put_stat_round(out, round->kind == ROUND_RUN ? STAT_ROUND_FINAL : STAT_ROUND_INTERVAL,
                       round->time_ns);
    }
}

void perf_view_put_means(struct perf_view *view, struct buffer *out)
{
    if (!view->runs)
        return;
    VEC_EACH (total, &view->totals.all) {
        total->value /= MAX(view->runs - total->missed_runs, 1);
        total->enabled_ns /= view->runs;
        total->running_ns /= view->runs;
        /* Each run was scaled by itself, and perf will scale the mean. */
        if (view->config->options.scale && total->running_ns < total->enabled_ns)
            total->value =
                (uint64_t)((uint128_t)total->value * total->running_ns / total->enabled_ns);
        put_stat(out, total);
    }
    put_stat_round(out, STAT_ROUND_FINAL, (view->elapsed_ns + view->runs / 2) / view->runs);
}
