/* writers.h - the built-in writers. */
#pragma once

#include <cstat/output.h>

extern const struct cstat_writer std_writer, csv_writer, json_writer;
extern const struct cstat_writer metric_only_writer, metric_only_csv_writer,
    metric_only_json_writer;
extern const struct cstat_writer sheet_writer, ndjson_writer, markdown_writer, openmetrics_writer,
    html_writer;

/* All of them; NULL ends the list. */
extern const struct cstat_writer *const builtin_writers[];

/* NULL if there is none of that name. */
const struct cstat_writer *writer_find(const char *name);
