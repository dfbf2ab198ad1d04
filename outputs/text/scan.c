/* scan.c - the table "compare_scan": a line for each point, with a bar for its mean. */
#include <math.h>

#include "outputs/common/scan_columns.h"
#include "outputs/common/tables.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/text.h"

#define FULL_BAR "####################"
#define BAR_WIDTH ((int)sizeof(FULL_BAR) - 1)
#define HOPELESS_RATIO 1000 /* of an interval's ends */
#define MOST_DECIMALS 6

struct scan_text {
    const struct page *page;
    const struct cstat_table *table;
    struct columns block;
    struct buffer layout;
    bool shows_patterns;
    double largest_mean;
    struct number_scale *scales; /* by column, and last that of the goal */
};

static const char *format(char *out, const struct scan_text *scan, double value,
                          struct number_scale scale)
{
    if (isnan(value))
        return "";
    number_format_fixed(out, value / scale.divisor, (int)scale.decimals);
    number_restyle(out, &scan->page->numbers);
    return out;
}

static void add_heading(struct scan_text *scan, const char *layout, const char *title,
                        const char *unit)
{
    AUTO_FREE char *text = value_title_with_unit(title, unit);
    buffer_append_text(&scan->layout, layout);
    columns_add(&scan->block, "%s", text);
}

static void add_headings(struct scan_text *scan)
{
    const struct cstat_table *table = scan->table;
    add_heading(scan, "   <", "", "");
    if (scan->shows_patterns)
        add_heading(scan, "  <", "", "");
    for (uint32_t i = 0; i < table->column_count; i++)
        if (scan_is_parameter(table->columns[i]))
            add_heading(scan, table->columns[i]->type == CSTAT_TEXT ? "  <" : "  >",
                        table->columns[i]->title, "");
    add_heading(scan, "  >", "mean", "");
    add_heading(scan, " ± >", "dev.", "");
    add_heading(scan, "  >", "median", "");
    add_heading(scan, "  >", "speed-up", "");
    add_heading(scan, "  <", "95% interval", "");
    add_heading(scan, "  <", table_text_of(scan->table, 0, "counter"),
                scan->scales[table->column_count].unit);
    add_heading(scan, "  <", "", "");
    for (uint32_t i = 0; i < table->column_count; i++)
        if (scan_is_counter(table->columns[i]))
            add_heading(scan, "  >", table->columns[i]->title, scan->scales[i].unit);
}

static void add_speedup(struct scan_text *scan, uint32_t row)
{
    const double value = table_number_of(scan->table, row, "speedup");
    const double low = table_number_of(scan->table, row, "speedup_low");
    const double high = table_number_of(scan->table, row, "speedup_high");
    const struct number_scale scale = {1, "", value < 0.1 ? 3 : 2};
    char first[NUMBER_MAX], second[NUMBER_MAX];
    columns_add(&scan->block, "%s", format(first, scan, value, scale));
    if (isnan(low))
        columns_add(&scan->block, "%s", "");
    else if (high > HOPELESS_RATIO * low)
        columns_add(&scan->block, "(too few runs)");
    else
        columns_add(&scan->block, "%s%s%s", format(first, scan, low, scale),
                    isnan(high) ? " or more" : " to ", format(second, scan, high, scale));
}

static void add_bar(struct scan_text *scan, uint32_t row)
{
    const char *standing = table_text_of(scan->table, row, "standing");
    const bool is_best = text_equal(standing, "best"), is_tied = text_equal(standing, "tied");
    const double mean = table_number_of(scan->table, row, "mean");
    const int marks = mean > 0 ? (int)fmax(round(mean / scan->largest_mean * BAR_WIDTH), 1) : 0;
    const char *colour = is_best ? "\033[1;32m" : (is_tied ? "\033[32m" : NULL);
    columns_add(&scan->block, "%.*s", marks, FULL_BAR)->colour = colour;
    columns_add(&scan->block, "%s%s",
                is_best || is_tied ? standing : (*standing ? "" : "(not run)"),
                table_number_of(scan->table, row, "distorted") == 1 ? " (distorted)" : "")
        ->colour = colour;
}

static void add_point(struct scan_text *scan, uint32_t row)
{
    static const char amounts[][10] = {"mean", "deviation", "median"};
    const struct cstat_table *table = scan->table;
    struct columns *block = &scan->block;
    char number[NUMBER_MAX];
    columns_add(block, "%s", table_text_of(scan->table, row, "side"));
    if (scan->shows_patterns)
        columns_add(block, "%s", table_text_of(scan->table, row, "pattern"));
    for (uint32_t i = 0; i < table->column_count; i++)
        if (scan_is_parameter(table->columns[i]))
            columns_add(block, "%s", scan_parameter_text(number, table, row, i));
    for (size_t i = 0; i < ARRAY_SIZE(amounts); i++)
        columns_add(block, "%s",
                    format(number, scan, table_number_of(scan->table, row, amounts[i]),
                           scan->scales[table->column_count]));
    add_speedup(scan, row);
    add_bar(scan, row);
    for (uint32_t i = 0; i < table->column_count; i++)
        if (scan_is_counter(table->columns[i]))
            columns_add(block, "%s",
                        format(number, scan, table_number(table, row, i), scan->scales[i]));
}

/* The unit suits the largest value, and the decimals give the smallest three digits. */
static struct number_scale scale_of(const struct cstat_table *table, uint32_t column,
                                    const char *unit)
{
    struct number_scale scale = number_scale_for(scan_largest(table, column), unit);
    for (uint32_t row = 0; row < table->row_count; row++) {
        const double size = fabs(table_number(table, row, column)) / scale.divisor;
        while (size > 0 && size * pow(10, scale.decimals) < 100 && scale.decimals < MOST_DECIMALS)
            scale.decimals++;
    }
    return scale;
}

void page_print_compare_scan(struct cstat_output *output, const struct cstat_table *table)
{
    struct page *page = output->state;
    AUTO_FREE struct number_scale *scales = xcalloc(table->column_count + 1, sizeof(*scales));
    struct scan_text scan = {
        .page = page,
        .table = table,
        .shows_patterns = scan_has_several_patterns(table),
        .largest_mean = scan_largest(table, table_find_column(table, "mean")),
        .scales = scales,
    };
    for (uint32_t i = 0; i < table->column_count; i++)
        if (scan_is_counter(table->columns[i]))
            scales[i] = scale_of(table, i, table->columns[i]->unit);
    scales[table->column_count] =
        scale_of(table, table_find_column(table, "mean"), table_text_of(table, 0, "unit"));
    add_headings(&scan);
    for (uint32_t row = 0; row < table->row_count; row++)
        add_point(&scan, row);
    scan.block.layout = buffer_text(&scan.layout);
    columns_print(&scan.block, output->stream, output->use_colour);
    fputc('\n', output->stream);
    page->owes_blank_line = false;
    columns_free(&scan.block);
    buffer_free(&scan.layout);
}
