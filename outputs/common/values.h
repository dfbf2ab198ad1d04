/* values.h - how the writers spell values and places. */
#pragma once

#include <cstat/output.h>

#include "util/number.h"

/* A simulated counter is distorted only by being partial, and distorts the times of its run. */
bool value_is_simulated(const char *counter_name);

static inline bool value_is_known(const struct cstat_counter *counter)
{
    return counter->status == CSTAT_COUNTED || counter->status == CSTAT_DISTORTED;
}

/* Whether a round holds means, which have a standard error. */
static inline bool value_has_spread(const struct cstat_round *round)
{
    return round->kind == CSTAT_ROUND_TOTAL && round->run > 1;
}

/* The value in its unit, or "<not counted>" or "<not supported>", in NUMBER_MAX bytes. */
size_t value_format_counter(char *out, const struct cstat_counter *counter, uint32_t decimals);

/* A table's cell without any escaping; "" if it is unknown. `out` holds NUMBER_MAX bytes. */
const char *value_format_cell(char *out, const struct cstat_column *column,
                              const struct cstat_cell *cell);

/* For programs: with 15 significant digits, or exact if it is a count. These return NULL where
 * there is no finite value, and otherwise `out`, of NUMBER_MAX bytes, or a cell's own text. */
const char *value_precise_real(char *out, double value);
const char *value_precise_counter(char *out, const struct cstat_counter *counter);
const char *value_precise_cell(char *out, const struct cstat_column *column,
                               const struct cstat_cell *cell);
/* For a quotient, whose last digits are noise: six digits, and all of the whole part. A value that
 * ends by itself within twelve digits and six decimals is exact, and stays so. */
const char *value_tidy_real(char *out, double value);

/* As programs read them: "not_counted", "warning". */
const char *value_status_name(enum cstat_status status);
const char *value_note_kind_name(enum cstat_note_kind kind);
/* As people read it: "Warning". */
const char *value_note_lead(enum cstat_note_kind kind);

/* What a reader must know of a value: "not supported", "distorted", "ran 50.00% of the time".
 * It is "" for a plain one. `out` holds NUMBER_MAX bytes. */
const char *value_caveat(char *out, const struct cstat_counter *counter);

/* The start of the measurement in UTC, as RFC 3339 has it. `out` holds NUMBER_MAX bytes. */
const char *value_start_time(char *out, const struct cstat_report *report);

/* "title (unit)", or the title alone. The caller frees it. */
char *value_title_with_unit(const char *title, const char *unit);

struct place_format {
    const char *key;     /* in JSON */
    const char *heading; /* in the header of metric-only CSV */
    int width;           /* of its label in text */
    bool has_cpu_count;
};

struct place_format value_place_format(const struct cstat_report *report,
                                       enum cstat_aggregation kind);

/* perf's "# started on" lines, if the output is a named file. */
void value_print_file_heading(const struct cstat_output *output);
