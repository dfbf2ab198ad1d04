#include "outputs/text/columns.h"

#include <sys/param.h>

#include "outputs/text/page.h"
#include "util/text.h"

#define COLUMN_MARKS "<>"

struct columns_cell *columns_add(struct columns *block, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = xvasprintf(format, args);
    va_end(args);
    struct columns_cell *cell = VEC_PUSH(&block->cells);
    cell->text = text_printable(text);
    return cell;
}

static void print_cell(const struct columns_cell *cell, FILE *stream, bool use_colour)
{
    if (use_colour && cell->colour)
        fprintf(stream, "%s%s\033[m", cell->colour, cell->text);
    else
        fputs(cell->text, stream);
}

/* Spaces are held back until something follows them, so that no line ends in one. */
static void print_row(const char *layout, const struct columns_cell *cell, const int *width,
                      FILE *stream, bool use_colour)
{
    for (int spaces = 0; strpbrk(layout, COLUMN_MARKS); cell++, width++) {
        AUTO_FREE char *lead = xstrndup(layout, strcspn(layout, COLUMN_MARKS));
        layout += strlen(lead);
        const bool to_right = *layout++ == '>';
        const int padding = *width - (int)text_width(cell->text);
        if (!*cell->text) {
            spaces += (int)text_width(lead) + padding;
            continue;
        }
        page_print_spaces(stream, spaces);
        fputs(lead, stream);
        page_print_spaces(stream, to_right ? padding : 0);
        print_cell(cell, stream, use_colour);
        spaces = to_right ? 0 : padding;
    }
    fputc('\n', stream);
}

void columns_print(const struct columns *block, FILE *stream, bool use_colour)
{
    size_t columns = 0;
    for (const char *mark = block->layout; *mark; mark++)
        columns += strchr(COLUMN_MARKS, *mark) != NULL;
    if (!columns)
        return;
    AUTO_FREE int *widths = xcalloc(columns, sizeof(*widths));
    if (block->least_widths)
        memcpy(widths, block->least_widths, columns * sizeof(*widths));
    size_t column = 0;
    VEC_EACH (cell, &block->cells) {
        if (cell->is_line)
            continue;
        widths[column] = MAX(widths[column], (int)text_width(cell->text));
        column = (column + 1) % columns;
    }
    for (size_t i = 0; i < block->cells.length; i += block->cells.items[i].is_line ? 1 : columns) {
        if (block->cells.items[i].is_line)
            fprintf(stream, "%s\n", block->cells.items[i].text);
        else
            print_row(block->layout, &block->cells.items[i], widths, stream, use_colour);
    }
}

void columns_free(struct columns *block)
{
    VEC_EACH (cell, &block->cells)
        free(cell->text);
    VEC_FREE(&block->cells);
}
