#include "outputs/common/grid.h"

#include <string.h>

#include "outputs/common/values.h"
#include "util/text.h"

#define NOTE_GAP " | "

uint32_t grid_column(struct grid *grid, const char *title, const char *unit)
{
    AUTO_FREE char *whole = *unit ? value_title_with_unit(title, unit) : NULL;
    const uint32_t column = key_index_add_name(&grid->titles, whole ? whole : title);
    if (column >= grid->cells.length) {
        VEC_RESIZE(&grid->cells, column + 1);
        VEC_RESIZE(&grid->is_sparse, column + 1);
    }
    return column;
}

uint32_t grid_add_column(struct grid *grid, const char *title, const char *unit)
{
    const size_t known = grid->cells.length;
    uint32_t column = text_equal(title, "notes") ? NO_INDEX : grid_column(grid, title, unit);
    for (uint32_t copy = 2; column != known; copy++) {
        AUTO_FREE char *numbered = xasprintf("%s #%u", title, copy);
        column = grid_column(grid, numbered, unit);
    }
    return column;
}

/* Spreadsheets take text that starts with one of these for a formula, unless an apostrophe leads.
 */
static void append_as_text(struct buffer *cell, const char *text)
{
    const char first = text[strspn(text, " ")];
    if (first && strchr("=+-@", first))
        buffer_append_text(cell, "'");
    buffer_append_text(cell, text);
}

void grid_set_text(struct grid *grid, uint32_t column, const char *text)
{
    grid->cells.items[column].length = 0;
    append_as_text(&grid->cells.items[column], text ? text : "");
}

void grid_set_number(struct grid *grid, uint32_t column, const char *number)
{
    struct buffer *cell = &grid->cells.items[column];
    cell->length = 0;
    buffer_append_text(cell, number ? number : "");
    char *point = grid->output->decimal_comma ? memchr(cell->data, '.', cell->length) : NULL;
    if (point)
        *point = ',';
}

void grid_make_sparse(struct grid *grid, uint32_t column)
{
    grid->is_sparse.items[column] = true;
}

void grid_set_zeros(struct grid *grid)
{
    grid->has_zeros = true;
    for (uint32_t i = 0; i < grid->cells.length; i++)
        if (grid->is_sparse.items[i])
            grid_set_number(grid, i, "0");
}

void grid_add_note(struct grid *grid, const char *subject, const char *text)
{
    if (grid->notes.length)
        buffer_append_text(&grid->notes, NOTE_GAP);
    buffer_printf(&grid->notes, "%s: %s", subject, text);
}

static struct csv_row row_into(const struct grid *grid, FILE *stream)
{
    const struct cstat_output *output = grid->output;
    const char *usual = output->decimal_comma ? ";" : ",";
    return (struct csv_row){.stream = stream,
                            .separator = output->separator ? output->separator : usual};
}

/* A spreadsheet may split at any usual separator, and start a formula in the middle of a cell. */
static void print_cell(struct csv_row *row, const char *text)
{
    const bool is_number = !text[strspn(text, "0123456789+-.,e")];
    row->also_quoted = is_number ? NULL : strchr(row->separator, ' ') ? ",; " : ",;";
    csv_add_text(row, text);
}

static void print_text(struct csv_row *row, const char *text)
{
    AUTO_BUFFER struct buffer cell = {0};
    append_as_text(&cell, text);
    print_cell(row, buffer_text(&cell));
}

void grid_end_row(struct grid *grid)
{
    struct csv_row row = row_into(grid, spool_stream(&grid->spool));
    VEC_EACH (cell, &grid->cells) {
        print_cell(&row, buffer_text(cell));
        cell->length = 0;
    }
    *VEC_PUSH(&grid->rows) = (struct grid_row){
        .end = spool_content(&grid->spool)->length,
        .cells = (uint32_t)grid->cells.length,
        .has_zeros = grid->has_zeros,
        .notes = grid->notes.length ? buffer_release(&grid->notes) : NULL,
    };
    grid->has_zeros = false;
}

bool grid_move_notes_up(struct grid *grid)
{
    if (!grid->rows.length || !grid->notes.length)
        return grid->rows.length > 0;
    char **notes = &grid->rows.items[grid->rows.length - 1].notes;
    AUTO_FREE char *own = *notes;
    *notes = xasprintf("%s%s%s", own ? own : "", own ? NOTE_GAP : "", buffer_text(&grid->notes));
    grid->notes.length = 0;
    return true;
}

/* Whether the rows would go on under this very header, in the file that they are appended to.
 * A blank line comes before any header but the first. */
static bool continues_table(const char *path, const char *header, bool *has_text)
{
    FILE *file = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    bool matches = false;
    for (bool is_header = true; file && getline(&line, &capacity, file) > 0; *has_text = true) {
        matches = is_header ? text_equal(line, header) : matches;
        is_header = line[0] == '\n';
    }
    if (file)
        fclose(file);
    return matches;
}

static void write_header(struct grid *grid)
{
    const struct cstat_output *output = grid->output;
    AUTO(spool_free) struct spool spool = {0};
    struct csv_row row = row_into(grid, spool_stream(&spool));
    for (uint32_t i = 0; i < grid->cells.length; i++)
        print_text(&row, key_index_name(&grid->titles, i));
    print_text(&row, "notes");
    csv_end_row(&row);
    const char *header = buffer_text(spool_content(&spool));
    bool follows_text = grid->has_header;
    if (grid->has_header || !output->appends ||
        !continues_table(output->path, header, &follows_text))
        fprintf(output->stream, "%s%s", follows_text ? "\n" : "", header);
    grid->has_header = true;
    grid->header_columns = (uint32_t)grid->cells.length;
}

void grid_write(struct grid *grid)
{
    if (!grid->rows.length)
        return;
    if (!grid->has_header || grid->header_columns != grid->cells.length)
        write_header(grid);
    struct buffer *texts = spool_content(&grid->spool);
    struct csv_row out = row_into(grid, grid->output->stream);
    size_t start = 0;
    VEC_EACH (row, &grid->rows) {
        fwrite_unlocked(buffer_text(texts) + start, 1, row->end - start, out.stream);
        start = row->end;
        out.has_fields = row->cells > 0;
        for (size_t i = row->cells; i < grid->cells.length; i++)
            csv_add_text(&out, row->has_zeros && grid->is_sparse.items[i] ? "0" : "");
        print_text(&out, row->notes ? row->notes : "");
        csv_end_row(&out);
        free(row->notes);
    }
    grid->rows.length = texts->length = 0;
}

void grid_free(struct grid *grid)
{
    VEC_EACH (cell, &grid->cells)
        buffer_free(cell);
    VEC_EACH (row, &grid->rows)
        free(row->notes);
    VEC_FREE(&grid->cells);
    VEC_FREE(&grid->is_sparse);
    VEC_FREE(&grid->rows);
    key_index_free(&grid->titles);
    buffer_free(&grid->notes);
    spool_free(&grid->spool);
}
