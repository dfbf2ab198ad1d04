/* sample.h - what a collector has seen of one syscall or function since it was last asked. */
#pragma once

#include "sources/syscalls/abi.h"
#include "stat/round.h"
#include "stat/target/target.h"

struct sample {
    int32_t cpu;     /* or ANY_CPU */
    uint32_t scope;  /* or NO_INDEX */
    uint32_t cgroup; /* as follow.h numbers them */
    enum syscall_abi abi;
    int32_t number;
    uint32_t error; /* if not 0, `count` is of the calls that failed so, and the rest is empty */

    uint64_t count;
    uint64_t in_progress;          /* at the end of a run */
    uint64_t total_ns;             /* spent in such calls meanwhile, wherever they began or ended */
    struct distribution durations; /* of the whole calls that ended meanwhile */
};

typedef VEC(struct sample) sample_list;

static inline void sample_list_free(sample_list *samples)
{
    VEC_EACH (sample, samples)
        distribution_free(&sample->durations);
    VEC_FREE(samples);
}
