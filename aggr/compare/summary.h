/* summary.h - describe one list of values. NAN stands for a run that gave none. */
#pragma once

#include "util/alloc.h"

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
