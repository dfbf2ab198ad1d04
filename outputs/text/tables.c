/* tables.c - choose how a table is set in text. One without a form of its own gets plain columns.
 */
#include <sys/param.h>

#include "outputs/common/tables.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/text.h"

static const struct {
    const char *id;
    void (*print)(struct cstat_output *output, const struct cstat_table *table); /* NULL: none */
} forms[] = {
    {"runs", page_print_runs},
    {"annotation", page_print_annotation},
    {"explain_split", page_print_explanation},
    {"explain_cpus", page_print_explanation},
    {"explain_top", page_print_explanation},
    {"explain_topdown", page_print_explanation},
    {"explain", page_print_explanation},
    {"doctor", page_print_findings},
    {"syscalls", page_print_syscalls},
    {"percentiles", page_print_percentiles},
    {"histogram", page_print_histograms},
    {"job", page_print_job},
    {"topdown_tree", page_print_topdown_tree},
    {"compare_sides", page_print_compare_sides},
    {"compare", page_print_compare},
    {"compare_scan", page_print_compare_scan},
    {"compare_topdown", page_print_compare_topdown},
    {"compare_runs", NULL},
    {"compare_usage", NULL},
    {"compare_summary", page_print_compare_summary},
    {"compare_movers", page_print_compare_movers},
    {"compare_functions", page_print_compare_functions},
    {"compare_gates", page_print_compare_gates},
};

static void print_plain(struct cstat_output *output, const struct cstat_table *table)
{
    const struct page *page = output->state;
    AUTO_BUFFER struct buffer layout = {0};
    AUTO(columns_free) struct columns block = {0};
    columns_add_line(&block, " %s:", table->title);
    columns_add_line(&block, "%s", "");
    for (uint32_t i = 0; i < table->column_count; i++) {
        const struct cstat_column *column = table->columns[i];
        AUTO_FREE char *title = value_title_with_unit(column->title, column->unit);
        buffer_append_text(&layout, column->type == CSTAT_TEXT ? "  <" : "  >");
        columns_add(&block, "%s", title);
    }
    for (size_t i = 0; i < (size_t)table->row_count * table->column_count; i++) {
        char number[NUMBER_MAX];
        const char *text =
            value_format_cell(number, table->columns[i % table->column_count], &table->cells[i]);
        if (text == number)
            number_restyle(number, &page->numbers);
        columns_add(&block, "%s", text);
    }
    block.layout = buffer_text(&layout);
    fputc('\n', output->stream);
    columns_print(&block, output->stream, false);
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
