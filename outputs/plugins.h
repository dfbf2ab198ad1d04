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

/* Append each name that plugin_find() knows, and its file. */
void plugin_list(string_list *names, string_list *paths);

/* The plug-in stays loaded. */
int plugin_load(const char *path, const struct cstat_writer **writer, struct error *err);
