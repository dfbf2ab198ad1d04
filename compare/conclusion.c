#include "compare/compare.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

#include "compare/simulated.h"
#include "util/buffer.h"
#include "util/number.h"
#include "util/text.h"

#define LONGEST_NAME 40 /* that a sentence repeats */
#define MOST_NAMED_TIES 6
#define HOPELESS_PERCENT 1000
#define TIMES_FROM_PERCENT 100 /* from here on "3 times as long" reads better than "200% more" */

static bool is_about_time(const struct comparison *comparison)
{
    return text_equal(comparison_goal(comparison), ELAPSED_NAME) && !comparison->maximizes;
}

const char *conclusion_word(const struct comparison *comparison, size_t side)
{
    const struct change change = comparison_change(comparison, comparison_goal(comparison), side);
    if (!change.significant)
        return "unclear";
    if (!is_about_time(comparison))
        return (change.percent.value > 0) == comparison->maximizes ? "better" : "worse";
    return change.percent.value > 0 ? "slower" : "faster";
}

static char *describe_difference(const char *subject, const char *object, struct interval percent)
{
    const bool is_slower = percent.value > 0;
    if (percent.value >= TIMES_FROM_PERCENT)
        return xasprintf("%s is slower than %s: it takes %.2f times as long (95%% confidence: %.2f "
                         "to %.2f times).",
                         subject, object, 1 + percent.value / 100, 1 + percent.low / 100,
                         1 + percent.high / 100);
    const double least = fabs(is_slower ? percent.low : percent.high);
    const double most = fabs(is_slower ? percent.high : percent.low);
    const int decimals = least < 0.1 ? 2 : 1;
    return xasprintf("%s is %s than %s: it takes %.*f%% %s time (95%% confidence: %.*f%% to "
                     "%.*f%%).",
                     subject, is_slower ? "slower" : "faster", object, decimals,
                     fabs(percent.value), is_slower ? "more" : "less", decimals, least, decimals,
                     most);
}

static char *refer_to(const struct comparison *comparison, size_t side)
{
    const char *name = comparison->sides.items[side].name;
    const uint32_t point = comparison->sides.items[side].point;
    AUTO_BUFFER struct buffer values = {0};
    VEC_EACH (parameter, &comparison->parameters)
        if (point != NO_INDEX)
            buffer_printf(&values, "%s%s = %s", values.length ? ", " : "", parameter->name,
                          parameter_value(parameter, point));
    if (text_width(name) > LONGEST_NAME)
        name = buffer_text(&values);
    if (!*name)
        return xstrdup(side_label(side).text);
    return xasprintf("%s (%s)", side_label(side).text, name);
}

static char *describe_other_goal(const struct comparison *comparison, size_t side,
                                 const char *subject, const char *object)
{
    const char *goal = comparison_goal(comparison);
    const struct change change = comparison_change(comparison, goal, side);
    const bool is_amount = !isfinite(change.percent.high) || !isfinite(change.percent.low);
    const struct interval shown = is_amount ? change.difference : change.percent;
    const char *unit = is_amount ? "" : "%";
    if (comparison->is_simulated && change.difference.low == 0 && change.difference.high == 0)
        return xasprintf("%s and %s have the same %s.", subject, object, goal);
    return xasprintf("%s is %s than %s: its %s differs by %+.4g%s (95%% confidence: %+.4g%s to "
                     "%+.4g%s).",
                     subject,
                     change.significant ? conclusion_word(comparison, side)
                                        : "not clearly better or worse",
                     object, goal, shown.value, unit, shown.low, unit, shown.high, unit);
}

static char *describe(const struct comparison *comparison, size_t side)
{
    const struct change change = comparison_change(comparison, comparison_goal(comparison), side);
    AUTO_FREE char *subject = refer_to(comparison, side), *object = refer_to(comparison, 0);
    if (change.known && !is_about_time(comparison))
        return describe_other_goal(comparison, side, subject, object);
    if (!change.known || change.percent.high > (change.significant ? DBL_MAX : HOPELESS_PERCENT))
        return xasprintf(
            "The runs are too few or too scattered to compare the %s of %s with that of %s.",
            is_about_time(comparison) ? "time" : comparison_goal(comparison), subject, object);
    if (change.significant)
        return describe_difference(subject, object, change.percent);
    return xasprintf("%s is not clearly slower or faster than %s: it takes between %.1f%% less and "
                     "%.1f%% more time (95%% confidence).",
                     subject, object, fabs(change.percent.low), change.percent.high);
}

static bool is_distorted(const struct quantity *quantity, size_t side)
{
    const struct series *baseline = quantity->by_side[0].series;
    const struct series *other = quantity->by_side[side].series;
    return (baseline && baseline->distorted) || (other && other->distorted);
}

