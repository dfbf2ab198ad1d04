#include "trace/ledger.h"

struct ledger ledger_open(struct source *source)
{
    struct ledger ledger = {.config = source->config, .owner = source->ops};
    VEC_RESIZE(&ledger.is_on, source->config->counters.length);
    /* They never take turns, and the kernel does not switch them with a group's other members. */
    VEC_EACH (counter, &source->config->counters)
        if (counter->source == source->ops)
            counter->group = 0;
    return ledger;
}

void ledger_free(struct ledger *ledger)
{
    VEC_FREE(&ledger->is_on);
    VEC_FREE(&ledger->entries);
}

bool ledger_wants_threads(const struct perf_stat_config *config)
{
    return config->options.aggregation == AGGR_THREAD ||
           (config->options.name_threads && config->target.kind != TARGET_CPUS);
}

void ledger_begin_run(struct ledger *ledger)
{
    ledger->entries.length = 0;
    ledger_switch(ledger, NO_INDEX, config_starts_at_exec(ledger->config));
}

bool ledger_switch(struct ledger *ledger, uint32_t counter, bool on)
{
    const struct counter *counters = ledger->config->counters.items;
    bool any = false;
    for (uint32_t i = 0; i < ledger->is_on.length; i++) {
        if (counters[i].source == ledger->owner && (counter == NO_INDEX || counter == i))
            ledger->is_on.items[i] = on;
        any |= ledger->is_on.items[i];
    }
    return any;
}

void ledger_post(struct ledger *ledger, uint32_t counter, const struct sample *sample,
                 uint64_t value, const struct distribution *durations)
{
    if (!ledger->is_on.items[ledger->config->counters.items[counter].anchor])
        return;
    *VEC_PUSH(&ledger->entries) = (struct ledger_entry){
        .counter = counter,
        .thread = sample->thread,
        .cpu = sample->cpu,
        .value = value,
        .durations = durations ? *durations : (struct distribution){0},
    };
}

static int compare_entries(const void *first, const void *second)
{
    const struct ledger_entry *a = first, *b = second;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->counter != b->counter)
        return a->counter < b->counter ? -1 : 1;
    return a->cpu - b->cpu;
}

void ledger_flush(struct ledger *ledger, struct round *round)
{
    struct ledger_entry *entries = ledger->entries.items;
    const size_t count = ledger->entries.length;
    if (count)
        qsort(entries, count, sizeof(*entries), compare_entries);
    for (size_t i = 0; i < count; i++) {
        const struct ledger_entry *entry = &entries[i];
        if (i + 1 < count && compare_entries(entry, entry + 1) == 0) {
            entries[i + 1].value += entry->value;
            distribution_merge(&entries[i + 1].durations, &entry->durations);
            continue;
        }
        struct reading *reading = round_add_reading(round, entry->counter, entry->value);
        reading->cpu = entry->cpu;
        reading->thread = entry->thread;
        if (entry->durations.count)
            round_attach_distribution(round, reading, &entry->durations);
    }
    ledger->entries.length = 0;
}
