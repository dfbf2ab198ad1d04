/* estimate.h - the centre of a list of values, and how well it is known. */
#pragma once

#include "aggr/compare/summary.h"

struct estimate {
    double centre;
    double variance; /* of the centre: its standard error, squared */
    double freedom;  /* the degrees of freedom of that variance */
};

/* These need two values or more, none of them NAN. */
struct estimate estimate_mean(const value_list *values);
/* The mean without the lowest and the highest fifth, after Tukey and McLaughlin. */
struct estimate estimate_trimmed_mean(const value_list *values);

/* Runs that resemble their neighbours tell less than independent ones. This is the factor by which
 * that raises the variance of their centre: at least 1. */
double estimate_drift_factor(const value_list *in_order);

/* `to` minus `from`, which are independent, with Welch's degrees of freedom. */
struct estimate estimate_subtract(struct estimate to, struct estimate from);

/* How many standard errors a 95% interval reaches to either side: Student's t. */
double estimate_t95(double freedom);
