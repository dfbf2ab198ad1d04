/* listing.h - tables as documents for people show them: finished text, before any escaping.
 * All zeros is an empty listing. */
#pragma once

#include <cstat/output.h>

#include "util/alloc.h"

enum column_style {
    COLUMN_TEXT,
    COLUMN_NAME, /* of a counter, a place or a command */
    COLUMN_NUMBER,
};

struct listed_column {
    char *title;
    enum column_style kind;
};

struct listed_cell {
    char *text;
    bool is_strong;
};

struct listing {
    VEC(struct listed_column) columns;
    VEC(struct listed_cell) cells; /* row by row */
};

void listing_add_column(struct listing *listing, const char *title, enum column_style kind);
/* Append the next cell, which is valid until the one after it. */
struct listed_cell *listing_add(struct listing *listing, const char *format, ...) PRINTF_LIKE(2, 3);
/* It may be used again afterwards. */
void listing_free(struct listing *listing);

/* Append a table's first rows, and its columns if the listing has none yet. `round` is NULL for a
 * table outside any. */
void listing_add_table(struct listing *listing, const struct cstat_table *table, uint32_t rows,
                       const struct cstat_report *report, const struct cstat_round *round);

/* listing_layouts.c: how a known table is shown; NULL for one that is shown column by column. */
const struct listing_layout *listing_layout_find(const char *table_id);
void listing_layout_add_columns(struct listing *listing, const struct listing_layout *layout,
                                const struct cstat_table *table);
void listing_layout_add_row(struct listing *listing, const struct listing_layout *layout,
                            const struct cstat_table *table, uint32_t row);

/* Callbacks that list a round's counters, one in each row, for a writer whose state starts so. */
struct listing_state {
    const struct cstat_round *round;
    struct listing listing;
};
void listing_begin_round(struct cstat_output *output, const struct cstat_round *round);
void listing_take_counter(struct cstat_output *output, const struct cstat_counter *counter);
void listing_take_metric(struct cstat_output *output, const struct cstat_metric *metric);
