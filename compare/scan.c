/* scan.c - find the best point of a scan, and those that cannot be told from it. */
#include <math.h>

#include "compare/comparison.h"

static double typical_value(const struct series *series)
{
    AUTO_VALUES value_list known = {0};
    if (series)
        value_list_add_known(&known, &series->values);
    if (known.length < 2)
        return known.length ? known.items[0] : NAN;
    return estimate_trimmed_mean(&known).centre;
}

size_t scan_find_best(const struct comparison *comparison)
{
    size_t best = NO_INDEX;
    double least = INFINITY;
    for (size_t i = 0; i < comparison->sides.length; i++) {
        const double value =
            typical_value(side_find(&comparison->sides.items[i], comparison_goal(comparison)));
        if ((comparison->maximizes ? -value : value) < least) {
            least = comparison->maximizes ? -value : value;
            best = i;
        }
    }
    return best;
}

/* The best of many points is also the luckiest. So the 5% chance of a wrong verdict is shared out
 * among all that might have been best, after Bonferroni. */
double scan_widening(const struct comparison *comparison, size_t best)
{
    const size_t others = comparison->sides.length - 1;
    const uint32_t freedom = estimate_trimmed_freedom(comparison->sides.items[best].runs);
    if (others < 2 || !freedom)
        return 0;
    return estimate_t(freedom, 1 - 0.05 / (double)others) / estimate_t(freedom, 0.95) - 1;
}

void scan_rank(struct comparison *comparison)
{
    const size_t best = scan_find_best(comparison);
    if (best == NO_INDEX)
        return;
    const double widening = scan_widening(comparison, best);
    for (size_t i = 0; i < comparison->sides.length; i++) {
        struct side *side = &comparison->sides.items[i];
        const struct change change =
            comparison_between(comparison, comparison_goal(comparison), best, i, widening);
        const bool is_worse =
            change.significant && (change.percent.value > 0) != comparison->maximizes;
        if (!isnan(typical_value(side_find(side, comparison_goal(comparison)))))
            side->standing = i == best ? STANDING_BEST : is_worse ? STANDING_WORSE : STANDING_TIED;
    }
}
