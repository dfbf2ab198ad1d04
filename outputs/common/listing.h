/* listing.h - tables as documents for people show them: finished text, before any escaping.
 * All zeros is an empty listing. */
#pragma once

#include <cstat/output.h>

#include "util/alloc.h"

enum listed_kind {
    LISTED_TEXT,
    LISTED_NAME, /* of a counter, a place or a command */
    LISTED_NUMBER,
};

struct listed_column {
    char *title;
    enum listed_kind kind;
};

struct listed_cell {
    char *text;
    bool is_strong;
};

struct listing {
    VEC(struct listed_column) columns;
    VEC(struct listed_cell) cells; /* row by row */
};

void listing_add_column(struct listing *listing, const char *title, enum listed_kind kind);
/* Append the next cell, which is valid until the one after it. */
struct listed_cell *listing_add(struct listing *listing, const char *format, ...) PRINTF_LIKE(2, 3);
/* It may be used again afterwards. */
void listing_free(struct listing *listing);

/* Append a table's first rows, and its columns if the listing has none yet. */
void listing_add_table(struct listing *listing, const struct cstat_table *table, uint32_t rows);

/* listing_comparison.c: the same for a table of a comparison. Returns false for any other. */
bool listing_add_comparison(struct listing *listing, const struct cstat_table *table,
                            uint32_t rows);

/* Callbacks that list a round's counters, one in each row, for a writer whose state starts so. */
struct listing_state {
    const struct cstat_round *round;
    struct listing listing;
};
void listing_begin_round(struct cstat_output *output, const struct cstat_round *round);
void listing_take_counter(struct cstat_output *output, const struct cstat_counter *counter);
void listing_take_metric(struct cstat_output *output, const struct cstat_metric *metric);
