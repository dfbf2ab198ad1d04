#include "synth/read/perf_head.h"

#include <math.h>

uint32_t perf_head_event(const struct perf_head *head, uint64_t id)
{
    const uint32_t number = key_index_find(&head->ids, &id, sizeof(id));
    return number == NO_INDEX ? NO_INDEX : head->event_of_id.items[number];
}

static void add_id(struct perf_head *head, uint64_t id, uint32_t event)
{
    if (key_index_add(&head->ids, &id, sizeof(id)) == head->event_of_id.length)
        *VEC_PUSH(&head->event_of_id) = event;
}

static void take_attr(struct perf_head *head, struct record *record)
{
    if (!cursor_require(&record->body, head->events.length < COUNTER_LIMIT))
        return;
    struct perf_event *event = VEC_PUSH(&head->events);
    event->attr = records_take_attr(&record->body);
    event->was_opened = record->ids.left >= sizeof(uint64_t);
    while (record->ids.left >= sizeof(uint64_t))
        add_id(head, cursor_u64(&record->ids), (uint32_t)head->events.length - 1);
}

static void take_update(struct perf_head *head, struct cursor *body)
{
    const uint64_t kind = cursor_u64(body);
    const uint32_t index = perf_head_event(head, cursor_u64(body));
    if (kind > UPDATE_NAME || !cursor_require(body, index != NO_INDEX))
        return;
    struct perf_event *event = &head->events.items[index];
    if (kind == UPDATE_SCALE) {
        event->scale = double_from_bits(cursor_u64(body));
        cursor_require(body, isfinite(event->scale) && event->scale >= 0);
        return;
    }
    char **text = kind == UPDATE_NAME ? &event->name : &event->unit;
    free(*text);
    *text = cursor_text(body, body->left);
}

static void take_thread_map(struct perf_head *head, struct cursor *body)
{
    head->threads.length = 0;
    for (size_t count = cursor_count(body, cursor_u64(body), THREAD_ENTRY_SIZE); count--;)
        *VEC_PUSH(&head->threads) = records_take_thread(body);
    if (head->threads.length == 1 && head->threads.items[0].tid == -1)
        head->threads.length = 0;
}

static void take_config(struct perf_head *head, struct cursor *body)
{
    head->has_config = head->scale = true;
    head->mode = PERF_GLOBAL;
    for (size_t count = cursor_count(body, cursor_u64(body), 2 * sizeof(uint64_t)); count--;) {
        const uint64_t tag = cursor_u64(body), value = cursor_u64(body);
        head->has_new_modes |= tag == CONFIG_CACHE_LEVEL;
        if (tag == CONFIG_AGGREGATION)
            head->mode = value;
        else if (tag == CONFIG_INTERVAL)
            head->interval_ms = value;
        else if (tag == CONFIG_SCALE)
            head->scale = value != 0;
        else if (tag == CONFIG_CACHE_LEVEL)
            head->cache_level = value;
    }
    cursor_require(body, head->interval_ms <= INT32_MAX);
}

void perf_head_take(struct perf_head *head, struct record *record)
{
    switch (record->type) {
    case RECORD_ATTR:
        return take_attr(head, record);
    case RECORD_FEATURE:
        return features_take(&head->features, record);
    case RECORD_EVENT_UPDATE:
        return take_update(head, &record->body);
    case RECORD_THREAD_MAP:
        return take_thread_map(head, &record->body);
    case RECORD_CPU_MAP:
        cpu_list_free(&head->cpu_map.cpus);
        head->cpu_map = records_take_cpu_map(&record->body);
        return;
    case RECORD_STAT_CONFIG:
        return take_config(head, &record->body);
    default:
        return;
    }
}

bool perf_head_has_samples(const struct perf_head *head)
{
    VEC_EACH (event, &head->events)
        if (event->attr.sample_period)
            return true;
    return false;
}

void perf_head_free(struct perf_head *head)
{
    VEC_EACH (event, &head->events) {
        free(event->name);
        free(event->unit);
    }
    VEC_FREE(&head->events);
    key_index_free(&head->ids);
    VEC_FREE(&head->event_of_id);
    features_free(&head->features);
    VEC_FREE(&head->threads);
    cpu_list_free(&head->cpu_map.cpus);
}

bool perf_head_has_tool_events(const struct perf_head *head)
{
    VEC_EACH (event, &head->events)
        if (event->attr.type == PERF_TOOL_TYPE)
            return true;
    return false;
}
