/* formats.h - the output formats by name: those built in, and the plug-ins. */
#pragma once

#include "cstat/output.h"
#include "util/alloc.h"
#include "util/error.h"

int formats_find(const char *name, const struct cstat_writer **writer, struct error *err);
/* For completion. */
void formats_list(void *shared, string_list *names);
/* --format help */
void formats_print(void);
