/* statistics.h - running summaries of a series of values. All zeros is an empty summary. */
#pragma once

#include "util/base.h"

/* Mean and variance by Welford's method. */
struct running_stats {
    uint64_t count;
    double mean;
    double squares; /* the sum of squared distances from the mean */
};

void running_stats_add(struct running_stats *stats, double value);
void running_stats_add_zeros(struct running_stats *stats, uint64_t zeros);
double running_stats_deviation(const struct running_stats *stats);
double running_stats_standard_error(const struct running_stats *stats);
/* The standard error as a percentage of the mean; 0 if the mean is 0. */
double running_stats_spread(const struct running_stats *stats);

void values_sort(double *values, size_t count);
/* Of at least one sorted value; between two of them, on the straight line. */
double values_quantile(const double *sorted, size_t count, double share);
