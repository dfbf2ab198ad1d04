/* histogram.c - the tables of --histogram: percentiles in their own units, and bars. */
#include <sys/param.h>

#include "outputs/common/tables.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/text.h"

#define BAR_WIDTH 40

enum { SUBJECT, CALLS, TOTAL, MINIMUM, MAXIMUM = 8, DISTORTED };
enum { FROM = 1, TO, BIN_CALLS };

static void add_time(struct columns *block, const struct page *page, double ns)
{
    const struct number_scale scale = number_scale_for(ns, "ns");
    char number[NUMBER_MAX];
    number_format_fixed(number, ns / scale.divisor, scale.divisor == 1 ? 0 : (int)scale.decimals);
    number_restyle(number, &page->plain);
    columns_add(block, "%s %s", number, scale.unit);
}

static void add_count(struct columns *block, const struct page *page, uint64_t count)
{
    char number[NUMBER_MAX];
    number_format_count(number, count);
    number_restyle(number, &page->numbers);
    columns_add(block, "%s", number);
}

void page_print_percentiles(struct cstat_output *output, const struct cstat_table *table)
{
    const struct page *page = output->state;
    AUTO(columns_free) struct columns block = {" <  >  >  >  >  >  >  >  <"};
    AUTO_FREE char *place = table_name_place(table);
    columns_add_line(&block, " %s%s%s%s%s:", table->title, table->place ? " in " : "", place,
                     table->cgroup ? ", cgroup " : "", table->cgroup ? table->cgroup : "");
    columns_add_line(&block, "%s", "");
    for (uint32_t i = 0; i < table->column_count; i++)
        if (i != TOTAL)
            columns_add(&block, "%s",
                        i == SUBJECT || i == DISTORTED ? "" : table->columns[i]->title);
    for (uint32_t row = 0; row < table->row_count; row++) {
        columns_add(&block, "%s", table_text(table, row, SUBJECT));
        add_count(&block, page, table_cell(table, row, CALLS)->as.count);
        for (uint32_t i = MINIMUM; i <= MAXIMUM; i++)
            add_time(&block, page, table_number(table, row, i));
        columns_add(&block, "%s", table_number(table, row, DISTORTED) == 1 ? "(distorted)" : "");
    }
    fputc('\n', output->stream);
    columns_print(&block, output->stream, false);
}

/* The rare slow call is what people look for, so no bin that has one is drawn empty. */
static void add_bar(struct columns *block, double share)
{
    static const char eighths[][4] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const uint32_t length = share > 0 ? MAX((uint32_t)(share * BAR_WIDTH * 8), 1) : 0;
    AUTO_BUFFER struct buffer bar = {0};
    for (uint32_t i = 0; i < length / 8; i++)
        buffer_append_text(&bar, "█");
    columns_add(block, "%s%s", buffer_text(&bar), eighths[length % 8]);
}

static void print_bars(struct cstat_output *output, const struct cstat_table *table, uint32_t first,
                       uint32_t end)
{
    AUTO(columns_free) struct columns block = {"   > to >  >  <"};
    double most = 1;
    for (uint32_t row = first; row < end; row++)
        most = MAX(most, table_number(table, row, BIN_CALLS));
    columns_add_line(&block, " %s", table_text(table, first, SUBJECT));
    for (uint32_t row = first; row < end; row++) {
        add_time(&block, output->state, table_number(table, row, FROM));
        add_time(&block, output->state, table_number(table, row, TO));
        add_count(&block, output->state, table_cell(table, row, BIN_CALLS)->as.count);
        add_bar(&block, table_number(table, row, BIN_CALLS) / most);
    }
    fputc('\n', output->stream);
    columns_print(&block, output->stream, false);
}

void page_print_histograms(struct cstat_output *output, const struct cstat_table *table)
{
    for (uint32_t first = 0, end = 0; first < table->row_count; first = end) {
        while (end < table->row_count &&
               text_equal(table_text(table, first, SUBJECT), table_text(table, end, SUBJECT)))
            end++;
        print_bars(output, table, first, end);
    }
    if (((const struct page *)output->state)->intervals)
        fputc('\n', output->stream);
}
