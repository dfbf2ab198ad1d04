/* means.h - the mean and standard error of every cell over repeated runs. */
#pragma once

#include "aggr/tally.h"
#include "stat/counter.h"
#include "stat/notes.h"

struct run_sums {
    uint128_t raw, count, enabled_ns, running_ns, own_paused_ns;
    struct running_stats counts; /* of the runs in which it was counted */
    uint32_t appearances;
    uint32_t missed_runs; /* in which it appeared and was not counted */
    uint128_t missed_ns;  /* their counted time */
};

struct means {
    struct tally tally; /* gives each cell its position; holds the result after means_finish() */
    VEC(struct run_sums) sums;
    struct running_stats elapsed, paused, user, system, max_rss;
};

void means_add_run(struct means *means, const struct tally *run);

/* A run that lacks a cell counts as 0 there, except in a peak; one that could not count it is left
 * out. */
const struct tally *means_finish(struct means *means);
/* Say so if a mean leaves out runs. */
void means_note_missed_runs(const struct means *means, const counter_list *counters,
                            note_list *notes);
void means_free(struct means *means);
