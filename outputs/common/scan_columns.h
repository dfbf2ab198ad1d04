/* scan_columns.h - the columns that the tables of a parameter scan add to their fixed ones. */
#pragma once

#include <cstat/output.h>

#include "util/alloc.h"

/* Its title is the parameter's name. */
bool scan_is_parameter(const struct cstat_column *column);
/* The mean of a further counter, in "compare_scan". Its title is the counter's name. */
bool scan_is_counter(const struct cstat_column *column);

/* Whether it is a table of a scan that people need not see beside "compare_scan". */
bool scan_is_detail(const struct cstat_table *table);

/* A parameter's value as it was typed; "" on a side that has none. `out` holds NUMBER_MAX bytes. */
const char *scan_parameter_text(char *out, const struct cstat_table *table, uint32_t row,
                                uint32_t column);
/* Whether the rows of "compare_scan" are of more than one command. */
bool scan_has_several_patterns(const struct cstat_table *table);
/* The largest size in a column, which chooses the unit for all of it. */
double scan_largest(const struct cstat_table *table, uint32_t column);
