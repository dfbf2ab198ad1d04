/* ndjson.c - typed JSON, an object on each line. docs/ndjson-1.schema.json describes it. */
#include <math.h>

#include "outputs/common/json_text.h"
#include "outputs/common/line.h"
#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "outputs/writers.h"

#define SCHEMA_VERSION 1

struct ndjson {
    struct line line;
    struct cstat_round exit; /* of the first run that failed, or else the last */
};

static struct json_object start_object(const struct cstat_output *output, const char *type)
{
    struct json_object object = {.stream = output->stream, .is_compact = true};
    json_add_string(&object, "type", type);
    return object;
}

static void add_null(struct json_object *object, const char *key)
{
    json_add_number(object, key, NULL);
}

static void add_count_if(struct json_object *object, const char *key, bool known, uint64_t count)
{
    char number[NUMBER_MAX];
    number_format_count(number, count);
    json_add_number(object, key, known ? number : NULL);
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static void add_machine(struct json_object *report, const struct cstat_machine *machine)
{
    struct json_object object = json_add_inner(report, "machine");
    json_add_string(&object, "hostname", or_null(machine->hostname));
    json_add_string(&object, "kernel", or_null(machine->kernel));
    json_add_string(&object, "architecture", or_null(machine->architecture));
    json_add_string(&object, "cpu_model", or_null(machine->cpu_model));
    add_count_if(&object, "cpus", machine->cpu_count, machine->cpu_count);
    json_end_inner(&object);
}

static int ndjson_open(struct cstat_output *output)
{
    const struct cstat_report *report = output->report;
    const char *aggregation = value_place_format(report, report->aggregation).key;
    char time[NUMBER_MAX];
    struct json_object object = start_object(output, "report");
    json_add_count(&object, "schema_version", SCHEMA_VERSION);
    json_add_string(&object, "cstat_version", report->cstat_version);
    json_add_string(&object, "started_at",
                    report->started_at_ns ? value_start_time(time, report) : NULL);
    json_add_string(&object, "title", report->title);
    json_add_string(&object, "command", report->command);
    json_add_string(&object, "aggregation", aggregation ? aggregation : "global");
    json_add_count(&object, "repeat", report->repeat);
    add_count_if(&object, "interval_ms", report->interval_ms, report->interval_ms);
    add_machine(&object, report->machine);
    json_end_object(&object);
    return 0;
}

static void add_exit(struct json_object *parent, const struct cstat_round *round)
{
    if (!round->has_exit) {
        add_null(parent, "exit");
        return;
    }
    struct json_object object = json_add_inner(parent, "exit");
    json_add_count(&object, "status", (uint64_t)round->exit_status);
    add_count_if(&object, "signal", round->exit_signal, (uint64_t)round->exit_signal);
    json_add_flag(&object, "timed_out", round->timed_out);
    json_end_inner(&object);
}

static int ndjson_close(struct cstat_output *output)
{
    const struct ndjson *ndjson = output->state;
    struct json_object object = start_object(output, "end");
    add_exit(&object, &ndjson->exit);
    json_end_object(&object);
    return line_close(output);
}

static void add_place(const struct cstat_output *output, struct json_object *parent,
                      const struct cstat_place *place)
{
    if (!place || place->kind == CSTAT_AGGR_GLOBAL) {
        add_null(parent, "place");
        return;
    }

    struct json_object object = json_add_inner(parent, "place");
    json_add_string(&object, "kind", value_place_format(output->report, place->kind).key);
    json_add_string(&object, "label", place->label);
    for (uint32_t i = 0; i < place->label_count; i++) {
        const struct cstat_label *label = place->labels[i];
        if (label->text)
            json_add_string(&object, label->key, label->text);
        else
            json_add_count(&object, label->key, (uint64_t)label->number);
    }
    json_end_inner(&object);
}

/* Each object names its round, so that it can be used without its neighbours. */
static struct json_object start_in_round(const struct cstat_output *output, const char *type)
{
    static const char kinds[][9] = {[CSTAT_ROUND_TOTAL] = "total",
                                    [CSTAT_ROUND_INTERVAL] = "interval",
                                    [CSTAT_ROUND_RUN] = "run"};
    const struct cstat_round *round = ((const struct line *)output->state)->round;
    struct json_object object = start_object(output, type);
    if (!round)
        return object;
    json_add_string(&object, "round", kinds[round->kind]);
    add_count_if(&object, "run", round->kind != CSTAT_ROUND_TOTAL, round->run);
    add_count_if(&object, "time_ns", round->kind == CSTAT_ROUND_INTERVAL, round->time_ns);
    return object;
}

static void ndjson_end_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct ndjson *ndjson = output->state;
    struct json_object object = start_in_round(output, "round");
    add_count_if(&object, "runs", round->kind == CSTAT_ROUND_TOTAL, round->run);
    add_count_if(&object, "failed_runs", round->kind == CSTAT_ROUND_TOTAL, round->failed_runs);
    json_add_count(&object, "elapsed_ns", round->elapsed_ns);
    json_add_count(&object, "counted_ns", round->elapsed_ns - round->paused_ns);
    json_add_real(&object, "elapsed_error_ns",
                  value_has_spread(round) ? round->elapsed_error_ns : NAN);
    add_count_if(&object, "user_ns", round->has_usage, round->user_ns);
    add_count_if(&object, "system_ns", round->has_usage, round->system_ns);
    add_count_if(&object, "peak_memory_bytes", round->has_usage, round->peak_memory_bytes);
    add_exit(&object, round);
    json_end_object(&object);
    if (round->has_exit && !ndjson->exit.exit_status)
        ndjson->exit = *round;
    ndjson->line.round = NULL;
}

