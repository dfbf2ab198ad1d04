/* metric_only_csv.c - perf's metric-only CSV: a header, then a row for each place. */
#include "outputs/common/csv_row.h"
#include "outputs/common/line.h"
#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "outputs/writers.h"

struct metric_csv {
    struct line line;
    bool has_header;
    uint32_t header_columns;
};

static int open_csv(struct cstat_output *output)
{
    value_print_file_heading(output);
    return 0;
}

/* perf ends every field with the separator, the last one too. */
static void end_row(struct csv_row *row)
{
    csv_add_text(row, "");
    csv_end_row(row);
}

static void print_header(const struct cstat_output *output, const struct cstat_round *round)
{
    const struct cstat_report *report = output->report;
    const struct place_format format = value_place_format(report, report->aggregation);
    struct csv_row row = csv_row_for(output);
    if (report->interval_ms || (report->has_summary && output->label_summary))
        csv_add_text(&row, "time");
    if (format.heading)
        csv_add_text(&row, format.heading);
    if (format.has_cpu_count)
        csv_add_text(&row, "cpus");
    if (report->has_cgroups)
        csv_add_text(&row, "cgroup");
    for (uint32_t column = 0; column < round->metric_columns; column++)
        csv_add_text(&row, round->metrics[column]->title);
    end_row(&row);
}

static void begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct metric_csv *csv = output->state;
    line_begin_round(output, round);
    if (!csv->has_header || csv->header_columns != round->metric_columns)
        print_header(output, round);
    csv->has_header = true;
    csv->header_columns = round->metric_columns;
}

static void print_line(struct cstat_output *output)
{
    struct line *line = output->state;
    struct csv_row row = csv_row_for(output);
    csv_add_prefix(&row, output, line->round, line->place.label, line->counter.cpu_count);
    if (output->report->has_cgroups)
        csv_add_text(&row, line->counter.cgroup ? line->counter.cgroup : "");
    for (uint32_t column = 0; column < line->round->metric_columns; column++) {
        const struct cstat_metric *metric = line_metric(line, column);
        if (metric)
            csv_add_fixed(&row, metric->value, metric->decimals);
        else
            csv_add_text(&row, "");
    }
    end_row(&row);
    line_end(line);
}

const struct cstat_writer metric_only_csv_writer = {
    CSTAT_WRITER_HEADER,
    .name = "metric-only-csv",
    .help = "metrics as CSV columns (--metric-only -x SEP)",
    .order = CSTAT_ORDER_BY_PLACE,
    .flags = CSTAT_METRICS_ONLY | CSTAT_FIXED_FIELDS,
    .state_size = sizeof(struct metric_csv),
    .open = open_csv,
    .close = line_close,
    .begin_round = begin_round,
    .print_counter = line_take_counter,
    .print_metric = line_take_metric_cell,
    .new_line = print_line,
    .print_table = table_print_csv,
};
