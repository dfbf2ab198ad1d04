/* writers.h - the writers of `cstat trace`, which take the tables of util/event_table.h. */
#pragma once

#include <cstat/output.h>

#include "util/event_table.h"

struct cstat_writer trace_text_writer(void);
struct cstat_writer trace_json_writer(void);

/* items.c: find the ends of a list among the columns of an event. */
static inline bool event_has_item_at(const struct cstat_table *event, uint32_t column)
{
    return column < event->column_count && *event->columns[column]->unit == *UNIT_ITEM;
}
