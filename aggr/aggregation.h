/* aggregation.h - fold rounds over CPUs and threads, then intervals into runs and runs into means.
 * Arithmetic only: no system calls, no output. */
#pragma once

#include "aggr/means.h"
#include "aggr/places.h"

struct aggregation {
    const struct perf_stat_config *config;
    struct place_map places;
    struct tally round;      /* the latest round */
    struct tally intervals;  /* the sum of this run's intervals */
    const struct tally *run; /* the run that the latest round ended, or NULL */
    struct means means;      /* of the finished runs */
    VEC(uint64_t) run_times; /* their elapsed times, kept for --table only */
    VEC(uint64_t) unseen_ns; /* by cell of `intervals`: time in which it never got to run */
};

/* The config is borrowed. Free the result even after a failure. */
int aggregation_new(struct aggregation **result, const struct perf_stat_config *config,
                    struct error *err);
void aggregation_free(struct aggregation *aggregation);

void aggregation_add_round(struct aggregation *aggregation, const struct round *round);

/* The mean of the finished runs, or NULL if there is none. */
const struct tally *aggregation_total(struct aggregation *aggregation);

/* count * enabled / running, for a counter that had to take turns. */
uint64_t aggregation_scale(uint64_t count, uint64_t enabled_ns, uint64_t running_ns);
