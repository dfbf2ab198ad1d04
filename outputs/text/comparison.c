
#include <math.h>
#include <sys/param.h>

#include "outputs/common/scan_columns.h"
#include "outputs/common/tables.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/buffer.h"
#include "util/text.h"

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"

#define FIRST_CHANGE_COLUMN 8
#define HUGE_PERCENT 1e9 /* as two scattered runs can give */

struct row {
    const struct page *page;
    const struct cstat_table *table;
    uint32_t index;
};

static struct row first_row(const struct cstat_output *output, const struct cstat_table *table)
{
    return (struct row){output->state, table, 0};
}

static bool exists(struct row row)
{
    return row.index < row.table->row_count;
}

static const char *text_of(struct row row, const char *id)
{
    return table_text_of(row.table, row.index, id);
}

static double number_of(struct row row, const char *id)
{
    return table_number_of(row.table, row.index, id);
}

static bool flag_of(struct row row, const char *id)
{
    return number_of(row, id) == 1;
}

static void append_number(struct buffer *text, const struct page *page, double value,
                          uint32_t decimals)
{
    char number[NUMBER_MAX];
    number_format_fixed(number, value, (int)decimals);
    number_restyle(number, &page->numbers);
    buffer_append_text(text, number);
}

static void append_signed(struct buffer *text, const struct page *page, double value,
                          uint32_t decimals)
{
    if (value != 0)
        buffer_append_text(text, value < 0 ? "-" : "+");
    append_number(text, page, fabs(value), decimals);
}

static void add_value(struct columns *block, struct row row, const char *id,
                      struct number_scale scale)
{
    AUTO_BUFFER struct buffer text = {0};
    const double value = number_of(row, id);
    if (!isnan(value))
        append_number(&text, row.page, value / scale.divisor, scale.decimals);
    columns_add(block, "%s", buffer_text(&text));
}

/* Small changes get the digits that they need to differ from 0. */
static void append_percent(struct buffer *text, const struct page *page, double value)
{
    const double size = fabs(value);
    if (size >= HUGE_PERCENT)
        buffer_printf(text, "%+.0e", value);
    else
        append_signed(text, page, value, size == 0 || size >= 0.1 ? 1 : size >= 0.01 ? 2 : 3);
    buffer_append_text(text, "%");
}

static struct columns_cell *add_percent(struct columns *block, struct row row, const char *absent)
{
    AUTO_BUFFER struct buffer text = {0};
    const double change = number_of(row, "change");
    if (!isnan(change))
        append_percent(&text, row.page, change);
    return columns_add(block, "%s", text.length ? buffer_text(&text) : absent);
}

static void add_percent_interval(struct columns *block, struct row row)
{
    AUTO_BUFFER struct buffer text = {0};
    const double low = number_of(row, "change_low"), high = number_of(row, "change_high");
    if (!isnan(low)) {
        append_percent(&text, row.page, low);
        buffer_append_text(&text, isnan(high) ? " or more" : " to ");
    }
    if (!isnan(high)) {
        append_percent(&text, row.page, high);
        buffer_append_text(&text, isnan(low) ? " or less" : "");
    }
    columns_add(block, "%s", buffer_text(&text));
}

static void print_block(struct cstat_output *output, struct columns *block)
{
    struct page *page = output->state;
    columns_print(block, output->stream, output->use_colour);
    fputc('\n', output->stream);
    page->owes_blank_line = false;
    columns_free(block);
}

static void add_origin(struct columns *block, struct row row)
{
    AUTO_BUFFER struct buffer text = {0};
    const double failed = number_of(row, "failed_runs");
    buffer_printf(&text, "%.0f run%s", number_of(row, "runs"),
                  number_of(row, "runs") == 1 ? "" : "s");
    if (failed > 0)
        buffer_printf(&text, ", %.0f failed", failed);
    if (*text_of(row, "recording"))
        buffer_append_text(&text, ", recorded");
    if (flag_of(row, "shell"))
        buffer_printf(&text, ", under %s -c", text_of(row, "shell_command"));
    if (row.index == 0)
        buffer_append_text(&text, row.table->row_count > 1 ? ", baseline" : "");
    else
        buffer_append_text(&text, flag_of(row, "paired") ? ", interleaved" : ", unpaired");
    columns_add(block, "(%s)", buffer_text(&text));
}

