#include "outputs/text/syscall_table.h"

#include <sys/param.h>

#include "outputs/text/page.h"
#include "util/text.h"

#define NAME_WIDTH 15
#define ERRNO_INDENT 12 /* from the end of the names */

enum column { SYSCALL, ERRNO, CALLS, ERRORS, TOTAL, MIN, AVG, MAX, STDDEV, IN_PROGRESS, DISTORTED };

static const char heading[] = "    calls  errors  total       min       avg       max       stddev";
static const char units[] = "                   (msec)    (msec)    (msec)    (msec)        (%)";
static const char rules[] = " --------  ------ -------- --------- --------- ---------     ------";
static const int widths[] = {
    [CALLS] = 8, [ERRORS] = 6, [TOTAL] = 9, [MIN] = 9, [AVG] = 9, [MAX] = 9, [STDDEV] = 9};

static const struct cstat_cell *row_of(const struct cstat_table *table, size_t row)
{
    return &table->cells[row * table->column_count];
}

static void print_number(const struct cstat_output *output, const struct cstat_table *table,
                         size_t row, enum column column, int width)
{
    const struct page *page = output->state;
    const struct cstat_cell *cell = &row_of(table, row)[column];
    char number[NUMBER_MAX] = "-";
    if (cell->known) {
        value_format_cell(number, table->columns[column], cell);
        number_restyle(number, &page->plain);
    }
    putc_unlocked(' ', output->stream);
    page_print_right(output->stream, number, width + (column == STDDEV && !cell->known));
    if (column == STDDEV && cell->known)
        putc_unlocked('%', output->stream);
}

static bool is_positive(const struct cstat_table *table, size_t row, enum column column)
{
    const struct cstat_cell *cell = &row_of(table, row)[column];
    return table->columns[column]->type == CSTAT_REAL ? cell->as.real > 0 : cell->as.count > 0;
}

static void print_syscall(const struct cstat_output *output, const struct cstat_table *table,
                          size_t row, int name_width)
{
    page_print_left(output->stream, row_of(table, row)[SYSCALL].as.text, name_width);
    for (enum column column = CALLS; column <= STDDEV; column++)
        print_number(output, table, row, column, widths[column]);
    if (is_positive(table, row, IN_PROGRESS)) {
        putc_unlocked(' ', output->stream);
        print_number(output, table, row, IN_PROGRESS, 0);
        fputs_unlocked(" in progress", output->stream);
    }
}

static void print_errno(const struct cstat_output *output, const struct cstat_table *table,
                        size_t row, int name_width)
{
    page_print_spaces(output->stream, name_width + ERRNO_INDENT);
    page_print_left(output->stream, row_of(table, row)[ERRNO].as.text, 0);
    putc_unlocked(':', output->stream);
    print_number(output, table, row, ERRORS, 0);
}

/* A lone table needs none. */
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

static void print_heading(FILE *stream, int name_width, bool is_distorted)
{
    fprintf(stream, " %-*s%s\n %*s%s%s\n ", name_width, "syscall", heading, name_width, "", units,
            is_distorted ? "  (times distorted)" : "");
    for (int i = 0; i < name_width; i++)
        putc_unlocked('-', stream);
    fprintf(stream, "%s\n", rules);
}

void page_print_syscalls(struct cstat_output *output, const struct cstat_table *table)
{
    const struct page *page = output->state;
    int name_width = NAME_WIDTH;
    bool is_distorted = false;
    for (size_t row = 0; row < table->row_count; row++) {
        const struct cstat_cell *cells = row_of(table, row);
        name_width = MAX(name_width, (int)text_width(cells[SYSCALL].as.text));
        is_distorted |= cells[DISTORTED].known && cells[DISTORTED].as.flag;
    }
    putc_unlocked('\n', output->stream);
    print_title(output, table);
    print_heading(output->stream, name_width, is_distorted);
    for (size_t row = 0; row < table->row_count; row++) {
        putc_unlocked(' ', output->stream);
        (row_of(table, row)[ERRNO].known ? print_errno : print_syscall)(output, table, row,
                                                                        name_width);
        putc_unlocked('\n', output->stream);
    }
    if (page->intervals)
        putc_unlocked('\n', output->stream);
}