/* What the intervals do not cover. */
static const char *caveat_of(const struct comparison *comparison, size_t side)
{
    const struct quantity *goal = comparison_find(comparison, comparison_goal(comparison));
    if (side_count_cut(&comparison->sides.items[side]) || side_count_cut(comparison->sides.items))
        return " That is only up to where runs were cut off.";
    if (!goal || !is_distorted(goal, side))
        return "";
    if (counter_name_is_simulated(goal->name))
        return " The counts are partial.";
    return simulated_side(comparison->sides.items) ? " That is under valgrind."
                                                   : " That includes the cost of tracing.";
}

char *conclusion_sentence(const struct comparison *comparison, size_t side)
{
    AUTO_FREE char *sentence = describe(comparison, side);
    return xasprintf("%s%s", sentence, caveat_of(comparison, side));
}

/* "a mean time of 10.25 ms (95% confidence: 10.21 to 10.29 ms)" */
static char *describe_mean(const struct comparison *comparison, size_t side)
{
    const struct quantity *goal = comparison_find(comparison, comparison_goal(comparison));
    const char *name = is_about_time(comparison) ? "time" : comparison_goal(comparison);
    if (!goal || !goal->by_side[side].summary.count)
        return xasprintf("no value of %s", name);
    const struct interval mean = goal->by_side[side].mean;
    const struct number_scale scale = number_scale_for(mean.value, goal->unit);
    const char *space = *scale.unit ? " " : "";
    const int decimals = (int)scale.decimals;
    if (isnan(mean.low))
        return xasprintf("a %s of %.*f%s%s in its one run", name, decimals,
                         mean.value / scale.divisor, space, scale.unit);
    const double low = goal->by_side[side].summary.minimum >= 0 ? MAX(mean.low, 0) : mean.low;
    return xasprintf("a mean %s of %.*f%s%s (95%% confidence: %.*f to %.*f%s%s)", name, decimals,
                     mean.value / scale.divisor, space, scale.unit, decimals, low / scale.divisor,
                     decimals, mean.high / scale.divisor, space, scale.unit);
}

char *conclusion_of_mean(const struct comparison *comparison, size_t side)
{
    AUTO_FREE char *subject = refer_to(comparison, side), *mean = describe_mean(comparison, side);
    return xasprintf("%s has %s.%s", subject, mean, caveat_of(comparison, side));
}

char *conclusion_of_scan(const struct comparison *comparison, size_t best)
{
    AUTO_FREE char *subject = refer_to(comparison, best), *mean = describe_mean(comparison, best);
    AUTO_BUFFER struct buffer ties = {0};
    size_t count = 0;
    for (size_t i = 0; i < comparison->sides.length; i++)
        if (comparison->sides.items[i].standing == STANDING_TIED && count++ < MOST_NAMED_TIES)
            buffer_printf(&ties, "%s%s", count > 1 ? ", " : " ", side_label(i).text);
    if (count > MOST_NAMED_TIES)
        buffer_printf(&ties, " and %zu more", count - MOST_NAMED_TIES);
    return xasprintf("%s is best, with %s.%s%s%s", subject, mean, buffer_text(&ties),
                     count ? " cannot be told from it." : "", caveat_of(comparison, best));
}

/* The end of the interval that is nearest to no change, as a factor of at least 1: so a halving
 * weighs as much as a doubling, and a noisy counter does not come first by luck. */
static double surest_factor(const struct change *change)
{
    if (change->percent.low > 0)
        return 1 + change->percent.low / 100;
    return change->percent.high > -100 ? 100 / (100 + change->percent.high) : INFINITY;
}

/* Among changes from or to 0, plain counts tell most. */
static bool moved_more(const struct quantity *first, const struct quantity *second, size_t side)
{
    const struct change *a = &first->by_side[side].change, *b = &second->by_side[side].change;
    if (surest_factor(a) != surest_factor(b))
        return surest_factor(a) > surest_factor(b);
    if (!*first->unit != !*second->unit)
        return !*first->unit;
    return fabs(a->difference.value) > fabs(b->difference.value);
}

size_t conclusion_movers(const struct comparison *comparison, size_t side,
                         const struct quantity *movers[MOST_MOVERS])
{
    size_t count = 0;
    VEC_EACH (quantity, &comparison->quantities) {
        const struct change *change = &quantity->by_side[side].change;
        const bool means_agree = (change->percent.value > 0) == (change->difference.value > 0);
        if (!change->significant || !means_agree || is_distorted(quantity, side) ||
            quantity->by_side[side].series->mismatch ||
            text_equal(quantity->name, comparison_goal(comparison)))
            continue;
        size_t at = count;
        for (; at > 0 && moved_more(quantity, movers[at - 1], side); at--)
            if (at < MOST_MOVERS)
                movers[at] = movers[at - 1];
        if (at < MOST_MOVERS)
            movers[at] = quantity;
        count = MIN(count + 1, MOST_MOVERS);
    }
    return count;
}
