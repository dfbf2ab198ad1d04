/* buckets.h - the fixed scale on which durations are binned. BPF programs include it too.
 * Each power of two has 32 buckets, so a bucket's middle is within 1.6% of all that it holds.
 * Recordings and <cstat/region.h> use the same numbers, so they can never change. */
#pragma once

#include <stdint.h>

#define OCTAVE_BITS 5
#define OCTAVE_BUCKETS (1U << OCTAVE_BITS)
#define OCTAVES 48U /* the last ends at 52 days, and takes all that is longer */
#define BUCKETS (OCTAVES * OCTAVE_BUCKETS)

static inline uint32_t bucket_of(uint64_t ns)
{
    /* BPF cannot count leading zeros. */
    uint32_t shift = 0;
    for (uint32_t step = 32; step; step /= 2)
        if (ns >> shift >> step >= OCTAVE_BUCKETS)
            shift += step;
    const uint32_t bucket = shift * OCTAVE_BUCKETS + (uint32_t)(ns >> shift);
    return bucket < BUCKETS ? bucket : BUCKETS - 1;
}

/* The least value of a bucket, which is one more than the greatest of the one before. */
static inline uint64_t bucket_start(uint32_t bucket)
{
    if (bucket < OCTAVE_BUCKETS)
        return bucket;
    return (uint64_t)(OCTAVE_BUCKETS + bucket % OCTAVE_BUCKETS) << (bucket / OCTAVE_BUCKETS - 1);
}
