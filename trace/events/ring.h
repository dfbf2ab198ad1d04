/* ring.h - one perf ring buffer. */
#pragma once

#include <linux/perf_event.h>

#include "util/buffer.h"

struct ring {
    int32_t cpu;
    int fd; /* borrowed */
    struct perf_event_mmap_page *header;
    struct buffer whole; /* a record that wraps around the end */
};

/* `pages` is a power of two; where less memory may be locked, it takes fewer. 0 or -errno. */
int ring_map(struct ring *ring, int fd, uint32_t pages);
void ring_unmap(struct ring *ring);

/* Visit the records that are there now, and give their space back. */
void ring_drain(struct ring *ring,
                void (*visit)(void *context, const struct perf_event_header *record),
                void *context);
