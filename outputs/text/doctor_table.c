/* doctor_table.c - the findings of `cstat doctor`: a line each, with its fix below. */
#include "outputs/common/tables.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/text.h"

enum { TOPIC, CHECK, STATE, FINDING, FIX };

void page_print_findings(struct cstat_output *output, const struct cstat_table *table)
{
    AUTO(columns_free) struct columns block = {"  < < <", (const int[]){8, 16, 0}};
    for (uint32_t row = 0; row < table->row_count; row++) {
        if (!row || !text_equal(table_text(table, row - 1, TOPIC), table_text(table, row, TOPIC))) {
            if (row)
                columns_add_line(&block, "%s", "");
            columns_add_line(&block, "%s:", table_text(table, row, TOPIC));
        }
        columns_add(&block, "%s", table_text(table, row, STATE));
        columns_add(&block, "%s", table_text(table, row, CHECK));
        columns_add(&block, "%s", table_text(table, row, FINDING));
        if (!table_cell(table, row, FIX)->known)
            continue;
        columns_add(&block, "%s", "");
        columns_add(&block, "%s", "");
        columns_add(&block, "fix: %s", table_text(table, row, FIX));
    }
    columns_print(&block, output->stream, false);
}
