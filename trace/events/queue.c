#include "trace/events/queue.h"

#include <sys/param.h>

static struct record *record_at(const struct queue *queue, size_t index)
{
    return (struct record *)(queue->records.data + queue->items.items[index].offset);
}

static void append_padding(struct buffer *records)
{
    static const char zeros[RECORD_ALIGNMENT];
    if (records->length % RECORD_ALIGNMENT)
        buffer_append(records, zeros, -records->length % RECORD_ALIGNMENT);
}

static void add_item(struct queue *queue, uint64_t time_ns)
{
    const size_t length = queue->items.length;
    queue->is_unsorted |= length && time_ns < queue->items.items[length - 1].time_ns;
    *VEC_PUSH(&queue->items) = (struct queue_item){time_ns, queue->records.length};
}

void queue_add(struct queue *queue, const struct record *record)
{
    add_item(queue, record->time_ns);
    buffer_append(&queue->records, record, record->size);
    append_padding(&queue->records);
}

void queue_add_parts(struct queue *queue, struct record head, const void *rest, size_t length)
{
    length = MIN(length, UINT16_MAX - sizeof(head));
    head.size = (uint16_t)(sizeof(head) + length);
    add_item(queue, head.time_ns);
    buffer_append(&queue->records, &head, sizeof(head));
    buffer_append(&queue->records, rest, length);
    append_padding(&queue->records);
}

void queue_add_loss(struct queue *queue, uint64_t time_ns, uint64_t count)
{
    const struct record loss = {.kind = RECORD_LOST, .time_ns = time_ns, .result = (int64_t)count};
    if (count)
        queue_add_parts(queue, loss, NULL, 0);
}

static int compare_items(const void *left, const void *right)
{
    const struct queue_item *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return a->offset < b->offset ? -1 : 1;
}

static void forget_taken(struct queue *queue)
{
    struct buffer kept = queue->spare;
    kept.length = 0;
    for (size_t i = queue->taken; i < queue->items.length; i++) {
        const struct record *record = record_at(queue, i);
        queue->items.items[i - queue->taken] = (struct queue_item){record->time_ns, kept.length};
        buffer_append(&kept, record, record->size);
        append_padding(&kept);
    }
    queue->items.length -= queue->taken;
    queue->taken = 0;
    queue->spare = queue->records;
    queue->records = kept;
}

const struct record *queue_take(struct queue *queue, uint64_t until_ns)
{
    const size_t waiting = queue->items.length - queue->taken;
    if (queue->is_unsorted)
        qsort(queue->items.items + queue->taken, waiting, sizeof(struct queue_item), compare_items);
    queue->is_unsorted = false;
    if (!waiting || queue->items.items[queue->taken].time_ns > until_ns) {
        if (queue->taken)
            forget_taken(queue);
        return NULL;
    }
    struct record *record = record_at(queue, queue->taken++);
    record->time_ns = queue->last_taken_ns = MAX(record->time_ns, queue->last_taken_ns);
    return record;
}

const struct record *queue_find_arguments(const struct queue *queue, uint32_t tid,
                                          uint64_t entered_ns)
{
    for (size_t i = queue->taken; i < queue->items.length; i++) {
        const struct record *record = record_at(queue, i);
        if (record->tid != tid || record->entered_ns != entered_ns)
            continue;
        if (record->flags & RECORD_HAS_VALUES)
            return record;
        if (record->kind == RECORD_EXIT)
            break;
    }
    return NULL;
}

void queue_free(struct queue *queue)
{
    buffer_free(&queue->records);
    buffer_free(&queue->spare);
    VEC_FREE(&queue->items);
}
