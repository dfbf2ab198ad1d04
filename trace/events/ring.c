#include "trace/events/ring.h"

#include <errno.h>
#include <sys/mman.h>

int ring_map(struct ring *ring, int fd, uint32_t pages)
{
    for (; pages; pages /= 2) {
        void *mapped = mmap(NULL, (pages + (size_t)1) * (size_t)getpagesize(),
                            PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (mapped != MAP_FAILED) {
            ring->fd = fd;
            ring->header = mapped;
            return 0;
        }
    }
    return -errno;
}

void ring_unmap(struct ring *ring)
{
    if (ring->header)
        munmap(ring->header, ring->header->data_offset + ring->header->data_size);
    ring->header = NULL;
    buffer_free(&ring->whole);
}

static const struct perf_event_header *record_at(struct ring *ring, uint64_t position)
{
    const char *data = (const char *)ring->header + ring->header->data_offset;
    const size_t offset = position % ring->header->data_size;
    const size_t room = ring->header->data_size - offset;
    const struct perf_event_header *record = (const void *)(data + offset);
    if (record->size <= room)
        return record;
    ring->whole.length = 0;
    buffer_append(&ring->whole, record, room);
    buffer_append(&ring->whole, data, record->size - room);
    return (const void *)ring->whole.data;
}

void ring_drain(struct ring *ring,
                void (*visit)(void *context, const struct perf_event_header *record), void *context)
{
    const uint64_t head = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = ring->header->data_tail; tail < head;) {
        const struct perf_event_header *record = record_at(ring, tail);
        visit(context, record);
        tail += record->size;
    }
    __atomic_store_n(&ring->header->data_tail, head, __ATOMIC_RELEASE);
}
