/* std.c - perf's table for people: a line for each counter, with its metrics after a '#'. */
#include <sys/param.h>

#include "outputs/text/page.h"
#include "outputs/writers.h"
#include "util/text.h"

#define VALUE_WIDTH 18
#define UNIT_WIDTH 4
#define EVENT_WIDTH 32
#define CGROUP_WIDTH 16
#define METRIC_WIDTH 38
#define METRIC_VALUE_WIDTH 8
#define FURTHER_METRIC_INDENT 49
#define FURTHER_METRIC_INDENT_BY_CPU 57

struct std {
    struct page page;
    int unit_width;
};

static void std_begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct std *std = output->state;
    std->unit_width = UNIT_WIDTH;
    for (uint32_t i = 0; i < round->counter_columns; i++)
        std->unit_width = MAX(std->unit_width, (int)text_width(round->counters[i]->unit));
    if (!page_begin_round(output, round))
        return;
    page_print_prefix_heading(output);
    fprintf(output->stream, "%*s %*s events\n", VALUE_WIDTH, "counts", std->unit_width, "unit");
}

static void print_column(FILE *stream, const char *text, int width)
{
    putc_unlocked(' ', stream);
    page_print_left(stream, text, width);
}

static void std_print_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    const struct std *std = output->state;
    char value[NUMBER_MAX];
    line_take_counter(output, counter);
    page_print_prefix(output);
    value_format_counter(value, counter, counter->decimals);
    number_restyle(value, &std->page.numbers);
    page_print_right(output->stream, value, VALUE_WIDTH);
    print_column(output->stream, counter->unit, std->unit_width);
    print_column(output->stream, counter->name, EVENT_WIDTH);
    if (output->report->has_cgroups)
        print_column(output->stream, counter->cgroup ? counter->cgroup : "", CGROUP_WIDTH);
}

static void std_print_metric(struct cstat_output *output, const struct cstat_metric *metric)
{
    struct line *line = output->state;
    FILE *stream = output->stream;
    if (!metric->known)
        return;
    if (line->metrics_known++) {
        putc_unlocked('\n', stream);
        page_print_prefix(output);
        page_print_spaces(stream, output->report->aggregation == CSTAT_AGGR_CPU
                                      ? FURTHER_METRIC_INDENT_BY_CPU
                                      : FURTHER_METRIC_INDENT);
    }
    char number[NUMBER_MAX];
    const int suffix = (int)strlen(metric->shown_suffix);
    const int digits = (int)number_format_fixed(number, metric->shown_value, (int)metric->decimals);
    fputs_unlocked(" # ", stream);
    page_print_rated(output, metric, metric->shown_value, METRIC_VALUE_WIDTH - suffix);
    fputs_unlocked(metric->shown_suffix, stream);
    print_column(stream, metric->shown_unit,
                 METRIC_WIDTH - (int)strlen(" #  ") - MAX(METRIC_VALUE_WIDTH, digits + suffix));
    if (metric->implausible)
        fputs_unlocked("  (implausible)", stream);
    if (metric->distorted && line->counter.status != CSTAT_DISTORTED)
        fputs_unlocked("  (of a distorted count)", stream);
}

static void std_new_line(struct cstat_output *output)
{
    struct line *line = output->state;
    const struct cstat_counter *counter = &line->counter;
    if (!line->metrics_known)
        page_print_spaces(output->stream, METRIC_WIDTH);
    page_print_spread(output, counter->spread);
    if (counter->running_ns != counter->enabled_ns) {
        fputs_unlocked("  (", output->stream);
        page_print_fixed(output, counter->percent_running, 2, 0);
        fputs_unlocked("%)", output->stream);
    }
    if (counter->status == CSTAT_DISTORTED)
        fputs_unlocked(value_is_simulated(counter->name) ? "  (partial)" : "  (distorted)",
                       output->stream);
    putc_unlocked('\n', output->stream);
    line_end(line);
}

const struct cstat_writer std_writer = {
    CSTAT_WRITER_HEADER,
    .name = "std",
    .help = "perf's table for people (the default)",
    .flags = CSTAT_WANTS_SYSCALL_TABLE,
    .state_size = sizeof(struct std),
    .open = page_open,
    .close = page_close,
    .begin_round = std_begin_round,
    .end_round = page_end_round,
    .print_counter = std_print_counter,
    .print_metric = std_print_metric,
    .new_line = std_new_line,
    .print_table = page_print_table,
    .print_note = page_print_note,
};
