/* json.c - perf's JSON: an object for each counter, and one for each further metric. */
#include <math.h>

#include "outputs/common/json_text.h"
#include "outputs/common/line.h"
#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "outputs/writers.h"

#define VALUE_DECIMALS 6

struct json {
    struct line line;
    struct json_object object;
};

static void start_object(const struct cstat_output *output, struct json *json)
{
    json->object.stream = output->stream;
    json_add_prefix(&json->object, output, json->line.round, &json->line.place,
                    json->line.counter.cpu_count);
}

static void json_print_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    struct json *json = output->state;
    struct json_object *object = &json->object;
    char value[NUMBER_MAX];
    line_take_counter(output, counter);
    start_object(output, json);
    value_format_counter(value, counter, VALUE_DECIMALS);
    json_add_string(object, "counter-value", value);
    json_add_string(object, "unit", counter->unit);
    json_add_string(object, "event", counter->name);
    if (output->report->has_cgroups)
        json_add_string(object, "cgroup", counter->cgroup ? counter->cgroup : "");
    if (output->report->repeat > 1 && !isnan(counter->spread))
        json_add_fixed(object, "variance", counter->spread, 2);
    json_add_count(object, "event-runtime", counter->running_ns);
    json_add_fixed(object, "pcnt-running", counter->percent_running, 2);
}

static void add_metric(struct json_object *object, double value, const char *unit)
{
    char number[NUMBER_MAX];
    number_format_fixed(number, value, VALUE_DECIMALS);
    json_add_string(object, "metric-value", number);
    json_add_string(object, "metric-unit", unit);
}

static void json_print_metric(struct cstat_output *output, const struct cstat_metric *metric)
{
    struct json *json = output->state;
    if (!metric->known)
        return;
    if (json->line.metrics_known++) {
        json_end_object(&json->object);
        start_object(output, json);
    }
    add_metric(&json->object, metric->shown_value, metric->shown_unit);
}

static void json_new_line(struct cstat_output *output)
{
    struct json *json = output->state;
    /* Readers expect the keys in every row. The empty unit says that there is no metric. */
    if (!json->line.metrics_known)
        add_metric(&json->object, 0, "");
    json_end_object(&json->object);
    line_end(&json->line);
}

const struct cstat_writer json_writer = {
    CSTAT_WRITER_HEADER,
    .name = "json",
    .help = "perf's JSON, an object for each counter (-j)",
    .flags = CSTAT_FIXED_FIELDS,
    .state_size = sizeof(struct json),
    .close = line_close,
    .begin_round = line_begin_round,
    .print_counter = json_print_counter,
    .print_metric = json_print_metric,
    .new_line = json_new_line,
    .print_table = table_print_json,
};