/* The points of a scan get their lines from its own table. */
static void print_scan_heading(struct cstat_output *output, const struct cstat_table *table)
{
    struct columns block = {.layout = " <"};
    AUTO_BUFFER struct buffer text = {0};
    double fewest = INFINITY, most = 0;
    const char *shell = "";
    bool is_paired = true;
    for (struct row row = first_row(output, table); exists(row); row.index++) {
        fewest = MIN(fewest, number_of(row, "runs"));
        most = MAX(most, number_of(row, "runs"));
        shell = *shell ? shell : text_of(row, "shell_command");
        is_paired &= flag_of(row, "paired");
    }
    if (fewest < most)
        buffer_printf(&text, "%.0f to ", fewest);
    buffer_printf(&text, "%.0f run%s of each point", most, most == 1 ? "" : "s");
    if (*shell)
        buffer_printf(&text, ", under %s -c", shell);
    columns_add(&block, "Scan of %s (%s, %s):", output->report->title, buffer_text(&text),
                is_paired ? "interleaved" : "unpaired");
    fputc('\n', output->stream);
    print_block(output, &block);
}

void page_print_compare_sides(struct cstat_output *output, const struct cstat_table *table)
{
    if (scan_is_detail(table)) {
        print_scan_heading(output, table);
        return;
    }
    struct columns block = {.layout = "   <  <  <"};
    for (struct row row = first_row(output, table); exists(row); row.index++) {
        const char *name = text_of(row, "name"), *command = text_of(row, "command");
        const bool adds_command = *command && !text_equal(name, command);
        columns_add(&block, "%s", text_of(row, "side"));
        columns_add(&block, "%s%s%s", name, adds_command ? ": " : "", adds_command ? command : "");
        add_origin(&block, row);
    }
    fputs(table->row_count > 1 ? "\n Comparison of:\n\n" : "\n Runs of:\n\n", output->stream);
    print_block(output, &block);
}

static bool starts_counter(struct row row)
{
    return text_equal(text_of(row, "side"), "A");
}

/* One for all sides, so that their digits line up. */
static struct number_scale scale_of_counter(struct row first)
{
    double magnitude = 0;
    struct row row = first;
    do {
        const double size = fabs(number_of(row, "mean"));
        magnitude = size > magnitude ? size : magnitude;
        row.index++;
    } while (exists(row) && !starts_counter(row));
    struct number_scale scale = number_scale_for(magnitude, text_of(first, "unit"));
    const double most = number_of(first, "max");
    if (!*scale.unit && fabs(most) < 0x1p52 && most == (double)(int64_t)most)
        scale.decimals = MIN(scale.decimals, magnitude < 1 && magnitude > 0 ? 3 : 1);
    return scale;
}

/* Where the baseline may be 0, a percentage says little or nothing. */
static void add_difference(struct columns *block, struct row row, struct number_scale scale)
{
    AUTO_BUFFER struct buffer value = {0}, range = {0};
    const struct page *page = row.page;
    append_signed(&value, page, number_of(row, "difference") / scale.divisor, scale.decimals);
    append_signed(&range, page, number_of(row, "difference_low") / scale.divisor, scale.decimals);
    buffer_append_text(&range, " to ");
    append_signed(&range, page, number_of(row, "difference_high") / scale.divisor, scale.decimals);
    columns_add(block, "%s", buffer_text(&value));
    columns_add(block, "%s", flag_of(row, "significant") ? "*" : "");
    columns_add(block, "%s", buffer_text(&range));
}

static void add_change(struct columns *block, struct row row, struct number_scale scale)
{
    const size_t first = block->cells.length;
    if (!isnan(number_of(row, "difference_high")) && isnan(number_of(row, "change_high"))) {
        add_difference(block, row, scale);
    } else {
        add_percent(block, row, "");
        columns_add(block, "%s", flag_of(row, "significant") ? "*" : "");
        add_percent_interval(block, row);
    }
    if (flag_of(row, "significant"))
        block->cells.items[first].colour = BOLD;
}

static void add_result(struct columns *block, struct row row, struct number_scale scale,
                       bool is_alone)
{
    const unsigned outliers = (unsigned)number_of(row, "outliers");
    if (starts_counter(row))
        columns_add(block, *scale.unit ? "%s (%s)" : "%s%s", text_of(row, "counter"), scale.unit);
    else
        columns_add(block, "%s", "");
    columns_add(block, "%s", is_alone ? "" : text_of(row, "side"));
    add_value(block, row, "mean", scale);
    add_value(block, row, "deviation", scale);
    add_value(block, row, "median", scale);
    add_value(block, row, "min", scale);
    add_value(block, row, "max", scale);
    columns_add(block, "%.*u", is_alone, outliers); /* in a comparison, nothing for 0 */
    add_change(block, row, scale);
    if (number_of(row, "runs") == 0)
        columns_add(block, "(not counted)");
    else
        columns_add(block, "%s", flag_of(row, "distorted") ? "(distorted)" : "");
}

