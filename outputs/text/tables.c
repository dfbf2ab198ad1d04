/* tables.c - choose how a table is set in text. One without a form of its own gets plain columns.
 */
#include <sys/param.h>

#include "outputs/text/comparison.h"
#include "outputs/text/page.h"
#include "outputs/text/syscall_table.h"
#include "util/text.h"

static const struct {
    const char *id;
    void (*print)(struct cstat_output *output, const struct cstat_table *table); /* NULL: none */
} forms[] = {
    {"runs", page_print_runs},
    {"doctor", page_print_findings},
    {"syscalls", page_print_syscalls},
    {"compare_sides", page_print_compare_sides},
    {"compare", page_print_compare},
    {"compare_runs", NULL},
    {"compare_summary", page_print_compare_summary},
    {"compare_movers", page_print_compare_movers},
    {"compare_gates", page_print_compare_gates},
};

/* Row 0 is the heading. The caller frees the result. */
static char *cell_text(const struct page *page, const struct cstat_table *table, size_t row,
                       size_t index)
{
    const struct cstat_column *column = table->columns[index];
    if (row == 0)
        return value_title_with_unit(column->title, column->unit);
    char number[NUMBER_MAX];
    const char *text =
        value_format_cell(number, column, &table->cells[(row - 1) * table->column_count + index]);
    if (text == number)
        number_restyle(number, &page->numbers);
    return text_printable(text);
}

static void print_plain(struct cstat_output *output, const struct cstat_table *table)
{
    const size_t columns = table->column_count, cells = (table->row_count + (size_t)1) * columns;
    AUTO_FREE int *widths = xcalloc(columns, sizeof(*widths));
    AUTO(string_list_free) string_list texts = {0};
    for (size_t i = 0; i < cells; i++) {
        const char *text = *VEC_PUSH(&texts) =
            cell_text(output->state, table, i / columns, i % columns);
        widths[i % columns] = MAX(widths[i % columns], (int)text_width(text));
    }
    fputs("\n ", output->stream);
    page_print_left(output->stream, table->title, 0);
    fputs(":\n\n", output->stream);
    for (size_t i = 0; i < cells; i++) {
        const bool is_last = i % columns == columns - 1;
        fputs("  ", output->stream);
        if (table->columns[i % columns]->type == CSTAT_TEXT)
            page_print_left(output->stream, texts.items[i], is_last ? 0 : widths[i % columns]);
        else
            page_print_right(output->stream, texts.items[i], widths[i % columns]);
        if (is_last)
            fputc('\n', output->stream);
    }
}

void page_print_table(struct cstat_output *output, const struct cstat_table *table)
{
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        if (strcmp(forms[i].id, table->id) == 0) {
            if (forms[i].print)
                forms[i].print(output, table);
            return;
        }
    }
    print_plain(output, table);
}
