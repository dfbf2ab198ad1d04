/* change.h - how much one list of runs differs from another, with a 95% confidence interval.
 * docs/compare.md gives the reasons for the methods. */
#pragma once

#include <math.h>

#include "aggr/compare/summary.h"
#include "util/library.h"

/* Linking libm would slow down every start of cstat. */
struct logarithms {
    LIBRARY_FUNCTION(log);
    LIBRARY_FUNCTION(expm1);
};

int logarithms_load(struct logarithms *logarithms, struct error *err);

/* Against a baseline that may be 0, any member of a percentage may be infinite. */
struct interval {
    double value, low, high;
};

enum change_method {
    CHANGE_TRIMMED, /* the ratio of typical runs */
    CHANGE_MEAN, /* the ratio of the means: there are zeros or ties, or a few runs clearly matter */
    CHANGE_BOTH, /* the two disagree, and the interval spans them */
};

struct change {
    bool known; /* false without two values on each side */
    bool significant;
    bool has_tail; /* the means tell another story than the typical runs */
    enum change_method method;
    struct interval percent;
    struct interval strict;     /* the same with three times the margin, for stopping early */
    struct interval of_means;   /* in percent, whatever the method */
    struct interval difference; /* of the means, in the values' unit */
};

/* How the values came about. */
struct design {
    bool paired;     /* values with the same index were measured side by side */
    double widening; /* the share by which the margins must grow, to make up for the design */
};

/* NAN values are left out. */
struct change change_between(const value_list *baseline, const value_list *other,
                             struct design design, const struct logarithms *logarithms);

static inline bool interval_excludes_zero(struct interval interval)
{
    return interval.low > 0 || interval.high < 0;
}
