/* compare_topdown.c - the table "compare_topdown": a tree for each side, with how its shares moved.
 */
#include "outputs/common/tables.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/text.h"

enum { SIDE, NAME, NODE, LEVEL, BASELINE, SHARE, DIFFERENCE, LOW, HIGH, SIGNIFICANT, MOVED_MOST };

static const char *format(char *out, const struct page *page, double value, bool with_sign)
{
    char *digits = out + (with_sign && value >= 0);
    *out = '+';
    number_format_fixed(digits, value + 0.0, 1);
    number_restyle(digits, &page->plain);
    return out;
}

static void add_node(struct columns *block, const struct page *page,
                     const struct cstat_table *table, uint32_t row)
{
    char first[NUMBER_MAX + 1], second[NUMBER_MAX + 1];
    const bool moved_most = table_number(table, row, MOVED_MOST) == 1;
    const bool moved = table_number(table, row, SIGNIFICANT) == 1;
    columns_add(block, "%*s%s", 2 * ((int)table_number(table, row, LEVEL) - 1), "",
                table_text(table, row, NODE));
    columns_add(block, "%s%%", format(first, page, table_number(table, row, BASELINE), false));
    columns_add(block, "%s%%", format(first, page, table_number(table, row, SHARE), false));
    columns_add(block, "%s", format(first, page, table_number(table, row, DIFFERENCE), true));
    columns_add(block, "%s to %s", format(first, page, table_number(table, row, LOW), true),
                format(second, page, table_number(table, row, HIGH), true));
    columns_add(block, "%s", moved_most ? "<- moved most" : (moved ? "moved" : ""))->colour =
        moved_most ? "\033[1m" : NULL;
}

static void add_heading(struct columns *block, const char *side)
{
    const char *const titles[] = {"", "A", side, "points", "95% interval", ""};
    columns_add_line(block, " Topdown shares, %s against A:", side);
    columns_add_line(block, "%s", "");
    for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
        columns_add(block, "%s", titles[i]);
}

void page_print_compare_topdown(struct cstat_output *output, const struct cstat_table *table)
{
    AUTO(columns_free) struct columns block = {.layout = "   <  >  >  >  >  <"};
    bool any_moved = false;
    for (uint32_t row = 0; row < table->row_count; row++) {
        const char *side = table_text(table, row, SIDE);
        if (!row || !text_equal(side, table_text(table, row - 1, SIDE))) {
            add_heading(&block, side);
            any_moved = false;
        }
        add_node(&block, output->state, table, row);
        any_moved |= table_number(table, row, SIGNIFICANT) == 1;
        if (row + 1 < table->row_count && text_equal(side, table_text(table, row + 1, SIDE)))
            continue;
        if (!any_moved)
            columns_add_line(&block, "   No share clearly moved.");
        columns_add_line(&block, "%s", "");
    }
    columns_print(&block, output->stream, output->use_colour);
}
