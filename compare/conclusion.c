#include "compare/compare.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

#include "util/text.h"

#define LONGEST_NAME 40 /* that a sentence repeats */
#define HOPELESS_PERCENT 1000
#define TIMES_FROM_PERCENT 100 /* from here on "3 times as long" reads better than "200% more" */

const char *conclusion_word(const struct comparison *comparison, size_t side)
{
    const struct change change = comparison_change(comparison, ELAPSED_NAME, side);
    if (!change.significant)
        return "unclear";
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
    if (!*name || text_width(name) > LONGEST_NAME)
        return xasprintf("%c", comparison_letter(side));
    return xasprintf("%c (%s)", comparison_letter(side), name);
}

static char *describe(const struct comparison *comparison, size_t side)
{
    const struct change change = comparison_change(comparison, ELAPSED_NAME, side);
    AUTO_FREE char *subject = refer_to(comparison, side), *object = refer_to(comparison, 0);
    if (!change.known || change.percent.high > (change.significant ? DBL_MAX : HOPELESS_PERCENT))
        return xasprintf(
            "The runs are too few or too scattered to compare the time of %s with that of %s.",
            subject, object);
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
    return baseline->distorted || (other && other->distorted);
}

char *conclusion_sentence(const struct comparison *comparison, size_t side)
{
    const struct quantity *elapsed = comparison_find(comparison, ELAPSED_NAME);
    AUTO_FREE char *sentence = describe(comparison, side);
    const bool is_inflated = elapsed && is_distorted(elapsed, side);
    return xasprintf("%s%s", sentence, is_inflated ? " That includes the cost of tracing." : "");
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
            text_equal(quantity->name, ELAPSED_NAME))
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
