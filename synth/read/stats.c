/* stats.c - turn the running totals of perf's STAT and STAT_ROUND records into rounds. */
#include "synth/read/internal.h"
#include "util/text.h"

static uint64_t advance(uint64_t *total, uint64_t now)
{
    const uint64_t change = now - *total;
    *total = now;
    return change;
}

static bool is_on_the_maps(const struct perf_head *head, const struct stat_record *stat)
{
    return (stat->cpu == ANY_CPU || (stat->cpu >= 0 && stat->cpu < CPU_LIMIT)) &&
           (stat->thread == 0 || stat->thread < head->threads.length);
}

void stats_take_total(struct recording *recording, struct cursor *body)
{
    const struct perf_head *head = &recording->head;
    const struct stat_record stat = records_take_stat(body);
    if (!stat.id && !recording_is_cstats(recording) && perf_head_has_tool_events(head))
        return;
    const uint32_t event = perf_head_event(head, stat.id);
    if (!cursor_require(body, head->has_config && event != NO_INDEX && is_on_the_maps(head, &stat)))
        return;
    const uint32_t counter = recording_is_cstats(recording) ? (uint32_t)stat.id - 1 : event;
    struct total *total =
        totals_find(&recording->totals, (struct total_key){counter, stat.cpu, stat.thread});
    const bool went_back = stat.value < total->value || stat.enabled_ns < total->enabled_ns ||
                           stat.running_ns < total->running_ns;
    struct reading *reading = round_add_reading(&recording->stats, counter, 0);
    reading->cpu = stat.cpu;
    reading->scope = head->threads.length ? stat.thread : NO_INDEX;
    reading->value = advance(&total->value, stat.value);
    reading->enabled_ns = advance(&total->enabled_ns, stat.enabled_ns);
    reading->running_ns = advance(&total->running_ns, stat.running_ns);
    /* cstat's totals may wrap around. Where one of perf's falls, the change is unknown. */
    if (went_back && !recording_is_cstats(recording)) {
        reading->not_counted = true;
        reading->value = reading->enabled_ns = reading->running_ns = 0;
    }
}

static bool has_ever_counted(struct recording *recording, const struct reading *reading)
{
    const struct total_key key = {reading->counter, reading->cpu,
                                  reading->scope == NO_INDEX ? 0 : reading->scope};
    return totals_find(&recording->totals, key)->enabled_ns != 0;
}

/* What a reading of perf's with no enabled time means. A CPU's counter was off, and user_time is
 * not read in an interval. A task may have been idle, but a command has run at least to start. */
static bool was_not_counting(struct recording *recording, const struct reading *reading)
{
    const struct target *target = &recording->config->target;
    const char *name = recording->config->counters.items[reading->counter].name;
    if (text_starts_with(name, "user_time") || text_starts_with(name, "system_time"))
        return recording->round.kind == ROUND_INTERVAL;
    return reading->cpu != ANY_CPU ||
           (target->kind == TARGET_COMMAND && !has_ever_counted(recording, reading));
}

/* perf may store duration_time once for each thread, so the round's own length is used. */
static void add_perf_readings(struct recording *recording)
{
    const counter_list *counters = &recording->config->counters;
    struct round *round = &recording->round;
    VEC_EACH (reading, &recording->stats.readings) {
        const struct counter *counter = &counters->items[reading->counter];
        reading->not_counted |= !reading->enabled_ns && was_not_counting(recording, reading);
        if (!counter->whole_target)
            *VEC_PUSH(&round->readings) = *reading;
    }
    for (uint32_t i = 0; i < counters->length; i++)
        if (counters->items[i].whole_target && count_has_value(counters->items[i].status))
            round_add_reading(round, i, round->elapsed_ns)->scope =
                recording->head.threads.length ? 0 : NO_INDEX;
}

bool stats_take_perf_round(struct recording *recording, struct cursor *body, uint64_t last_ns)
{
    const uint64_t kind = cursor_u64(body), time_ns = cursor_u64(body);
    const bool has_intervals = recording->head.interval_ms != 0;
    /* After intervals, a final round only repeats their sum. */
    if (has_intervals && kind == STAT_ROUND_FINAL)
        return false;
    if (!cursor_require(body,
                        recording->head.has_config && !recording->run_has_ended &&
                            kind == (has_intervals ? STAT_ROUND_INTERVAL : STAT_ROUND_FINAL) &&
                            time_ns >= last_ns && time_ns <= INT64_MAX))
        return false;
    if (!recording->rounds)
        perf_head_fill_config(&recording->head, &recording->stats, recording->config);
    struct round *round = &recording->round;
    round->kind = has_intervals ? ROUND_INTERVAL : ROUND_RUN;
    round->time_ns = time_ns;
    round->elapsed_ns = time_ns - last_ns;
    round->ends_run = recording->run_has_ended = !has_intervals;
    add_perf_readings(recording);
    return true;
}
