/* values.h - how perf's formats spell values and places. */
#pragma once

#include <cstat/output.h>

#include "util/number.h"

static inline bool value_is_known(const struct cstat_counter *counter)
{
    return counter->status == CSTAT_COUNTED || counter->status == CSTAT_DISTORTED;
}

/* The value in its unit, or "<not counted>" or "<not supported>", in NUMBER_MAX bytes. */
size_t value_format_counter(char *out, const struct cstat_counter *counter, uint32_t decimals);

/* A table's cell without any escaping; "" if it is unknown. `out` holds NUMBER_MAX bytes. */
const char *value_format_cell(char *out, const struct cstat_column *column,
                              const struct cstat_cell *cell);

struct place_format {
    const char *key;     /* in JSON */
    const char *heading; /* in the header of metric-only CSV */
    int width;           /* of its label in text */
    bool has_cpu_count;
};

const struct place_format *value_place_format(enum cstat_aggregation aggregation);

/* perf's "# started on" lines, if the output is a named file. */
void value_print_file_heading(const struct cstat_output *output);
