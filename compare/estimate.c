#include "compare/statistics.h"

#include <math.h>
#include <sys/param.h>

#include "util/statistics.h"

#define TRIMMED_ONE_IN 5
#define FEWEST_TO_TRIM 6 /* with fewer, chance ties among the rest would pass for certainty */
#define FEWEST_FOR_DRIFT 8
#define MOST_CORRELATION 0.9

struct estimate estimate_mean(const value_list *values)
{
    struct running_stats stats = {0};
    VEC_EACH (value, values)
        running_stats_add(&stats, *value);
    const double error = running_stats_standard_error(&stats);
    return (struct estimate){stats.mean, error * error, (double)values->length - 1};
}

/* The values in their order, with the `cut` most extreme at each end pulled in to the next one.
 * Returns the mean of those that are left as they were. */
static double winsorize(const value_list *values, size_t cut, value_list *pulled_in)
{
    AUTO_VALUES value_list sorted = {0};
    value_list_add_known(&sorted, values);
    values_sort(sorted.items, sorted.length);
    struct running_stats kept = {0};
    for (size_t i = cut; i + cut < sorted.length; i++)
        running_stats_add(&kept, sorted.items[i]);
    for (size_t i = 0; i < sorted.length; i++)
        *VEC_PUSH(pulled_in) =
            MIN(MAX(values->items[i], sorted.items[cut]), sorted.items[sorted.length - 1 - cut]);
    return kept.mean;
}

static size_t cut_at_each_end(const value_list *values)
{
    return values->length < FEWEST_TO_TRIM ? 0 : values->length / TRIMMED_ONE_IN;
}

uint32_t estimate_trimmed_freedom(uint32_t count)
{
    const size_t cut = cut_at_each_end(&(value_list){.length = count});
    return count ? count - 2 * (uint32_t)cut - 1 : 0;
}

struct estimate estimate_trimmed_mean(const value_list *values)
{
    AUTO_VALUES value_list pulled_in = {0};
    const size_t cut = cut_at_each_end(values);
    const double all = (double)values->length, kept = (double)(values->length - 2 * cut);
    const double centre = winsorize(values, cut, &pulled_in);
    const double squares = estimate_mean(&pulled_in).variance * all * (all - 1);
    return (struct estimate){centre, squares / (kept * (kept - 1)), kept - 1};
}

/* As for a first-order autoregression. Outliers would hide the correlation, so are pulled in. */
double estimate_drift_factor(const value_list *in_order)
{
    if (in_order->length < FEWEST_FOR_DRIFT)
        return 1;
    AUTO_VALUES value_list values = {0};
    winsorize(in_order, cut_at_each_end(in_order), &values);
    const double mean = estimate_mean(&values).centre;
    double squares = 0, products = 0, previous = 0;
    VEC_EACH (value, &values) {
        const double distance = *value - mean;
        squares += distance * distance;
        products += distance * previous;
        previous = distance;
    }
    const double correlation = products > 0 ? MIN(products / squares, MOST_CORRELATION) : 0;
    return (1 + correlation) / (1 - correlation);
}

struct estimate estimate_subtract(struct estimate to, struct estimate from)
{
    const double variance = to.variance + from.variance;
    const double share = variance > 0 ? to.variance / variance : 0.5;
    return (struct estimate){
        .centre = to.centre - from.centre,
        .variance = variance,
        .freedom = 1 / (share * share / to.freedom + (1 - share) * (1 - share) / from.freedom),
    };
}

/* Fisher's series in 1/freedom, around the normal distribution's quantile. */
static double t95_by_series(double freedom)
{
    const double z = 1.959963984540054, s = z * z;
    const double terms[] = {
        (s + 1) / 4,
        ((5 * s + 16) * s + 3) / 96,
        (((3 * s + 19) * s + 17) * s - 15) / 384,
        ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160,
    };
    double sum = 0;
    for (size_t i = ARRAY_SIZE(terms); i-- > 0;)
        sum = (sum + terms[i]) / freedom;
    return z * (1 + sum);
}

double estimate_t95(double freedom)
{
    static const double from_one[] = {12.706205, 4.302653, 3.182446, 2.776445, 2.570582,
                                      2.446912,  2.364624, 2.306004, 2.262157, 2.228139};
    const size_t whole = freedom < 1 ? 1 : (size_t)freedom;
    if (whole >= ARRAY_SIZE(from_one))
        return t95_by_series(freedom);
    /* Between two rows, a straight line in 1/freedom errs on the wide side. */
    const double share = (1 - (double)whole / freedom) * (double)(whole + 1);
    return from_one[whole - 1] + share * (from_one[whole] - from_one[whole - 1]);
}

/* The chance that |t| is below sqrt(freedom) * tan(angle): Abramowitz and Stegun, 26.7.3 and 4. */
static double t_within(uint32_t freedom, double angle)
{
    const double cosine = cos(angle);
    const bool is_odd = freedom % 2;
    double sum = 0, term = is_odd ? cosine : 1;
    for (uint32_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double estimate_t(uint32_t freedom, double confidence)
{
    enum { HALVINGS = 50, MOST_FREEDOM = 1000 }; /* beyond that it hardly falls any more */
    double low = 0, high = M_PI_2;
    freedom = MIN(freedom, MOST_FREEDOM);
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (low + high) / 2;
        *(t_within(freedom, middle) < confidence ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(high);
}
