/* footer.c - the times and the peak memory under a total, and the table of runs above them. */
#include <math.h>

#include "outputs/text/page.h"
#include "util/clock.h"

#define FOOTER_WIDTH 18
#define LONGEST_BAR 20
#define PERCENT_PER_MARK 5

static double to_seconds(double ns)
{
    return ns / NS_PER_SECOND;
}

/* Three digits of the standard error, and no false precision beyond them. */
static uint32_t mean_decimals(const struct cstat_round *round)
{
    uint32_t decimals = 2;
    for (uint64_t unit = NS_PER_SECOND; decimals < 9 && round->elapsed_error_ns < (double)unit;
         unit /= 10)
        decimals++;
    return decimals;
}

static void print_seconds(const struct cstat_output *output, uint64_t ns, const char *what)
{
    page_print_fixed(output, to_seconds((double)ns), 9, FOOTER_WIDTH);
    fprintf(output->stream, " seconds %s\n", what);
}

static void print_elapsed(const struct cstat_output *output, const struct cstat_round *round)
{
    if (round->kind != CSTAT_ROUND_TOTAL || round->run < 2) {
        print_seconds(output, round->elapsed_ns, "time elapsed");
        return;
    }
    const uint32_t decimals = mean_decimals(round);
    page_print_fixed(output, to_seconds((double)round->elapsed_ns), decimals, FOOTER_WIDTH);
    fputs(" +- ", output->stream);
    page_print_fixed(output, to_seconds(round->elapsed_error_ns), decimals, 0);
    fputs(" seconds time elapsed", output->stream);
    page_print_spread(output, round->elapsed_spread);
    fputc('\n', output->stream);
}

static void print_usage(const struct cstat_output *output, const struct cstat_round *round)
{
    const struct page *page = output->state;
    char number[NUMBER_MAX];
    print_seconds(output, round->user_ns, "user");
    print_seconds(output, round->system_ns, "sys");
    if (output->imitates_perf) {
        fputc('\n', output->stream);
        return;
    }
    number_format_count(number, round->peak_memory_bytes / 1024);
    number_restyle(number, &page->numbers);
    page_print_right(output->stream, number, FOOTER_WIDTH);
    /* Scripts read the number before "KiB peak memory". People get the size as elsewhere. */
    const struct number_scale scale = number_scale_for((double)round->peak_memory_bytes, "bytes");
    fputs(" KiB peak memory  # ", output->stream);
    page_print_fixed(output, (double)round->peak_memory_bytes / scale.divisor, scale.decimals, 0);
    fprintf(output->stream, " %s\n\n", scale.unit);
}

static bool ran_under_valgrind(const struct cstat_round *round)
{
    for (uint32_t i = 0; i < round->counter_columns; i++)
        if (value_is_simulated(round->counters[i]->name))
            return true;
    return false;
}

void page_end_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct page *page = output->state;
    if (round->kind == CSTAT_ROUND_INTERVAL)
        return;
    /* Scripts take the result of -r from perf's last two lines. */
    const bool shows_usage =
        round->has_usage && !(output->imitates_perf && output->report->repeat != 1);
    if (!page->is_under_heading && !(output->imitates_perf && !round->counter_columns))
        fputc('\n', output->stream);
    page->is_under_heading = false;
    if (page->ending.length)
        return;
    if (ran_under_valgrind(round))
        fputs("       # Under valgrind, and so distorted:\n", output->stream);
    print_elapsed(output, round);
    if (round->paused_ns)
        print_seconds(output, round->elapsed_ns - round->paused_ns, "counted");
    fputc('\n', output->stream);
    if (shows_usage)
        print_usage(output, round);
    page->owes_blank_line = shows_usage;
}

/* A heading starts over the first digit of the mean. */
static void print_heading(const struct cstat_output *output, const char *heading)
{
    const struct cstat_round *round = ((const struct page *)output->state)->line.round;
    char mean[NUMBER_MAX];
    const size_t length =
        number_format_fixed(mean, to_seconds((double)round->elapsed_ns), (int)mean_decimals(round));
    page_print_spaces(output->stream, FOOTER_WIDTH - (int)length);
    fprintf(output->stream, "# %s:\n", heading);
}

void page_print_runs(struct cstat_output *output, const struct cstat_table *table)
{
    enum { ELAPSED = 1, FROM_MEAN, FROM_MEAN_PERCENT };
    struct page *page = output->state;
    const uint32_t decimals = mean_decimals(page->line.round);
    if (!output->imitates_perf || page->line.round->counter_columns)
        fputc('\n', output->stream);
    print_heading(output, table->title);
    for (size_t row = 0; row < table->row_count; row++) {
        const struct cstat_cell *cells = &table->cells[row * table->column_count];
        const double marks = 1 + fabs(cells[FROM_MEAN_PERCENT].as.real) / PERCENT_PER_MARK;
        page_print_fixed(output, cells[ELAPSED].as.real, decimals, FOOTER_WIDTH);
        fputs(cells[FROM_MEAN].as.real < 0 ? " (-" : " (+", output->stream);
        page_print_fixed(output, fabs(cells[FROM_MEAN].as.real), decimals, 0);
        fprintf(output->stream, ") %.*s\n", marks < LONGEST_BAR ? (int)marks : LONGEST_BAR,
                "####################");
    }
    fputc('\n', output->stream);
    print_heading(output, "Final result");
    page->is_under_heading = true;
}
