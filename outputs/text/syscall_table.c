/* syscall_table.c - the table of `perf trace -s`, with the shares and the total of `strace -c`. */
#include <sys/param.h>

#include "outputs/common/tables.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/text.h"

enum column {
    SYSCALL,
    ERRNO,
    CALLS,
    ERRORS,
    TOTAL,
    MIN,
    AVG,
    MAX,
    STDDEV,
    IN_PROGRESS,
    DISTORTED,
    SHARE,
    P50,
    P99
};

static const int widths[] = {15, 8, 6, 9, 9, 9, 9, 10, 7, 9, 9, 0};
static const int short_widths[] = {15, 8, 6, 9, 9, 9, 9, 10, 7, 0};
static const char heading[] =
    "    calls  errors  total       min       avg       max       stddev   share";
static const char units[] =
    "                   (msec)    (msec)    (msec)    (msec)        (%)     (%)";
static const char rules[] =
    " --------  ------ -------- --------- --------- ---------     ------ -------";

static const char *format_number(char *out, const struct page *page,
                                 const struct cstat_table *table, uint32_t row, enum column column)
{
    if (!*value_format_cell(out, table->columns[column], table_cell(table, row, column)))
        return "-";
    number_restyle(out, &page->plain);
    return out;
}

static void add_cell(struct columns *block, const struct page *page,
                     const struct cstat_table *table, uint32_t row, enum column column)
{
    char number[NUMBER_MAX];
    const bool is_known = table_cell(table, row, column)->known;
    const bool is_total = row == table->row_count;
    columns_add(block, "%s%s",
                is_known || !is_total ? format_number(number, page, table, row, column) : "",
                is_known && (column == STDDEV || column == SHARE) ? "%" : "");
}

static void add_syscall(struct columns *block, const struct page *page,
                        const struct cstat_table *table, uint32_t row)
{
    char number[NUMBER_MAX];
    columns_add(block, "%s", table_text(table, row, SYSCALL));
    for (enum column column = CALLS; column < table->column_count; column++)
        if (column != IN_PROGRESS && column != DISTORTED)
            add_cell(block, page, table, row, column);
    if (table_number(table, row, IN_PROGRESS) > 0)
        columns_add(block, "%s in progress", format_number(number, page, table, row, IN_PROGRESS));
    else
        columns_add(block, "%s", "");
}

static void add_total(struct columns *block, const struct page *page,
                      const struct cstat_table *table)
{
    struct cstat_table total = *table;
    total.cells = table->total;
    total.row_count = 0;
    add_syscall(block, page, &total, 0);
}

/* The title is left out where there is only one table. */
static void print_title(const struct cstat_output *output, const struct cstat_table *table)
{
    const struct cstat_round *round = ((const struct page *)output->state)->line.round;
    char time[NUMBER_MAX];
    if (round->kind == CSTAT_ROUND_INTERVAL) {
        number_format_seconds(time, round->time_ns);
        fprintf(output->stream, " %s", time);
    } else if (!table->place && !output->report->has_cgroups) {
        return;
    }
    putc_unlocked(' ', output->stream);
    page_print_left(output->stream, table->title, 0);
    fputs_unlocked("\n\n", output->stream);
}

void page_print_syscalls(struct cstat_output *output, const struct cstat_table *table)
{
    enum { ERRNO_INDENT = 13 }; /* from the end of the names */
    const struct page *page = output->state;
    const bool is_long = table->column_count > P99;
    AUTO(columns_free)
    struct columns block = {is_long ? " < > > > > > > > > > >  <" : " < > > > > > > > >  <",
                            is_long ? widths : short_widths};
    char text[NUMBER_MAX];
    int name_width = widths[0];
    bool is_distorted = false;
    for (uint32_t row = 0; row < table->row_count; row++) {
        name_width = MAX(name_width, (int)text_width(table_text(table, row, SYSCALL)));
        is_distorted |= table_number(table, row, DISTORTED) == 1;
    }
    AUTO_FREE char *rule = memset(xcalloc((size_t)name_width + 1, 1), '-', (size_t)name_width);
    columns_add_line(&block, " %-*s%s%s", name_width, "syscall", heading,
                     is_long ? "       p50       p99" : "");
    columns_add_line(&block, " %*s%s%s%s", name_width, "", units,
                     is_long ? "    (msec)    (msec)" : "",
                     is_distorted ? "  (times distorted)" : "");
    const char *more_rules = is_long ? " --------- ---------" : "";
    columns_add_line(&block, " %s%s%s", rule, rules, more_rules);
    for (uint32_t row = 0; row < table->row_count; row++) {
        if (table_cell(table, row, ERRNO)->known)
            columns_add_line(&block, "%*s%s: %s", name_width + ERRNO_INDENT, "",
                             table_text(table, row, ERRNO),
                             format_number(text, page, table, row, ERRORS));
        else
            add_syscall(&block, page, table, row);
    }
    if (table->total) {
        columns_add_line(&block, " %s%s%s", rule, rules, more_rules);
        add_total(&block, page, table);
    }
    putc_unlocked('\n', output->stream);
    print_title(output, table);
    columns_print(&block, output->stream, false);
    if (page->intervals)
        putc_unlocked('\n', output->stream);
}
