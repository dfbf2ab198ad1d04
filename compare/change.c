
#include <math.h>
#include <sys/param.h>

#include "compare/statistics.h"

/* Multiples of the 95% margin. */
#define STRICT_MARGINS 3
#define CLEAR_TAIL_MARGINS 1.5

struct samples {
    value_list baseline, other;
    bool paired;
    double margins; /* that make a 95% interval */
};

/* The two means, and what is known about them together. */
struct means_pair {
    struct estimate baseline, other, difference;
    double covariance;
};

static void samples_free(struct samples *samples)
{
    value_list_free(&samples->baseline);
    value_list_free(&samples->other);
}

static void take_known(struct samples *samples, const value_list *baseline, const value_list *other)
{
    if (!samples->paired) {
        value_list_add_known(&samples->baseline, baseline);
        value_list_add_known(&samples->other, other);
        return;
    }
    for (size_t i = 0; i < MIN(baseline->length, other->length); i++) {
        if (isnan(baseline->items[i]) || isnan(other->items[i]))
            continue;
        *VEC_PUSH(&samples->baseline) = baseline->items[i];
        *VEC_PUSH(&samples->other) = other->items[i];
    }
}

typedef struct estimate estimator(const value_list *values);

static struct estimate estimate_one_side(const value_list *values, bool paired, estimator *estimate)
{
    struct estimate result = estimate(values);
    if (!paired)
        result.variance *= estimate_drift_factor(values);
    return result;
}

static struct estimate estimate_difference(const struct samples *samples, estimator *estimate)
{
    if (!samples->paired)
        return estimate_subtract(estimate_one_side(&samples->other, false, estimate),
                                 estimate_one_side(&samples->baseline, false, estimate));
    AUTO_VALUES value_list differences = {0};
    for (size_t i = 0; i < samples->baseline.length; i++)
        *VEC_PUSH(&differences) = samples->other.items[i] - samples->baseline.items[i];
    return estimate(&differences);
}

static struct interval interval_of(struct estimate estimate, double margins)
{
    const double margin = margins * estimate_t95(estimate.freedom) * sqrt(estimate.variance);
    return (struct interval){estimate.centre, estimate.centre - margin, estimate.centre + margin};
}

static struct means_pair estimate_means(const struct samples *samples)
{
    struct means_pair means = {
        .baseline = estimate_one_side(&samples->baseline, samples->paired, estimate_mean),
        .other = estimate_one_side(&samples->other, samples->paired, estimate_mean),
        .difference = estimate_difference(samples, estimate_mean),
    };
    /* Of the baseline and the difference. */
    means.covariance =
        (means.other.variance - means.baseline.variance - means.difference.variance) / 2;
    return means;
}

static double percent_of(double part, double whole)
{
    if (whole > 0 || part == 0)
        return part == 0 ? 0 : 100 * part / whole;
    return part > 0 ? INFINITY : -INFINITY;
}

/* Fieller's interval for difference / |baseline|: the shares x for which a t-test cannot tell
 * difference - x * |baseline| from 0, which is where a * x^2 - 2 * b * x + c <= 0. */
static struct interval percent_of_means(const struct means_pair *means, double margins)
{
    const double t = margins * estimate_t95(means->difference.freedom);
    const double base = fabs(means->baseline.centre), difference = means->difference.centre;
    const double covariance = means->baseline.centre < 0 ? -means->covariance : means->covariance;
    const double a = base * base - t * t * means->baseline.variance;
    const double b = base * difference - t * t * covariance;
    const double c = difference * difference - t * t * means->difference.variance;
    const double value = percent_of(difference, base), root = sqrt(MAX(b * b - a * c, 0));
    if (means->baseline.variance == 0 && means->difference.variance == 0)
        return (struct interval){value, value, value};
    if (a > 0)
        return (struct interval){value, percent_of(b - root, a), percent_of(b + root, a)};
    /* The baseline may be 0, so only the end that is nearer to "no change" can be known. */
    if (c <= 0)
        return (struct interval){value, -INFINITY, INFINITY};
    if (difference > 0)
        return (struct interval){value, percent_of(c, root + b), INFINITY};
    return (struct interval){value, -INFINITY, percent_of(-c, root - b)};
}

static double least_of(const struct samples *samples)
{
    double least = INFINITY;
    VEC_EACH (value, &samples->baseline)
        least = MIN(least, *value);
    VEC_EACH (value, &samples->other)
        least = MIN(least, *value);
    return least;
}

