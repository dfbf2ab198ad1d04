/* wide.h - a table with a label on each line, whose columns may not all fit the terminal.
 * Long titles then take two lines, long labels are shortened, and the rest of the columns go into
 * further blocks. */
#pragma once

#include "outputs/text/columns.h"
#include "outputs/text/page.h"

struct wide_column {
    char *title;
    bool is_sorted;    /* it is in the first block, whatever else is not */
    bool is_companion; /* it stays beside the column before it */
    size_t width;      /* of its widest cell */
    VEC(struct columns_cell) cells;
};

struct wide {
    uint32_t width;     /* of the terminal; 0 for no limit */
    bool has_one_block; /* columns that do not fit are left out */
    string_list labels;
    VEC(struct wide_column) columns;
};

/* The result lasts until the next column is added. It needs a cell for each label. */
struct wide_column *wide_add_column(struct wide *wide, const char *title, bool is_sorted);
struct wide_column *wide_add_companion(struct wide *wide, const char *title);
/* Takes over `text`. */
void wide_add_cell(struct wide_column *column, char *text, const char *colour);

/* Returns the titles of the columns that were left out, for the caller to free. */
NEVER_NULL char *wide_print(const struct wide *wide, const char *heading, FILE *stream,
                            bool use_colour);
void wide_free(struct wide *wide);
