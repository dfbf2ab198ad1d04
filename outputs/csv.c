/* csv.c - perf's CSV: a row for each counter, and one for each further metric. */
#include <math.h>
#include <string.h>

#include "outputs/common/csv_row.h"
#include "outputs/common/line.h"
#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "outputs/writers.h"

struct csv {
    struct line line;
    struct csv_row row;
};

static bool has_spread(const struct cstat_output *output)
{
    return output->report->repeat > 1;
}

static int csv_open(struct cstat_output *output)
{
    struct csv *csv = output->state;
    csv->row = csv_row_for(output);
    value_print_file_heading(output);
    return 0;
}

static void csv_print_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    struct csv *csv = output->state;
    char number[NUMBER_MAX];
    line_take_counter(output, counter);
    csv_add_prefix(&csv->row, output, csv->line.round, counter->place->label, counter->cpu_count);
    value_format_counter(number, counter, counter->decimals);
    csv_add_text(&csv->row, number);
    csv_add_text(&csv->row, counter->unit);
    csv_add_text(&csv->row, counter->name);
    if (output->report->has_cgroups)
        csv_add_text(&csv->row, counter->cgroup ? counter->cgroup : "");
    if (has_spread(output)) {
        stpcpy(number + number_format_fixed(number, counter->spread, 2), "%");
        csv_add_text(&csv->row, isnan(counter->spread) ? "" : number);
    }
    csv_add_count(&csv->row, counter->running_ns);
    csv_add_fixed(&csv->row, counter->percent_running, 2);
}

static void start_further_row(const struct cstat_output *output, struct csv *csv)
{
    enum { COUNTER_FIELDS = 5 };
    csv_end_row(&csv->row);
    csv_add_prefix(&csv->row, output, csv->line.round, csv->line.place.label,
                   csv->line.counter.cpu_count);
    for (int i = COUNTER_FIELDS + output->report->has_cgroups + has_spread(output); i > 0; i--)
        csv_add_text(&csv->row, "");
}

static void csv_print_metric(struct cstat_output *output, const struct cstat_metric *metric)
{
    struct csv *csv = output->state;
    if (!metric->known)
        return;
    if (csv->line.metrics_known++)
        start_further_row(output, csv);
    csv_add_fixed(&csv->row, metric->shown_value, metric->decimals);
    csv_add_text(&csv->row, metric->shown_unit);
}

static void csv_new_line(struct cstat_output *output)
{
    struct csv *csv = output->state;
    if (!csv->line.metrics_known) {
        csv_add_text(&csv->row, "");
        csv_add_text(&csv->row, "");
    }
    csv_end_row(&csv->row);
    line_end(&csv->line);
}

const struct cstat_writer csv_writer = {
    CSTAT_WRITER_HEADER,
    .name = "csv",
    .help = "perf's CSV, a row for each counter (-x SEP)",
    .flags = CSTAT_FIXED_FIELDS,
    .state_size = sizeof(struct csv),
    .open = csv_open,
    .close = line_close,
    .begin_round = line_begin_round,
    .print_counter = csv_print_counter,
    .print_metric = csv_print_metric,
    .new_line = csv_new_line,
    .print_table = table_print_csv,
};
