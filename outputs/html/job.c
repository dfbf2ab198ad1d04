/* job.c - a bar for each rank or host of a table "job_values", with the mean drawn across. */
#include <math.h>
#include <sys/param.h>

#include "outputs/common/tables.h"
#include "outputs/html/sections.h"

#define MOST_BARS 128

enum column { RANK, HOST, VALUE, DISTORTED, PARTIAL };

static char *name_member(const struct cstat_table *table, uint32_t row, bool in_full)
{
    const double rank = table_number(table, row, RANK);
    const char *host = table_text(table, row, HOST);
    if (isnan(rank))
        return xstrdup(host);
    return xasprintf("rank %.0f%s%s", rank, in_full ? " on " : "", in_full ? host : "");
}

static uint32_t find_largest(const struct cstat_table *table, uint32_t from, uint32_t to)
{
    uint32_t largest = from;
    for (uint32_t row = from; row < to; row++)
        if (table_number(table, row, VALUE) > table_number(table, largest, VALUE))
            largest = row;
    return largest;
}

/* Of many ranks, a bar stands for the largest of its neighbours, so that no slow one is lost. */
static void print_bars(FILE *stream, const struct cstat_table *table, const struct axis *axis,
                       uint32_t largest)
{
    const uint32_t count = table->row_count, bars = MIN(count, MOST_BARS);
    const double step = (PLOT_RIGHT - PLOT_LEFT) / bars;
    for (uint64_t bar = 0; bar < bars; bar++) {
        const uint32_t row = find_largest(table, (uint32_t)(bar * count / bars),
                                          (uint32_t)((bar + 1) * count / bars));
        const double value = table_number(table, row, VALUE);
        AUTO_FREE char *name = name_member(table, row, true);
        char number[NUMBER_MAX];
        fprintf(stream, "<path class=\"fill c%d\" d=\"M%.1f %gV%.1fh%.1fV%g\">", row == largest,
                PLOT_LEFT + step * ((double)bar + 0.1), PLOT_BOTTOM, axis_position(axis, value),
                step * 0.8, PLOT_BOTTOM);
        html_print_element(stream, "<title>", name, ": ");
        fprintf(stream, "%s</title></path>", prose_scaled(number, value, axis->scale));
    }
}

static void print_label(FILE *stream, const struct cstat_table *table, uint32_t row, bool is_last)
{
    AUTO_FREE char *name = name_member(table, row, false);
    fprintf(stream, "<text%s x=%g y=%g>", is_last ? " class=end" : "",
            is_last ? PLOT_RIGHT : PLOT_LEFT, PLOT_BOTTOM + 16);
    html_print_element(stream, "", name, "</text>");
}

void html_print_job_chart(FILE *stream, const struct cstat_table *table)
{
    const uint32_t largest = find_largest(table, 0, table->row_count);
    const double most = table_number(table, largest, VALUE);
    double mean = 0;
    for (uint32_t row = 0; row < table->row_count; row++)
        mean += table_number(table, row, VALUE) / table->row_count;
    const struct axis axis = axis_make(0, most, table->columns[VALUE]->unit, PLOT_BOTTOM, PLOT_TOP);
    AUTO_FREE char *name = name_member(table, largest, true);
    AUTO_FREE char *remark = xasprintf("%s: %.2f × the mean%s%s", name, most / mean,
                                       table_number(table, 0, DISTORTED) == 1 ? ", distorted" : "",
                                       table_number(table, 0, PARTIAL) == 1 ? ", partial" : "");
    html_begin_chart(stream, table->title, axis.scale.unit, remark, PLOT_BOTTOM + AXIS_HEIGHT);
    axis_print_vertical(stream, &axis);
    print_bars(stream, table, &axis, largest);
    fprintf(stream, "<path class=median d=\"M%g %.1fH%g\"/>", PLOT_LEFT, axis_position(&axis, mean),
            PLOT_RIGHT);
    print_label(stream, table, 0, false);
    print_label(stream, table, table->row_count - 1, true);
    html_end_chart(stream);
}

void html_print_job_section(FILE *stream, const char *charts)
{
    if (*charts)
        fprintf(
            stream,
            "<section id=job><h2>Balance<small>the first %d counters that differ: a bar for each "
            "rank or host, or for the largest of several, and a line at the mean</small></h2>\n"
            "<div class=charts>\n%s</div></section>\n",
            MOST_CHARTS, charts);
}
