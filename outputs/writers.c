#include "outputs/writers.h"

#include <string.h>

const struct cstat_writer *const builtin_writers[] = {
    &std_writer,
    &csv_writer,
    &json_writer,
    &metric_only_writer,
    &metric_only_csv_writer,
    &metric_only_json_writer,
    &sheet_writer,
    &ndjson_writer,
    &markdown_writer,
    &openmetrics_writer,
    &html_writer,
    &hyperfine_writer,
    &hyperfine_csv_writer,
    NULL,
};

const struct cstat_writer *writer_find(const char *name)
{
    for (const struct cstat_writer *const *writer = builtin_writers; *writer; writer++)
        if (strcmp((*writer)->name, name) == 0)
            return *writer;
    return NULL;
}
