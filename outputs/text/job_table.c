/* job_table.c - the table "job": how evenly each counter falls on the ranks or hosts. */
#include <math.h>

#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/text.h"

/* An imbalance from here up, in percent, gets a colour. */
#define NOTABLE_IMBALANCE 20

struct row {
    const struct cstat_table *table;
    uint32_t number;
};

static const char *text_of(struct row row, const char *id)
{
    return table_text_of(row.table, row.number, id);
}

static double number_of(struct row row, const char *id)
{
    return table_number_of(row.table, row.number, id);
}

/* The four values of a row share the unit that suits the largest. */
static void add_values(struct columns *block, const struct page *page, struct row row)
{
    static const char *const ids[] = {"sum", "minimum", "mean", "maximum"};
    const char *unit = text_of(row, "unit");
    const struct number_scale scale =
        *unit ? number_scale_for(number_of(row, "maximum"), unit) : (struct number_scale){1, ""};
    for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
        const double value = number_of(row, ids[i]) / scale.divisor;
        const bool is_small_fraction = !*unit && value < 100 && value != floor(value);
        char number[NUMBER_MAX] = "";
        if (!isnan(value)) {
            number_format_fixed(number, value, is_small_fraction ? 1 : (int)scale.decimals);
            number_restyle(number, &page->numbers);
        }
        columns_add(block, "%s", number);
    }
    columns_add(block, "%s", scale.unit);
}

static void add_place(struct columns *block, struct row row)
{
    const double rank = number_of(row, "max_rank");
    const char *host = text_of(row, "max_host");
    if (isnan(rank))
        columns_add(block, "%s%s", *host ? "host " : "", host);
    else
        columns_add(block, "rank %.0f on %s", rank, host);
}

static void add_row(struct columns *block, const struct page *page, struct row row,
                    struct row first)
{
    const char *cgroup = text_of(row, "cgroup");
    const double imbalance = number_of(row, "imbalance"), members = number_of(row, "members");
    char number[NUMBER_MAX];
    columns_add(block, "%s%s%s%s", *text_of(row, "region") ? "  " : "", text_of(row, "counter"),
                *cgroup ? " in " : "", cgroup);
    add_values(block, page, row);
    number_format_fixed(number, imbalance, 1);
    number_restyle(number, &page->plain);
    columns_add(block, "%s%%", number)->colour =
        imbalance >= NOTABLE_IMBALANCE ? page_rating_colour(CSTAT_NEARLY_BAD) : NULL;
    add_place(block, row);
    const char *over = text_of(row, "over");
    const bool is_unlike =
        members != number_of(first, "members") || !text_equal(over, text_of(first, "over"));
    AUTO_FREE char *among =
        xasprintf("(of %.0f %.*s) ", members, (int)strlen(over) - (members == 1), over);
    /* Other rows are partial for want of members, which the title or `among` says. */
    const bool is_cut_short =
        number_of(row, "partial") == 1 && value_is_simulated(text_of(row, "counter"));
    columns_add(block, "%s%s%s", is_unlike ? among : "",
                number_of(row, "distorted") == 1 ? "(distorted)" : "",
                is_cut_short ? "(partial)" : "");
}

void page_print_job(struct cstat_output *output, const struct cstat_table *table)
{
    static const char *const headings[] = {"", "sum",       "minimum",    "mean", "maximum",
                                           "", "imbalance", "maximum at", ""};
    AUTO(columns_free) struct columns block = {"  <  >  >  >  > <  >  <  <"};
    const char *region = "";
    if (!table->row_count)
        return;
    columns_add_line(&block,
                     " %s, where the imbalance is the maximum over the mean:", table->title);
    columns_add_line(&block, "%s", "");
    for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
        columns_add(&block, "%s", headings[i]);
    for (struct row row = {table}; row.number < table->row_count; row.number++) {
        if (!text_equal(region, text_of(row, "region"))) {
            region = text_of(row, "region");
            columns_add_line(&block, "  %s%s:", *region ? "in " : "in all", region);
        }
        add_row(&block, output->state, row, (struct row){table});
    }
    fputc('\n', output->stream);
    columns_print(&block, output->stream, output->use_colour);
}
