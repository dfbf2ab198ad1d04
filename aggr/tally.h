/* tally.h - the counts of one round by place and counter, most of which may be absent. */
#pragma once

#include "stat/round.h"

struct cell {
    uint32_t place, counter;
    uint32_t members; /* the CPUs or threads that were summed */
    bool counted;     /* else the numbers below mean nothing */
    bool is_peak;     /* the largest of its readings, not their sum */
    uint64_t raw;
    uint64_t count; /* corrected for multiplexing; of several runs, the mean cut to an integer */
    double exact;   /* the same, not cut */
    uint64_t enabled_ns, running_ns;
    double spread;          /* over runs: the standard error in percent of the mean */
    double own_elapsed_ns;  /* if it missed some runs, the others' mean counted time; else 0 */
    uint64_t own_paused_ns; /* in which it was off while other counters were on */
    struct distribution distribution;
};

struct tally {
    VEC(struct cell) cells;   /* in order of appearance */
    VEC(VEC(uint32_t)) index; /* by counter, then place: one more than a cell's position, or 0 */

    uint64_t time_ns, elapsed_ns;
    uint64_t paused_ns; /* of the elapsed time, that in which all counters were off */
    double elapsed_error_ns, elapsed_spread;
    uint32_t runs; /* how many it covers; for an interval or a single run, which one it is */
    uint32_t failed_runs;
    bool has_usage, has_exit;
    struct usage usage;
    struct run_exit exit;
};

/* The time for which counting was on, which rates are by. */
static inline uint64_t tally_counted_ns(const struct tally *tally)
{
    return tally->elapsed_ns - tally->paused_ns;
}

/* NULL if the cell is absent. */
static inline const struct cell *tally_find(const struct tally *tally, uint32_t place,
                                            uint32_t counter)
{
    if (counter >= tally->index.length || place >= tally->index.items[counter].length)
        return NULL;
    const uint32_t position = tally->index.items[counter].items[place];
    return position ? &tally->cells.items[position - 1] : NULL;
}

/* The cell, which is added as zeros if it is absent. */
struct cell *tally_cell(struct tally *tally, uint32_t place, uint32_t counter);

/* Empty it, in time that goes with the number of its cells. */
void tally_reset(struct tally *tally);
void tally_free(struct tally *tally);
