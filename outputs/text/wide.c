#include "outputs/text/wide.h"

#include <sys/param.h>

#include "util/text.h"

#define GAP 2
#define ELLIPSIS "..."
#define LEAST_LABEL_WIDTH 24

/* How the table is set. */
struct fit {
    const struct wide *wide;
    const char *heading;
    size_t label_width;
    bool splits_titles;
};

struct wide_column *wide_add_column(struct wide *wide, const char *title, bool is_sorted)
{
    struct wide_column *column = VEC_PUSH(&wide->columns);
    *column = (struct wide_column){.title = text_printable(title), .is_sorted = is_sorted};
    return column;
}

struct wide_column *wide_add_companion(struct wide *wide, const char *title)
{
    const bool is_sorted = wide->columns.items[wide->columns.length - 1].is_sorted;
    struct wide_column *column = wide_add_column(wide, title, is_sorted);
    column->is_companion = true;
    return column;
}

void wide_add_cell(struct wide_column *column, char *text, const char *colour)
{
    column->width = MAX(column->width, text_width(text));
    *VEC_PUSH(&column->cells) = (struct columns_cell){text, colour};
}

/* Where the second line of a title starts: after the separator nearest to its middle, or at 0. */
static size_t title_break(const struct fit *fit, const struct wide_column *column)
{
    const char *title = column->title;
    const size_t length = strlen(title);
    size_t best = 0;
    for (size_t i = 1; fit->splits_titles && length > column->width && i < length; i++)
        if (strchr("-._ :", title[i - 1]) && MAX(i, length - i) < MAX(best, length - best))
            best = i;
    return best;
}

static size_t column_width(const struct fit *fit, const struct wide_column *column)
{
    const size_t at = title_break(fit, column);
    return GAP + MAX(column->width, MAX(at, text_width(column->title + at)));
}

/* The width of a column with its companions, and in `end` the column after them. */
static size_t group_width(const struct fit *fit, size_t first, size_t *end)
{
    const struct wide *wide = fit->wide;
    size_t width = column_width(fit, &wide->columns.items[first]);
    for (*end = first + 1; *end < wide->columns.length && wide->columns.items[*end].is_companion;
         ++*end)
        width += column_width(fit, &wide->columns.items[*end]);
    return width;
}

static size_t whole_width(const struct fit *fit)
{
    size_t width = 1 + fit->label_width;
    VEC_EACH (column, &fit->wide->columns)
        width += column_width(fit, column);
    return width;
}

static struct fit choose_fit(const struct wide *wide, const char *heading)
{
    struct fit fit = {wide, heading, text_width(heading)};
    VEC_EACH (label, &wide->labels) {
        AUTO_FREE char *printable = text_printable(*label);
        fit.label_width = MAX(fit.label_width, text_width(printable));
    }
    fit.splits_titles = wide->width && whole_width(&fit) > wide->width;
    if (fit.splits_titles && whole_width(&fit) > wide->width) {
        const size_t excess = whole_width(&fit) - wide->width;
        const size_t least = MAX(LEAST_LABEL_WIDTH, wide->width / 3);
        if (fit.label_width > least)
            fit.label_width -= MIN(excess, fit.label_width - least);
    }
    return fit;
}

static void add_label(struct columns *block, const char *label, size_t width)
{
    AUTO_FREE char *text = text_printable(label);
    const bool is_cut = text_width(text) > width;
    for (size_t end = strlen(text); is_cut && text_width(text) + strlen(ELLIPSIS) > width;) {
        while (end && (text[--end] & 0xc0) == 0x80)
            continue;
        text[end] = '\0';
    }
    columns_add(block, "%s%s", text, is_cut ? ELLIPSIS : "");
}

static void print_block(const struct fit *fit, const bool *is_in, FILE *stream, bool use_colour)
{
    const struct wide *wide = fit->wide;
    const struct wide_column *columns = wide->columns.items;
    AUTO_BUFFER struct buffer layout = {0};
    AUTO(columns_free) struct columns block = {0};
    bool has_two_lines = false;
    buffer_append_text(&layout, " <");
    for (size_t i = 0; i < wide->columns.length; i++) {
        buffer_append_text(&layout, is_in[i] ? "  >" : "");
        has_two_lines |= is_in[i] && title_break(fit, &columns[i]);
    }
    for (int line = !has_two_lines; line < 2; line++) {
        columns_add(&block, "%s", line ? fit->heading : "");
        for (size_t i = 0; i < wide->columns.length; i++) {
            const int at = (int)title_break(fit, &columns[i]);
            if (is_in[i])
                columns_add(&block, "%.*s", line ? -1 : at, columns[i].title + (line ? at : 0))
                    ->colour = columns[i].is_sorted && !columns[i].is_companion ? "\033[1m" : NULL;
        }
    }
    for (size_t row = 0; row < wide->labels.length; row++) {
        add_label(&block, wide->labels.items[row], fit->label_width);
        for (size_t i = 0; i < wide->columns.length; i++)
            if (is_in[i])
                columns_add(&block, "%s", columns[i].cells.items[row].text)->colour =
                    columns[i].cells.items[row].colour;
    }
    block.layout = buffer_text(&layout);
    columns_print(&block, stream, use_colour);
}

/* Choose the next block among the columns that are not done: the sorted one, then from the left. */
static bool choose_block(const struct fit *fit, bool *is_done, bool *is_in)
{
    const struct wide *wide = fit->wide;
    size_t used = 1 + fit->label_width;
    bool has_any = false;
    memset(is_in, 0, wide->columns.length * sizeof(*is_in));
    for (int wants_sorted = 1; wants_sorted >= 0; wants_sorted--) {
        for (size_t i = 0, end = 0; i < wide->columns.length; i = end) {
            const size_t width = group_width(fit, i, &end);
            if (is_done[i] || wide->columns.items[i].is_sorted != wants_sorted)
                continue;
            if (has_any && wide->width && used + width > wide->width)
                break;
            used += width;
            has_any = true;
            for (size_t member = i; member < end; member++)
                is_done[member] = is_in[member] = true;
        }
    }
    return has_any;
}

char *wide_print(const struct wide *wide, const char *heading, FILE *stream, bool use_colour)
{
    const struct fit fit = choose_fit(wide, heading);
    AUTO_FREE bool *is_done = xcalloc(wide->columns.length + 1, sizeof(*is_done));
    AUTO_FREE bool *is_in = xcalloc(wide->columns.length + 1, sizeof(*is_in));
    for (bool is_first = true;
         (is_first || !wide->has_one_block) && choose_block(&fit, is_done, is_in);
         is_first = false) {
        if (!is_first)
            fputc('\n', stream);
        print_block(&fit, is_in, stream, use_colour);
    }
    struct buffer left_out = {0};
    for (size_t i = 0; i < wide->columns.length; i++)
        if (!is_done[i] && !wide->columns.items[i].is_companion)
            buffer_printf(&left_out, "%s%s", left_out.length ? ", " : "",
                          wide->columns.items[i].title);
    return buffer_release(&left_out);
}

void wide_free(struct wide *wide)
{
    VEC_EACH (column, &wide->columns) {
        VEC_EACH (cell, &column->cells)
            free(cell->text);
        VEC_FREE(&column->cells);
        free(column->title);
    }
    VEC_FREE(&wide->columns);
    string_list_free(&wide->labels);
}
