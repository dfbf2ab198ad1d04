/* columns.h - pieces of text, set in columns as wide as their widest piece. */
#pragma once

#include <stdio.h>

#include "util/alloc.h"

struct columns_cell {
    char *text;
    const char *colour; /* an escape sequence, or NULL */
    bool is_line;
};

/* Start with `layout`, which has a '<' or '>' for each column, aligned left or right. Its other
 * characters are printed as they are, but as spaces before an empty cell. */
struct columns {
    const char *layout;
    const int *least_widths; /* by column; may be NULL */
    VEC(struct columns_cell) cells;
};

/* Append the next cell, row by row. */
struct columns_cell *columns_add(struct columns *block, const char *format, ...) PRINTF_LIKE(2, 3);
/* Between two rows, a line that has no columns. */
#define columns_add_line(block, ...) (columns_add(block, __VA_ARGS__)->is_line = true)
void columns_print(const struct columns *block, FILE *stream, bool use_colour);
void columns_free(struct columns *block);
