#include "compare/statistics.h"

#include <math.h>
#include <sys/param.h>

#include "util/statistics.h"

/* An outlier lies this far outside the quartiles. The floor is for counts that hardly vary. */
#define FENCE_QUARTILE_RANGES 3
#define FENCE_SHARE_OF_MEDIAN 0.01

void value_list_add_known(value_list *known, const value_list *values)
{
    VEC_EACH (value, values)
        if (!isnan(*value))
            *VEC_PUSH(known) = *value;
}

void value_list_free(value_list *values)
{
    VEC_FREE(values);
}

static double quantile(const value_list *sorted, double share)
{
    return values_quantile(sorted->items, sorted->length, share);
}

static uint32_t count_outliers(const value_list *sorted, double median)
{
    const double lower = quantile(sorted, 0.25), upper = quantile(sorted, 0.75);
    const double reach =
        MAX(FENCE_QUARTILE_RANGES * (upper - lower), FENCE_SHARE_OF_MEDIAN * fabs(median));
    uint32_t outliers = 0;
    VEC_EACH (value, sorted)
        outliers += *value < lower - reach || *value > upper + reach;
    return outliers;
}

struct summary summary_of(const value_list *values)
{
    AUTO_VALUES value_list sorted = {0};
    value_list_add_known(&sorted, values);
    if (!sorted.length)
        return (struct summary){0, 0, NAN, NAN, NAN, NAN, NAN};
    values_sort(sorted.items, sorted.length);
    struct running_stats stats = {0};
    VEC_EACH (value, &sorted)
        running_stats_add(&stats, *value);
    const double median = quantile(&sorted, 0.5);
    return (struct summary){
        .count = (uint32_t)sorted.length,
        .outliers = count_outliers(&sorted, median),
        .mean = stats.mean,
        .deviation = sorted.length > 1 ? running_stats_deviation(&stats) : NAN,
        .median = median,
        .minimum = sorted.items[0],
        .maximum = sorted.items[sorted.length - 1],
    };
}
