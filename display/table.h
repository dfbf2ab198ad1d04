/* table.h - build a table for the writers, row by row. */
#pragma once

#include <cstat/output.h>

#include "util/alloc.h"

struct table {
    VEC(const struct cstat_column *) columns;
    VEC(struct cstat_cell) cells;
    string_list texts;
};

#define TABLE_COLUMN(...)                                                                          \
    {                                                                                              \
        .size = sizeof(struct cstat_column), __VA_ARGS__                                           \
    }

/* The columns are borrowed. */
void table_add_columns(struct table *table, const struct cstat_column *columns, size_t count);

/* Each appends the next cell. A NULL text and a real that is not finite are unknown. */
void table_add_text(struct table *table, const char *text);
void table_add_count(struct table *table, uint64_t count);
void table_add_real(struct table *table, double real);
void table_add_flag(struct table *table, bool flag);
void table_add_unknown(struct table *table);

/* The table as a writer takes it, valid until the next change. */
struct cstat_table table_view(const struct table *table, const char *id, const char *title);
void table_free(struct table *table);
