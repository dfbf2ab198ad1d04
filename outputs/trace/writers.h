/* writers.h - the writers of `cstat trace`, which take the tables of util/event_table.h. */
#pragma once

#include <cstat/output.h>

struct cstat_writer trace_text_writer(void);
struct cstat_writer trace_json_writer(void);
