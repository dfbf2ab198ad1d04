/* dataset.h - the values of rounds of one kind, kept for the charts. All zeros is an empty one. */
#pragma once

#include <cstat/output.h>

#include "util/key_index.h"

struct point {
    uint32_t round, place;
    double value; /* NAN if it has none */
    float percent_running;
    bool is_doubtful; /* distorted or implausible */
};

struct series {
    char *name, *unit;
    uint32_t decimals;
    bool is_metric, is_maximum, is_percentile;
    bool has_values, has_estimates, has_doubts;
    VEC(struct point) points; /* by round */
};

struct kept_round {
    uint32_t run;
    double time, elapsed; /* in seconds */
    double end;           /* with the runs laid end to end */
    bool has_gaps;        /* a counter without a row need not be 0 */
};

struct dataset {
    VEC(struct kept_round) rounds;
    struct key_index places; /* each with its cgroup */
    VEC(struct series) series;
    VEC(uint32_t) counters, metrics; /* from a round's columns to the series */
    uint32_t place;                  /* of the last counter */
};

void dataset_begin_round(struct dataset *dataset, const struct cstat_round *round);
void dataset_take_counter(struct dataset *dataset, const struct cstat_counter *counter);
void dataset_take_metric(struct dataset *dataset, const struct cstat_metric *metric);
void dataset_free(struct dataset *dataset);

/* The series that are worth a chart: the metrics, then the counters. Returns their number, and
 * puts the first `most` in `out`. */
size_t dataset_choose_series(const struct dataset *dataset, const struct series **out, size_t most);
/* A counter that has no row in a round without gaps was 0 there. */
bool series_adds_up(const struct series *series);

/* A series in one place over some neighbouring rounds. The values are NAN if it has none. */
struct bin {
    double least, mean, most;
    uint32_t known, points;
};

/* The series in `count` bins for each of the first `places` places, place by place. The caller
 * frees them. `count` is at most the number of rounds. */
NEVER_NULL struct bin *dataset_bin(const struct dataset *dataset, const struct series *series,
                                   uint32_t places, uint32_t count);
/* The first round of a bin; for `count`, the number of rounds. */
uint32_t dataset_bin_start(const struct dataset *dataset, uint32_t bin, uint32_t count);
