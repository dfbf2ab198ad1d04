/* table_event.h - what the fields of a table's event mean. */
#pragma once

#include "pmu-events/table_file.h"

/* The event as terms, such as "event=0x3c,umask=0x1", for the caller to free. */
int table_event_terms(const struct table_entry *entry, char **terms, struct error *err);

/* Split a ScaleUnit such as "64Bytes". Returns the unit, which is part of the text. */
const char *scale_unit_split(const char *scale_unit, double *scale);

/* Whether a field that is a flag, such as PerPkg, is set. */
bool table_flag_is_set(const char *field);
