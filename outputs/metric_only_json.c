/* metric_only_json.c - perf's metric-only JSON: an object for each place, keyed by title. */
#include "outputs/common/json_text.h"
#include "outputs/common/line.h"
#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "outputs/writers.h"

static void print_line(struct cstat_output *output)
{
    struct line *line = output->state;
    const struct cstat_round *round = line->round;
    struct json_object object = {.stream = output->stream};
    json_add_prefix(&object, output, round, &line->place, line->counter.cpu_count);
    if (output->report->has_cgroups)
        json_add_string(&object, "cgroup", line->counter.cgroup ? line->counter.cgroup : "");
    for (uint32_t column = 0; column < round->metric_columns; column++) {
        const struct cstat_metric *metric = line_metric(line, column);
        char number[NUMBER_MAX];
        if (metric)
            number_format_fixed(number, metric->value, (int)metric->decimals);
        json_add_string(&object, round->metrics[column]->title, metric ? number : "");
    }
    if (!round->metric_columns)
        json_add_string(&object, "metric-value", "none");
    json_end_object(&object);
    line_end(line);
}

const struct cstat_writer metric_only_json_writer = {
    CSTAT_WRITER_HEADER,
    .name = "metric-only-json",
    .help = "metrics as JSON keys (--metric-only -j)",
    .order = CSTAT_ORDER_BY_PLACE,
    .flags = CSTAT_METRICS_ONLY | CSTAT_FIXED_FIELDS,
    .state_size = sizeof(struct line),
    .close = line_close,
    .begin_round = line_begin_round,
    .print_counter = line_take_counter,
    .print_metric = line_take_metric_cell,
    .new_line = print_line,
    .print_table = table_print_json,
};
