/* csv_row.h - write the fields of a CSV row, quoted as RFC 4180 says and only where needed. */
#pragma once

#include <cstat/output.h>

struct csv_row {
    FILE *stream;
    const char *separator;
    const char *also_quoted; /* characters that call for quotes besides the separator; or NULL */
    bool has_fields;
};

/* The separator is that of -x, or a comma. */
struct csv_row csv_row_for(const struct cstat_output *output);

/* Control characters and invalid UTF-8 become \xNN, so that a row is always one line. */
void csv_add_text(struct csv_row *row, const char *text);
void csv_add_count(struct csv_row *row, uint64_t count);
void csv_add_fixed(struct csv_row *row, double value, uint32_t decimals);
void csv_end_row(struct csv_row *row);

/* The fields that start perf's rows: the time or "summary", the place and its number of CPUs. */
void csv_add_prefix(struct csv_row *row, const struct cstat_output *output,
                    const struct cstat_round *round, const char *label, uint32_t cpu_count);
