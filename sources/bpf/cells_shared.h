/* cells_shared.h - the sums that BPF programs keep, in memory that cstat maps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/buckets.h"

union cell_key {
    struct {
        uint32_t owner; /* a thread's serial number, or one more than a CPU's */
        int32_t number; /* of a syscall or function */
        uint32_t cgroup;
        uint16_t error; /* 0 for the calls, else the errno that some ended with */
        uint16_t kind;  /* enum syscall_abi, or CELL_NAME */
    };
    uint64_t words[2];
};

/* A cell that only holds the name that a thread had at its end. */
#define CELL_NAME 0xffff

struct cell_sums {
    uint64_t count;
    uint64_t timed, untimed; /* of those, the ones that have ended */
    uint64_t total_ns;       /* of the timed ones */
    uint64_t spent_ns;       /* in any of them while counting, as far as it has been added */
    uint64_t squares_low, squares_high;
};

/* The sums only grow. Several cells may have the same key. */
struct bpf_cell {
    union cell_key key;
    struct cell_sums sums;
    /* Since cstat last set them to 0. The minimum is inverted, so that it too only rises. */
    uint64_t inverse_minimum, maximum;
    uint32_t tid;
    char comm[16];
    uint32_t octaves; /* the chunk that leads to its buckets, or 0 */
} __attribute__((aligned(64)));

/* A cell's buckets are taken from a pool as they are needed, an octave at a time. */
union bucket_chunk {
    uint64_t counts[OCTAVE_BUCKETS]; /* since cstat last set them to 0 */
    uint32_t octaves[OCTAVES];       /* each a chunk of counts, or 0 */
};

struct cell_settings {
    uint32_t capacity;
    uint32_t chunks; /* 0 unless buckets are wanted */
    bool by_thread;
};

struct cell_control {
    uint64_t used;    /* may pass the capacity */
    uint64_t dropped; /* events that found no cell */
    uint64_t chunks_used;
    uint64_t unbinned; /* durations that found no chunk */
};
