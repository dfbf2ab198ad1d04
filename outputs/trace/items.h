/* items.h - find the ends of a list among the columns of an event. */
#pragma once

#include <cstat/output.h>

#include "util/event_table.h"

static inline bool event_has_item_at(const struct cstat_table *event, uint32_t column)
{
    return column < event->column_count && *event->columns[column]->unit == *UNIT_ITEM;
}
