/* queue.h - put the records of several rings into time order. All zeros is an empty queue. */
#pragma once

#include "trace/events/record.h"
#include "util/buffer.h"

struct queue_item {
    uint64_t time_ns;
    size_t offset;
};

struct queue {
    struct buffer records, spare;
    VEC(struct queue_item) items;
    size_t taken;
    bool is_unsorted;
    uint64_t last_taken_ns;
};

/* Copy a record that is whole; or one whose `size` is yet to be set, and what follows it. */
void queue_add(struct queue *queue, const struct record *record);
void queue_add_parts(struct queue *queue, struct record head, const void *rest, size_t length);
void queue_add_loss(struct queue *queue, uint64_t time_ns, uint64_t count);

/* The earliest record up to that time, or NULL. It lasts until the next add or take. Times never
 * go back: a record that was delayed past a later one gets that one's time. */
const struct record *queue_take(struct queue *queue, uint64_t until_ns);

/* A waiting record with the arguments of the call that a thread entered at that time, or NULL. */
const struct record *queue_find_arguments(const struct queue *queue, uint32_t tid,
                                          uint64_t entered_ns);

void queue_free(struct queue *queue);
