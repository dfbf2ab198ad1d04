/* explain.c - the tables of --explain, on one screen. The sentence comes last, after any notes. */
#include <math.h>
#include <sys/param.h>

#include "outputs/common/tables.h"
#include "outputs/text/columns.h"
#include "outputs/text/page.h"
#include "util/clock.h"
#include "util/text.h"

#define BAR_WIDTH 30
#define CHART_LINES 4
#define TEXT_WIDTH 80

static void add_time(struct columns *block, const struct page *page, double seconds)
{
    char number[NUMBER_MAX];
    const struct number_scale scale = number_scale_for(seconds, "s");
    number_format_fixed(number, seconds / scale.divisor, (int)scale.decimals);
    number_restyle(number, &page->plain);
    columns_add(block, "%s%s%s", number, seconds > 0 ? " " : "", seconds > 0 ? scale.unit : "");
}

static void add_whole(struct columns *block, const struct page *page, const char *name, uint64_t ns)
{
    columns_add(block, "%s", name);
    add_time(block, page, (double)ns / NS_PER_SECOND);
    columns_add(block, "%s", "");
    columns_add(block, "%s", "");
}

static void print_split(struct cstat_output *output, const struct cstat_table *table)
{
    enum { PART, TIME, SHARE };
    struct page *page = output->state;
    AUTO(columns_free) struct columns block = {" <  >  >  <"};
    const struct cstat_round *round = page->line.round;
    add_whole(&block, page, "elapsed", round->elapsed_ns);
    if (round->paused_ns)
        add_whole(&block, page, "counted", round->elapsed_ns - round->paused_ns);
    for (uint32_t row = 0; row < table->row_count; row++) {
        const double share = fmax(table_number(table, row, SHARE), 0);
        columns_add(&block, "  %s", table_text(table, row, PART));
        add_time(&block, page, table_number(table, row, TIME));
        columns_add(&block, "%.0f%%", share);
        columns_add(&block, "%.*s", (int)lround(share * BAR_WIDTH / 100),
                    "##############################");
    }
    if (round->counter_columns)
        fputc('\n', output->stream);
    columns_print(&block, output->stream, false);
}

/* A column for each row of the table, in thirds of a character's height. */
static void print_cpus(struct cstat_output *output, const struct cstat_table *table)
{
    enum { UNTIL, RUNNING };
    static const char fills[] = " .:#";
    const int levels = sizeof(fills) - 2;
    double top = 1, sum = 0;
    for (uint32_t row = 0; row < table->row_count; row++) {
        top = fmax(top, ceil(table_number(table, row, RUNNING) - 0.25));
        sum += table_number(table, row, RUNNING);
    }
    fputs("\n CPUs busy over time, ", output->stream);
    const struct cstat_round *round = ((const struct page *)output->state)->line.round;
    const double counted =
        1 - (double)round->paused_ns / (double)MAX(round->elapsed_ns, round->paused_ns + 1);
    page_print_fixed(output, sum / table->row_count / counted, 1, 0);
    fputs(" on average\n", output->stream);
    for (int line = CHART_LINES - 1; line >= 0; line--) {
        fprintf(output->stream, " %4.*d |", !line, line == CHART_LINES - 1 ? (int)top : 0);
        for (uint32_t row = 0; row < table->row_count; row++) {
            const long height =
                lround(table_number(table, row, RUNNING) / top * CHART_LINES * levels);
            fputc(fills[MIN(MAX(height - (long)line * levels, 0), levels)], output->stream);
        }
        fputs("|\n", output->stream);
    }
}

static void print_top(struct cstat_output *output, const struct cstat_table *table)
{
    enum { NAME, COUNT, FIRST_TIME };
    AUTO(columns_free) struct columns block = {" <  >  >  >  >  >"};
    for (uint32_t column = 0; column < table->column_count; column++)
        columns_add(&block, "%s", table->columns[column]->title);
    for (uint32_t row = 0; row < table->row_count; row++) {
        columns_add(&block, "%s", table_text(table, row, NAME));
        columns_add(&block, "%.0f", table_number(table, row, COUNT));
        for (uint32_t column = FIRST_TIME; column < table->column_count; column++)
            add_time(&block, output->state, table_number(table, row, column));
    }
    fputc('\n', output->stream);
    columns_print(&block, output->stream, false);
}

static void print_topdown(struct cstat_output *output, const struct cstat_table *table)
{
    enum { METRIC, PMU, SHARE };
    AUTO_BUFFER struct buffer text = {0};
    AUTO_BUFFER struct buffer lines = {0};
    for (uint32_t row = 0; row < table->row_count; row++) {
        const char *pmu = table_text(table, row, PMU);
        buffer_printf(&text, "%s%s%s%s ", row ? ", " : "Topdown: ", table_text(table, row, METRIC),
                      *pmu ? " on " : "", pmu);
        if (isnan(table_number(table, row, SHARE)))
            buffer_append_text(&text, "unknown");
        else
            buffer_printf(&text, "%.0f%%", table_number(table, row, SHARE));
    }
    page_wrap(&lines, buffer_text(&text), TEXT_WIDTH);
    fprintf(output->stream, "\n%s", buffer_text(&lines));
}

static void keep_verdict(struct cstat_output *output, const struct cstat_table *table)
{
    enum { CAUSE, SENTENCE, COMMAND };
    struct page *page = output->state;
    AUTO_FREE char *command = text_printable(table_text(table, 0, COMMAND));
    page_wrap(&page->ending, table_text(table, 0, SENTENCE), TEXT_WIDTH);
    buffer_printf(&page->ending, " Look deeper: %s\n", command);
}

void page_print_explanation(struct cstat_output *output, const struct cstat_table *table)
{
    static const struct {
        const char *id;
        void (*print)(struct cstat_output *output, const struct cstat_table *table);
    } parts[] = {{"explain_split", print_split},
                 {"explain_cpus", print_cpus},
                 {"explain_top", print_top},
                 {"explain_topdown", print_topdown},
                 {"explain", keep_verdict}};
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        if (text_equal(parts[i].id, table->id))
            parts[i].print(output, table);
}
