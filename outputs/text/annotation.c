/* annotation.c - the "annotation" table as a listing, with each source line over its code. */
#include "outputs/common/tables.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/text.h"

/* The counters follow the share. */
enum column { ADDRESS, INSTRUCTION, TARGET, SOURCE_FILE, SOURCE_LINE, SOURCE, SHARE };

#define HOT_PERCENT 5

static bool starts_source_line(const struct cstat_table *table, uint32_t row)
{
    return *table_text(table, row, SOURCE_FILE) &&
           (!row ||
            table_number(table, row, SOURCE_LINE) != table_number(table, row - 1, SOURCE_LINE) ||
            !text_equal(table_text(table, row, SOURCE_FILE),
                        table_text(table, row - 1, SOURCE_FILE)));
}

static void add_source_line(struct columns *block, const struct cstat_table *table, uint32_t row)
{
    AUTO_FREE char *source = xstrdup(table_text(table, row, SOURCE));
    for (char *tab = source; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    for (uint32_t column = SHARE; column <= table->column_count; column++)
        columns_add(block, "%s", "");
    columns_add(block, "%s:%.0f%s%s", basename(table_text(table, row, SOURCE_FILE)),
                table_number(table, row, SOURCE_LINE), *source ? "  " : "", source);
}

/* Zeros are left blank, so that the code that ran stands out. */
static void add_instruction(struct columns *block, const struct page *page,
                            const struct cstat_table *table, uint32_t row)
{
    const bool is_hot = table_number(table, row, SHARE) >= HOT_PERCENT;
    for (uint32_t column = SHARE; column < table->column_count; column++) {
        char number[NUMBER_MAX] = "";
        if (table_number(table, row, column) > 0) {
            value_format_cell(number, table->columns[column], table_cell(table, row, column));
            number_restyle(number, &page->numbers);
        }
        columns_add(block, "%s%s", number, *number && column == SHARE ? "%" : "")->colour =
            is_hot ? page_rating_colour(CSTAT_BAD) : NULL;
    }
    columns_add(block, "%s", table_text(table, row, ADDRESS));
    columns_add(block, "    %s", table_text(table, row, INSTRUCTION));
}

void page_print_annotation(struct cstat_output *output, const struct cstat_table *table)
{
    AUTO_BUFFER struct buffer layout = {0};
    AUTO(columns_free) struct columns block = {0};
    columns_add_line(&block, " %s:", table->title);
    columns_add_line(&block, "%s", "");
    for (uint32_t column = SHARE; column < table->column_count; column++) {
        buffer_append_text(&layout, "  >");
        columns_add(&block, "%s", table->columns[column]->title);
    }
    buffer_append_text(&layout, "  >  <");
    columns_add(&block, "%s", table->columns[ADDRESS]->title);
    columns_add(&block, "%s", "");
    for (uint32_t row = 0; row < table->row_count; row++) {
        if (starts_source_line(table, row))
            add_source_line(&block, table, row);
        add_instruction(&block, output->state, table, row);
    }
    block.layout = buffer_text(&layout);
    fputc('\n', output->stream);
    columns_print(&block, output->stream, output->use_colour);
}
