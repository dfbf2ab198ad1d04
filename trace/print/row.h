/* row.h - build the table of one event (util/event_table.h). All zeros is ready for row_begin(). */
#pragma once

#include <cstat/output.h>

#include "sources/syscalls/names.h"
#include "util/buffer.h"
#include "util/event_table.h"

/* Further arguments are left out. No tracepoint has a quarter of this, and no argv half. */
#define ROW_MOST_COLUMNS 512

struct row {
    uint32_t length;
    struct cstat_column columns[ROW_MOST_COLUMNS];
    const struct cstat_column *column_list[ROW_MOST_COLUMNS];
    struct cstat_cell cells[ROW_MOST_COLUMNS];
    char spare[SYSCALL_NAME_SIZE]; /* for the text of a fixed column */
    struct buffer texts; /* of the arguments, whose cells hold offsets until row_finish() */
};

void row_begin(struct row *row, enum event_form form);

/* Set one of the fixed columns. The text is borrowed; NULL leaves it unknown. */
static inline void row_set_text(struct row *row, enum event_column column, const char *text)
{
    row->cells[column] = (struct cstat_cell){.known = text != NULL, .as.text = text};
}

static inline void row_set_count(struct row *row, enum event_column column, uint64_t count)
{
    row->cells[column] = (struct cstat_cell){.known = true, .as.count = count};
}

void row_set_result(struct row *row, int64_t result, const char *unit);

/* Append an argument. Its name and unit are borrowed. */
void row_add_integer(struct row *row, const char *name, int64_t integer);
void row_add_count(struct row *row, const char *name, uint64_t count);
void row_add_unknown(struct row *row, const char *name, const char *unit);
/* Its text is whatever is appended to the result before the next call. */
struct buffer *row_add_text(struct row *row, const char *name, const char *unit);

struct cstat_table row_finish(struct row *row);
void row_free(struct row *row);
