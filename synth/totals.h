/* totals.h - the running totals that STAT records hold, one for each counter, CPU and thread. */
#pragma once

#include "util/alloc.h"
#include "util/key_index.h"

struct total_key {
    uint32_t counter;
    int32_t cpu;
    uint32_t thread; /* an index of perf's thread map */
};

struct total {
    struct total_key key;
    uint64_t value, enabled_ns, running_ns;

    /* For the writer. */
    bool was_read;        /* in this round */
    bool is_written;      /* in this round, and unchanged since */
    bool absent_is_zero;  /* a round without a reading has counted 0 here */
    uint32_t missed_runs; /* in which it was not counted */
};

struct totals {
    VEC(struct total) all; /* in order of appearance */
    struct key_index keys;
    size_t expected; /* rounds repeat their order, so the next one sought is mostly this */
};

/* A new one is all zeros. The pointer lasts until the next call. */
struct total *totals_find(struct totals *totals, struct total_key key);
void totals_free(struct totals *totals);