static struct json_object start_value(const struct cstat_output *output, const char *type,
                                      const char *name, const char *unit)
{
    const struct line *line = output->state;
    struct json_object object = start_in_round(output, type);
    add_place(output, &object, &line->place);
    json_add_string(&object, "cgroup", line->counter.cgroup);
    json_add_string(&object, "name", name);
    json_add_string(&object, "unit", unit);
    return object;
}

static void ndjson_print_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    const struct line *line = output->state;
    const bool known = value_is_known(counter);
    char number[NUMBER_MAX];
    line_take_counter(output, counter);
    struct json_object object = start_value(output, "counter", counter->name, counter->unit);
    json_add_number(&object, "value", value_precise_counter(number, counter));
    json_add_string(&object, "status", value_status_name(counter->status));
    json_add_string(&object, "reason", known ? or_null(counter->reason) : counter->reason);
    add_count_if(&object, "count", known, counter->count);
    add_count_if(&object, "raw_count", known, counter->raw_count);
    json_add_real(&object, "scale", counter->scale);
    json_add_count(&object, "enabled_ns", counter->enabled_ns);
    json_add_count(&object, "running_ns", counter->running_ns);
    json_add_real(&object, "spread_percent",
                  known && value_has_spread(line->round) ? counter->spread : NAN);
    json_add_count(&object, "members", counter->cpu_count);
    json_add_flag(&object, "is_maximum", counter->is_maximum);
    json_end_object(&object);
}

static void ndjson_print_metric(struct cstat_output *output, const struct cstat_metric *metric)
{
    static const char ratings[][11] = {[CSTAT_GOOD] = "good",
                                       [CSTAT_LESS_GOOD] = "less_good",
                                       [CSTAT_NEARLY_BAD] = "nearly_bad",
                                       [CSTAT_BAD] = "bad"};
    const struct line *line = output->state;
    const bool known = metric->known && isfinite(metric->value);
    struct json_object object = start_value(output, "metric", metric->name, metric->unit);
    json_add_real(&object, "value", known ? metric->value : NAN);
    json_add_string(&object, "status", known ? "computed" : "not_computed");
    json_add_string(&object, "reason", known ? NULL : "a count that it needs is missing or zero");
    json_add_string(&object, "counter", line->round->counters[line->counter.column]->name);
    json_add_string(&object, "rating", known ? or_null(ratings[metric->rating]) : NULL);
    json_add_flag(&object, "implausible", known && metric->implausible);
    json_add_flag(&object, "distorted", known && metric->distorted);
    json_end_object(&object);
}

static void ndjson_new_line(struct cstat_output *output)
{
    line_end(output->state);
}

static void print_table_heading(const struct cstat_output *output, const struct cstat_table *table)
{
    static const char types[][8] = {[CSTAT_TEXT] = "text",
                                    [CSTAT_COUNT] = "count",
                                    [CSTAT_INTEGER] = "integer",
                                    [CSTAT_REAL] = "real",
                                    [CSTAT_FLAG] = "flag"};
    struct json_object object = start_object(output, "table");
    json_add_string(&object, "table", table->id);
    json_add_string(&object, "title", table->title);
    struct json_object columns = json_add_inner(&object, "columns");
    for (uint32_t i = 0; i < table->column_count; i++) {
        struct json_object column = json_add_inner(&columns, table->columns[i]->id);
        json_add_string(&column, "title", table->columns[i]->title);
        json_add_string(&column, "unit", table->columns[i]->unit);
        json_add_string(&column, "type", types[table->columns[i]->type]);
        json_end_inner(&column);
    }
    json_end_inner(&columns);
    json_end_object(&object);
}

static void ndjson_print_table(struct cstat_output *output, const struct cstat_table *table)
{
    struct line *line = output->state;
    if (table_changes_shape(table, table->title, &line->table_shape))
        print_table_heading(output, table);
    for (uint32_t row = 0; row < table->row_count; row++) {
        struct json_object object = start_in_round(output, "row");
        json_add_string(&object, "table", table->id);
        add_place(output, &object, table->place);
        json_add_string(&object, "cgroup", table->cgroup);
        struct json_object values = json_add_inner(&object, "values");
        json_add_cells(&values, table, row);
        json_end_inner(&values);
        json_end_object(&object);
    }
}

static void ndjson_print_note(struct cstat_output *output, const struct cstat_note *note)
{
    struct json_object object = start_object(output, "note");
    json_add_string(&object, "kind", value_note_kind_name(note->kind));
    json_add_string(&object, "text", note->text);
    json_add_count(&object, "time_ns", note->time_ns);
    json_end_object(&object);
}

const struct cstat_writer ndjson_writer = {
    CSTAT_WRITER_HEADER,
    .name = "ndjson",
    .help = "typed JSON with everything, an object on each line",
    .flags = CSTAT_WANTS_RUNS | CSTAT_WANTS_MACHINE,
    .state_size = sizeof(struct ndjson),
    .open = ndjson_open,
    .close = ndjson_close,
    .begin_round = line_begin_round,
    .end_round = ndjson_end_round,
    .print_counter = ndjson_print_counter,
    .print_metric = ndjson_print_metric,
    .new_line = ndjson_new_line,
    .print_table = ndjson_print_table,
    .print_note = ndjson_print_note,
};
