#include "util/statistics.h"

#include <math.h>

void running_stats_add(struct running_stats *stats, double value)
{
    const double distance = value - stats->mean;
    stats->count++;
    stats->mean += distance / (double)stats->count;
    stats->squares += distance * (value - stats->mean);
}

void running_stats_add_zeros(struct running_stats *stats, uint64_t zeros)
{
    if (!zeros)
        return;
    const double share = (double)stats->count / (double)(stats->count + zeros);
    stats->squares += stats->mean * stats->mean * share * (double)zeros;
    stats->mean *= share;
    stats->count += zeros;
}

double running_stats_deviation(const struct running_stats *stats)
{
    if (stats->count < 2 || stats->squares <= 0)
        return 0;
    return sqrt(stats->squares / (double)(stats->count - 1));
}

double running_stats_standard_error(const struct running_stats *stats)
{
    return stats->count ? running_stats_deviation(stats) / sqrt((double)stats->count) : 0;
}

double running_stats_spread(const struct running_stats *stats)
{
    return stats->mean != 0 ? 100 * running_stats_standard_error(stats) / stats->mean : 0;
}

static int compare_values(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

void values_sort(double *values, size_t count)
{
    if (count)
        qsort(values, count, sizeof(*values), compare_values);
}

double values_quantile(const double *sorted, size_t count, double share)
{
    const double rank = share * (double)(count - 1), beyond = rank - (double)(size_t)rank;
    const double *below = &sorted[(size_t)rank];
    const bool lies_between = beyond > 0 && below[0] != below[1];
    return lies_between ? below[0] * (1 - beyond) + below[1] * beyond : below[0];
}
