#include "sources/pending.h"

struct pending_readings pending_open(struct source *source)
{
    struct pending_readings pending = {.config = source->config, .owner = source->ops};
    VEC_RESIZE(&pending.is_on, source->config->counters.length);
    /* They never take turns, and the kernel does not switch them with a group's other members. */
    VEC_EACH (counter, &source->config->counters)
        if (counter->source == source->ops)
            counter->group = 0;
    return pending;
}

static void drop_entries(struct pending_readings *pending)
{
    VEC_EACH (entry, &pending->entries)
        distribution_free(&entry->durations);
    pending->entries.length = 0;
}

void pending_free(struct pending_readings *pending)
{
    drop_entries(pending);
    VEC_FREE(&pending->is_on);
    VEC_FREE(&pending->entries);
}

void pending_begin_run(struct pending_readings *pending)
{
    drop_entries(pending);
    pending_switch(pending, NO_INDEX, config_starts_at_exec(pending->config));
}

bool pending_switch(struct pending_readings *pending, uint32_t counter, bool on)
{
    const struct counter *counters = pending->config->counters.items;
    bool any = false;
    for (uint32_t i = 0; i < pending->is_on.length; i++) {
        if (counters[i].source == pending->owner && (counter == NO_INDEX || counter == i))
            pending->is_on.items[i] = on;
        any |= pending->is_on.items[i];
    }
    return any;
}

void pending_add(struct pending_readings *pending, uint32_t counter, const struct sample *sample,
                 uint64_t value, const struct distribution *durations)
{
    if (!pending->is_on.items[pending->config->counters.items[counter].anchor])
        return;
    struct pending_reading *entry = VEC_PUSH(&pending->entries);
    *entry = (struct pending_reading){
        .counter = counter,
        .scope = sample->scope,
        .cpu = sample->cpu,
        .value = value,
    };
    if (durations)
        distribution_merge(&entry->durations, durations);
}

static int compare_entries(const void *first, const void *second)
{
    const struct pending_reading *a = first, *b = second;
    if (a->scope != b->scope)
        return a->scope < b->scope ? -1 : 1;
    if (a->counter != b->counter)
        return a->counter < b->counter ? -1 : 1;
    return a->cpu - b->cpu;
}

void pending_flush(struct pending_readings *pending, struct round *round)
{
    struct pending_reading *entries = pending->entries.items;
    const size_t count = pending->entries.length;
    if (count)
        qsort(entries, count, sizeof(*entries), compare_entries);
    for (size_t i = 0; i < count; i++) {
        const struct pending_reading *entry = &entries[i];
        if (i + 1 < count && compare_entries(entry, entry + 1) == 0) {
            entries[i + 1].value += entry->value;
            distribution_merge(&entries[i + 1].durations, &entry->durations);
            continue;
        }
        struct reading *reading = round_add_reading(round, entry->counter, entry->value);
        reading->cpu = entry->cpu;
        reading->scope = entry->scope;
        if (entry->durations.count)
            round_attach_distribution(round, reading, &entry->durations);
    }
    drop_entries(pending);
}
