/* tables.h - look into tables, and print them in perf's CSV and JSON. */
#pragma once

#include <cstat/output.h>

#include "util/buffer.h"

static inline const struct cstat_cell *table_cell(const struct cstat_table *table, uint32_t row,
                                                  uint32_t column)
{
    return &table->cells[(size_t)row * table->column_count + column];
}

static inline bool table_column_is_number(const struct cstat_column *column)
{
    return column->type != CSTAT_TEXT && column->type != CSTAT_FLAG;
}

/* A cell as a number, with 1 and 0 for a flag. NAN if it is unknown or text, or for NO_INDEX. */
double table_number(const struct cstat_table *table, uint32_t row, uint32_t column);
/* "" if it is unknown or no text, or for NO_INDEX. */
const char *table_text(const struct cstat_table *table, uint32_t row, uint32_t column);

/* NO_INDEX if the table has no such column. */
uint32_t table_find_column(const struct cstat_table *table, const char *id);
/* table_number() and table_text() for the column with this id. */
double table_number_of(const struct cstat_table *table, uint32_t row, const char *id);
const char *table_text_of(const struct cstat_table *table, uint32_t row, const char *id);

/* Its place as a heading names it: "CPU3", "rank 0"; "" without one. The caller frees it. */
char *table_name_place(const struct cstat_table *table);

/* Whether it lists single runs, of --table or of a comparison. */
bool table_lists_runs(const struct cstat_table *table);

/* Whether its id, its columns or `title` differ from those kept in `shape`, which then keeps the
 * new ones. A stream of events is many tables of one shape, which need one heading. */
bool table_changes_shape(const struct cstat_table *table, const char *title, struct buffer *shape);

/* print_table() for a writer whose state starts with a struct line. Single runs are left out:
 * perf's readers would take them for counters. */
void table_print_csv(struct cstat_output *output, const struct cstat_table *table);
void table_print_json(struct cstat_output *output, const struct cstat_table *table);
