#include "synth/write/describe.h"

#include "aggr/modes.h"
#include "synth/private/wire.h"
#include "util/version.h"

void describe_session(struct buffer *message, const struct perf_stat_config *config,
                      const struct recorded_settings *settings, uint64_t started_at_ns)
{
    char version[] = CSTAT_VERSION;
    struct session_item session = {
        .syscalls_top = settings->syscalls_top,
        .started_at_ns = started_at_ns,
        .cstat_version = version,
        .options = config->options,
        .target = config->target,
    };
    if (session.options.aggregation >= AGGR_PERF_MODES) {
        session.rows = (char *)aggr_modes[session.options.aggregation].key;
        session.options.aggregation = AGGR_GLOBAL;
    }
    wire_put_item(message, ITEM_SESSION, &session);
    wire_put_item(message, ITEM_METRICS, settings);
    if (settings->rank.is_known)
        wire_put_item(message, ITEM_RANK, &settings->rank);
    wire_put_item(message, ITEM_MACHINE, &config->machine);
    VEC_EACH (condition, &config->conditions)
        wire_put_item(message, ITEM_CONDITION, condition);
    for (int32_t cpu = 0; (size_t)cpu < config->machine.topology.length; cpu++)
        wire_put_item(message, ITEM_CPU,
                      &(struct cpu_item){cpu, machine_cpu(&config->machine, cpu)});
}

static void describe_counter(struct buffer *message, const struct counter *counter, uint32_t index,
                             struct buffer *known)
{
    struct counter_item item = {
        .index = index, .counter = *counter, .instances = (uint32_t)counter->instances.length};
    if (counter->encoding.pmu)
        item.pmu = *counter->encoding.pmu;
    const size_t start = message->length;
    wire_put_item(message, ITEM_COUNTER, &item);
    const size_t length = message->length - start;
    if (length == known->length && memcmp(known->data, message->data + start, length) == 0) {
        message->length = start;
        return;
    }
    known->length = 0;
    buffer_append(known, message->data + start, length);
}

static void describe_scope(struct buffer *message, const struct scope_table *scopes, uint32_t index)
{
    const struct scope *scope = &scopes->all.items[index];
    wire_put_item(message, ITEM_SCOPE,
                  &(struct scope_item){index, (char *)scope_kinds[scope->kind].name, *scope});
}

void describe_changes(struct buffer *message, const struct perf_stat_config *config,
                      struct described *described)
{
    VEC_RESIZE(&described->counters, config->counters.length);
    for (uint32_t i = 0; i < config->counters.length; i++)
        describe_counter(message, &config->counters.items[i], i, &described->counters.items[i]);
    while (described->scopes < config->scopes.all.length)
        describe_scope(message, &config->scopes, described->scopes++);
    while (described->renames < config->scopes.renamed.length)
        describe_scope(message, &config->scopes,
                       config->scopes.renamed.items[described->renames++]);
    while (described->notes < config->notes.length)
        wire_put_item(message, ITEM_NOTE, &config->notes.items[described->notes++]);
}

static void describe_reading(struct buffer *message, const struct round *round,
                             const struct reading *reading)
{
    struct reading_item item = {.reading = *reading};
    if (reading->distribution != NO_INDEX) {
        const struct distribution *spread = &round->distributions.items[reading->distribution];
        item.has_distribution = true;
        item.samples = spread->count;
        item.minimum = spread->minimum;
        item.maximum = spread->maximum;
        item.squares_low = (uint64_t)spread->sum_of_squares;
        item.squares_high = (uint64_t)(spread->sum_of_squares >> 64);
        item.unsampled = (int64_t)(reading->value - spread->sum);
        item.buckets = distribution_format_buckets(spread);
    }
    wire_put_item(message, ITEM_READING, &item);
    free(item.buckets);
}

void describe_round(struct buffer *message, const struct round *round, const bool *in_stats)
{
    const size_t count = round->readings.length;
    for (size_t i = 0; i < count;) {
        struct stats_item stats = {0};
        for (; i < count && in_stats[i]; i++)
            stats.count++;
        if (stats.count)
            wire_put_item(message, ITEM_STATS, &stats);
        else
            describe_reading(message, round, &round->readings.items[i++]);
    }
    wire_put_item(message, ITEM_ROUND, round);
}

void described_free(struct described *described)
{
    VEC_EACH (item, &described->counters)
        buffer_free(item);
    VEC_FREE(&described->counters);
}
