#include "outputs/writers.h"

#include <fnmatch.h>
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

bool writer_may_use_separator(const struct cstat_writer *writer)
{
    const bool is_plugin = writer_find(writer->name) != writer;
    return is_plugin || writer == &csv_writer || writer == &metric_only_csv_writer ||
           writer == &sheet_writer;
}

bool writers_recognize(const char *start)
{
    static const char *const beginnings[] = {
        "# started on *",
        "{*\"counter-value\" : *",
        "{\"type\":\"report\",\"schema_version\":*",
        "*run,*elapsed (s),*",
        "### cstat*",
        "<!DOCTYPE html>*<title>cstat*",
        "# HELP cstat_*",
    };
    for (size_t i = 0; i < ARRAY_SIZE(beginnings); i++)
        if (fnmatch(beginnings[i], start, 0) == 0)
            return true;
    return false;
}
