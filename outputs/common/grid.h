/* grid.h - CSV for spreadsheets: rows of cells under one header, whose columns may still grow.
 * Rows wait in memory until they are written. Start with {.output = ...}. */
#pragma once

#include "outputs/common/csv_row.h"
#include "util/key_index.h"
#include "util/spool.h"

struct grid_row {
    size_t end; /* of its text in the spool */
    uint32_t cells;
    bool has_zeros;
    char *notes; /* or NULL */
};

struct grid {
    const struct cstat_output *output;
    struct key_index titles;
    VEC(struct buffer) cells; /* of the row that is being filled */
    struct buffer notes;      /* for that row; they stand in the last column */
    bool has_zeros;           /* that row does, in the columns that are sparse */
    VEC(bool) is_sparse;      /* by column */
    struct spool spool;
    VEC(struct grid_row) rows;
    bool has_header;
    uint32_t header_columns;
};

/* The column of this title, which is added if it is new. */
uint32_t grid_column(struct grid *grid, const char *title, const char *unit);
/* Always a new column: a title that is taken gets " #2". */
uint32_t grid_add_column(struct grid *grid, const char *title, const char *unit);

/* A row that has zeros has one in this column, even if the row is older than the column. */
void grid_make_sparse(struct grid *grid, uint32_t column);
/* Give the row that is being filled its zeros. Cells that are set later replace them. */
void grid_set_zeros(struct grid *grid);

/* NULL leaves the cell empty. */
void grid_set_text(struct grid *grid, uint32_t column, const char *text);
void grid_set_number(struct grid *grid, uint32_t column, const char *number);
void grid_add_note(struct grid *grid, const char *subject, const char *text);
void grid_end_row(struct grid *grid);

/* Give the notes that wait for a row to the last one. Returns false if that is written already. */
bool grid_move_notes_up(struct grid *grid);

/* Write the finished rows, after the header if that is new. */
void grid_write(struct grid *grid);
void grid_free(struct grid *grid);