void page_print_compare(struct cstat_output *output, const struct cstat_table *table)
{
    static const char headings[][13] = {"",    "",         "mean",   "dev.", "median",       "min",
                                        "max", "outliers", "change", "",     "95% interval", ""};
    struct columns block = {.layout = " < <  > ± >  >  >  >  >  > <  < <"};
    struct number_scale scale = {1, "", 0};
    const struct row second = {output->state, table, 1};
    const bool is_alone = !exists(second) || starts_counter(second);
    if (scan_is_detail(table))
        return;
    for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
        columns_add(&block, "%s", is_alone && i >= FIRST_CHANGE_COLUMN ? "" : headings[i]);
    for (struct row row = first_row(output, table); exists(row); row.index++) {
        if (starts_counter(row))
            scale = scale_of_counter(row);
        add_result(&block, row, scale, is_alone);
    }
    print_block(output, &block);
}

void page_print_compare_summary(struct cstat_output *output, const struct cstat_table *table)
{
    struct columns block = {.layout = " <"};
    for (struct row row = first_row(output, table); exists(row); row.index++)
        columns_add(&block, "%s", text_of(row, "sentence"))->colour = BOLD;
    print_block(output, &block);
}

static void add_amount(struct columns *block, struct row row)
{
    AUTO_BUFFER struct buffer text = {0};
    const double difference = number_of(row, "difference");
    const struct number_scale scale = number_scale_for(fabs(difference), text_of(row, "unit"));
    const bool is_count = !*scale.unit && fabs(difference) >= 1;
    append_signed(&text, row.page, difference / scale.divisor,
                  is_count ? MIN(scale.decimals, 1) : scale.decimals);
    columns_add(block, "(%s%s%s)", buffer_text(&text), *scale.unit ? " " : "", scale.unit);
}

void page_print_compare_movers(struct cstat_output *output, const struct cstat_table *table)
{
    struct columns block = {.layout = "   <  <  >  <"};
    for (struct row row = first_row(output, table); exists(row); row.index++) {
        columns_add(&block, "%s", text_of(row, "side"));
        columns_add(&block, "%s", text_of(row, "counter"));
        add_percent(&block, row, "from 0");
        add_amount(&block, row);
    }
    fputs(" What moved most:\n", output->stream);
    print_block(output, &block);
}

static void add_whole(struct columns *block, struct row row, const char *id)
{
    AUTO_BUFFER struct buffer text = {0};
    append_number(&text, row.page, number_of(row, id), 0);
    columns_add(block, "%s", buffer_text(&text));
}

/* The names come last, as those of C++ can be very long. */
void page_print_compare_functions(struct cstat_output *output, const struct cstat_table *table)
{
    static const char *const headings[] = {"",       "difference", "of all",
                                           "before", "after",      "function"};
    struct columns block = {.layout = "   <  >  >  >  >  <"};
    const char *side = "";
    for (struct row row = first_row(output, table); exists(row); row.index++) {
        AUTO_BUFFER struct buffer difference = {0}, share = {0};
        const char *object = text_of(row, "object");
        if (!text_equal(side, text_of(row, "side"))) {
            side = text_of(row, "side");
            columns_add_line(&block, " The functions of %s whose %s moved most:", side,
                             text_of(row, "counter"));
            for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
                columns_add(&block, "%s", headings[i]);
        }
        append_signed(&difference, row.page, number_of(row, "difference"), 0);
        if (isfinite(number_of(row, "of_total")))
            append_signed(&share, row.page, number_of(row, "of_total"), 2);
        columns_add(&block, "%s", side);
        columns_add(&block, "%s", buffer_text(&difference));
        columns_add(&block, "%s%s", buffer_text(&share), share.length ? "%" : "");
        add_whole(&block, row, "before");
        add_whole(&block, row, "after");
        columns_add(&block, "%s%s%s%s", text_of(row, "function"), *object ? " [" : "", object,
                    *object ? "]" : "");
    }
    print_block(output, &block);
}

static const char *colour_of_verdict(const char *verdict)
{
    if (text_equal(verdict, "undecided"))
        return YELLOW;
    return text_equal(verdict, "fail") ? RED : GREEN;
}

void page_print_compare_gates(struct cstat_output *output, const struct cstat_table *table)
{
    struct columns block = {.layout = "   <  <  <  >  <"};
    for (struct row row = first_row(output, table); exists(row); row.index++) {
        const char *verdict = text_of(row, "verdict");
        columns_add(&block, "%s", text_of(row, "side"));
        columns_add(&block, "%s", text_of(row, "gate"));
        columns_add(&block, "%s", verdict)->colour = colour_of_verdict(verdict);
        add_percent(&block, row, "from 0");
        add_percent_interval(&block, row);
    }
    fputs(" Gates:\n", output->stream);
    print_block(output, &block);
}
