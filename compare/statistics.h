/* statistics.h - from lists of runs to a change and its verdict. */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

/* summary.c: describe one list of values. NAN stands for a run that gave none. */
typedef VEC(double) value_list;

/* What the values do not tell is NAN. */
struct summary {
    uint32_t count, outliers;
    double mean, deviation, median, minimum, maximum;
};

struct summary summary_of(const value_list *values);

/* Append the values that are not NAN. */
void value_list_add_known(value_list *known, const value_list *values);
void value_list_free(value_list *values);
#define AUTO_VALUES AUTO(value_list_free)

/* estimate.c: the centre of a list of values, and how well it is known. */
struct estimate {
    double centre;
    double variance; /* of the centre: its standard error, squared */
    double freedom;  /* the degrees of freedom of that variance */
};

/* These need two values or more, none of them NAN. */
struct estimate estimate_mean(const value_list *values);
/* The mean without the lowest and the highest fifth, after Tukey and McLaughlin. */
struct estimate estimate_trimmed_mean(const value_list *values);

/* The degrees of freedom of the trimmed mean of that many values. */
uint32_t estimate_trimmed_freedom(uint32_t count);

/* Runs that resemble their neighbours tell less than independent ones. This is the factor by which
 * that raises the variance of their centre: at least 1. */
double estimate_drift_factor(const value_list *in_order);

/* `to` minus `from`, which are independent, with Welch's degrees of freedom. */
struct estimate estimate_subtract(struct estimate to, struct estimate from);

/* How many standard errors a 95% interval reaches to either side: Student's t. */
double estimate_t95(double freedom);
/* The same for any confidence, more slowly. `freedom` is at least 1. */
double estimate_t(uint32_t freedom, double confidence);

/* change.c: how much one list of runs differs from another, with a 95% confidence interval.
 * docs/compare.md gives the reasons for the methods. */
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
    bool known;             /* false without two values on each side */
    bool is_of_single_runs; /* not known, but `percent` and `difference` have their values */
    bool significant;
    bool has_tail; /* the means tell another story than the typical runs */
    enum change_method method;
    struct interval percent;
    double drift;               /* in percent: what `percent` and `difference` allow for */
    struct interval strict;     /* with three times the margin and no drift, for stopping early */
    struct interval of_means;   /* in percent, whatever the method */
    struct interval difference; /* of the means, in the values' unit */
};

/* How the values came about. */
struct design {
    bool paired;     /* values with the same index were measured side by side */
    double widening; /* the share by which the margins must grow, to make up for the design */
    double drift;    /* in percent: by how much the machine alone may have moved the values */
};

/* NAN values are left out. */
struct change change_between(const value_list *baseline, const value_list *other,
                             struct design design);

/* Widen a change in percent by a factor of 1 + drift / 100 each way. */
struct interval interval_add_drift(struct interval percent, double drift);

/* The mean of one side with its 95% interval, whose ends are NAN below two values. */
struct interval interval_of_mean(const value_list *values, double widening);

static inline bool interval_excludes_zero(struct interval interval)
{
    return interval.low > 0 || interval.high < 0;
}

/* gate.c: a limit on the change of one counter or metric, as in --fail-if 'task-clock>3%'. */
struct gate {
    const char *text; /* as typed; borrowed */
    char *name;
    bool fails_above;
    double threshold; /* in percent */
};

/* The worst of several is the greatest. */
enum verdict { VERDICT_PASS, VERDICT_UNDECIDED, VERDICT_FAIL };

/* Free `name` afterwards, even after a failure. */
int gate_parse(struct gate *gate, const char *text, struct error *err);

enum verdict gate_judge(const struct gate *gate, struct interval percent);
