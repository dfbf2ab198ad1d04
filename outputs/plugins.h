/* plugins.h - find and load writers that are shared objects.
 * With file capabilities or setuid, only those of the installed directory are within reach. */
#pragma once

#include <cstat/output.h>

#include "util/alloc.h"
#include "util/error.h"

const char *plugin_directory(void);

/* The file that a format's name stands for, for the caller to free; NULL if there is none.
 * A name with a '/' is itself the path. */
char *plugin_find(const char *name);

/* Append each name that plugin_find() knows and `names` lacks, and its file. */
void plugin_list(string_list *names, string_list *paths);

/* NULL after an error. The plug-in stays loaded. */
const struct cstat_writer *plugin_load(const char *path, struct error *err);
