/* writers.h - the built-in writers. */
#pragma once

#include <cstat/output.h>

#include "util/alloc.h"
#include "util/error.h"

extern const struct cstat_writer std_writer, csv_writer, json_writer;
extern const struct cstat_writer metric_only_writer, metric_only_csv_writer,
    metric_only_json_writer;
extern const struct cstat_writer sheet_writer, ndjson_writer, markdown_writer, openmetrics_writer,
    html_writer;
extern const struct cstat_writer hyperfine_writer, hyperfine_csv_writer;
/* What std is where rows come largest first. It has no name of its own. */
extern const struct cstat_writer place_table_writer;

/* All of them; NULL ends the list. */
extern const struct cstat_writer *const builtin_writers[];

/* NULL if there is none of that name. */
const struct cstat_writer *writer_find(const char *name);
/* That of -x. */
bool writer_may_use_separator(const struct cstat_writer *writer);
/* Whether a file that begins with this text holds what one of them wrote. */
bool writers_recognize(const char *start);

/* formats.c: the output formats by name: those built in, and the plug-ins. */
int formats_find(const char *name, const struct cstat_writer **writer, struct error *err);
/* For completion. */
void formats_list(void *shared, string_list *names);
/* --format help */
void formats_print(void);

/* plugins.c: find and load writers that are shared objects.
 * With file capabilities or setuid, only those of the installed directory are within reach. */
const char *plugin_directory(void);

/* The file that a format's name stands for, for the caller to free; NULL if there is none.
 * A name with a '/' is itself the path. */
char *plugin_find(const char *name);

/* Append each name that plugin_find() knows and `names` lacks, and its file. */
void plugin_list(string_list *names, string_list *paths);

/* NULL after an error. The plug-in stays loaded. */
const struct cstat_writer *plugin_load(const char *path, struct error *err);