/* A count cannot fall by more than all of it. */
static void clamp_fall(struct interval *percent)
{
    percent->low = MAX(percent->low, -100);
}

static struct interval percent_of_logarithm(struct interval logarithm)
{
    return (struct interval){100 * expm1(logarithm.value), 100 * expm1(logarithm.low),
                             100 * expm1(logarithm.high)};
}

static bool overlap(struct interval a, struct interval b)
{
    /* Rounding must not part two intervals that have no width. */
    const double slack = 1e-9 * (1 + fabs(a.value));
    return a.low <= b.high + slack && b.low <= a.high + slack;
}

static struct interval span(struct interval main, struct interval other)
{
    return (struct interval){main.value, MIN(main.low, other.low), MAX(main.high, other.high)};
}

/* Trimming ignores the machine's hiccups, but must not hide runs that are slow by their own fault.
 * So it stands only as far as the means allow. Turns the samples into their logarithms. */
static void prefer_trimmed(struct change *change, struct samples *samples,
                           const struct means_pair *means)
{
    VEC_EACH (value, &samples->baseline)
        *value = log(*value);
    VEC_EACH (value, &samples->other)
        *value = log(*value);
    const struct estimate ratio = estimate_difference(samples, estimate_trimmed_mean);
    /* Small counts often tie, and trimming away the only ones that differ would feign certainty. */
    if (ratio.variance == 0 && means->difference.variance > 0)
        return;
    const struct interval typical = percent_of_logarithm(interval_of(ratio, samples->margins));
    const struct interval strict = percent_of_logarithm(interval_of(ratio, STRICT_MARGINS));
    change->has_tail = !overlap(typical, change->of_means);
    if (!overlap(typical, percent_of_means(means, CLEAR_TAIL_MARGINS)))
        return;
    change->method = change->has_tail ? CHANGE_BOTH : CHANGE_TRIMMED;
    change->percent = change->has_tail ? span(change->percent, typical) : typical;
    change->strict = change->has_tail ? span(change->strict, strict) : strict;
}

struct interval interval_add_drift(struct interval percent, double drift)
{
    const double factor = 1 + drift / 100;
    if (drift <= 0)
        return percent;
    return (struct interval){percent.value, MIN(percent.low, (100 + percent.low) / factor - 100),
                             MAX(percent.high, (100 + percent.high) * factor - 100)};
}

/* Values that never vary, such as simulated ones, do not depend on the machine's speed. */
static void allow_for_drift(struct change *change, const struct means_pair *means, double drift)
{
    if (means->baseline.variance == 0 && means->other.variance == 0)
        return;
    const double other = fabs(means->other.centre);
    change->drift = drift;
    change->percent = interval_add_drift(change->percent, drift);
    change->difference.low -= other * drift / (100 + drift);
    change->difference.high += other * drift / 100;
}

struct interval interval_of_mean(const value_list *values, double widening)
{
    AUTO_VALUES value_list known = {0};
    value_list_add_known(&known, values);
    if (known.length < 2)
        return (struct interval){known.length ? known.items[0] : NAN, NAN, NAN};
    return interval_of(estimate_one_side(&known, false, estimate_mean), 1 + widening);
}

/* A job is seldom run twice. Its change is worth showing, though nothing says how sure it is. */
static struct change change_without_interval(const struct samples *samples)
{
    if (samples->baseline.length != 1 || samples->other.length != 1)
        return (struct change){0};
    const double base = samples->baseline.items[0], difference = samples->other.items[0] - base;
    return (struct change){.is_of_single_runs = true,
                           .percent.value = percent_of(difference, fabs(base)),
                           .difference.value = difference};
}

struct change change_between(const value_list *baseline, const value_list *other,
                             struct design design)
{
    AUTO(samples_free)
    struct samples samples = {.paired = design.paired, .margins = 1 + design.widening};
    take_known(&samples, baseline, other);
    if (samples.baseline.length < 2 || samples.other.length < 2)
        return change_without_interval(&samples);
    const struct means_pair means = estimate_means(&samples);
    const double least = least_of(&samples);
    struct change change = {
        .known = true,
        .method = CHANGE_MEAN,
        .strict = percent_of_means(&means, STRICT_MARGINS),
        .difference = interval_of(means.difference, samples.margins),
    };
    change.percent = change.of_means = percent_of_means(&means, samples.margins);
    if (least > 0)
        prefer_trimmed(&change, &samples, &means);
    allow_for_drift(&change, &means, design.drift);
    if (least >= 0)
        clamp_fall(&change.percent);
    change.significant = interval_excludes_zero(change.percent);
    return change;
}
