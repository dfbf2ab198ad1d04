/* bpf_calls.h - collect syscalls with the BPF program of calls.bpf.c. */
#pragma once

#include "sources/bpf/follow.h"
#include "trace/events/calls.h"
#include "trace/events/queue.h"

/* It must not move. All zeros may be closed. */
struct bpf_calls {
    struct loader loader;
    struct follow follow;
    struct ring_buffer *ring;
    const uint32_t *lost; /* the program's count */
    uint32_t lost_seen;
    struct queue *queue;
    uint64_t until_ns, last_record_ns;
    LIBRARY_FUNCTION(ring_buffer__new);
    LIBRARY_FUNCTION(ring_buffer__consume);
    LIBRARY_FUNCTION(ring_buffer__free);
};

/* `ring_pages` is a power of two, or 0 for the default. */
int bpf_calls_open(struct bpf_calls *bpf, struct perf_stat_config *config,
                   const struct call_orders *orders, uint32_t ring_pages, struct error *err);
/* Move what has happened up to now into the queue. */
void bpf_calls_drain(struct bpf_calls *bpf, struct queue *queue);
void bpf_calls_close(struct bpf_calls *bpf);
