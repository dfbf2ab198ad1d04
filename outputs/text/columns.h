/* columns.h - pieces of text, set in columns as wide as their widest piece. */
#pragma once

#include <stdio.h>

#include "util/alloc.h"

struct columns_cell {
    char *text;
    const char *colour; /* an escape sequence, or NULL */
};

/* Start with `layout`, which has a '<' or '>' for each column, aligned left or right. Its other
 * characters are printed as they are, but as spaces before an empty cell. */
struct columns {
    const char *layout;
    VEC(struct columns_cell) cells;
};

/* Append the next cell, row by row. */
struct columns_cell *columns_add(struct columns *block, const char *format, ...) PRINTF_LIKE(2, 3);
void columns_print(const struct columns *block, FILE *stream, bool use_colour);
void columns_free(struct columns *block);
