/* hyperfine.c - the JSON and CSV files of hyperfine, for the scripts and trackers that read them.
 * They hold only times, in seconds: a result for each side of a comparison, or for the runs of -r.
 */
#include <math.h>
#include <signal.h>

#include "outputs/common/csv_row.h"
#include "outputs/common/json_text.h"
#include "outputs/common/scan_columns.h"
#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "outputs/writers.h"
#include "util/clock.h"
#include "util/statistics.h"
#include "util/text.h"

#define TIMED_OUT_STATUS (128 + SIGTERM)

struct timed_run {
    double elapsed, user, system; /* in seconds; NAN if unknown */
    int32_t status;
};

struct result {
    char *side, *command;
    string_list values; /* of the parameters; empty for a recording, which has none */
    VEC(struct timed_run) runs;
};

struct hyperfine {
    string_list parameters;
    VEC(struct result) results;
};

enum figure { MEAN, STDDEV, MEDIAN, USER, SYSTEM, MINIMUM, MAXIMUM, FIGURES };
static const char figure_names[FIGURES][8] = {"mean",   "stddev", "median", "user",
                                              "system", "min",    "max"};

static void hyperfine_end_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct hyperfine *state = output->state;
    const struct cstat_report *report = output->report;
    const bool is_lone_run = report->repeat == 1 && !state->results.length &&
                             (round->kind == CSTAT_ROUND_TOTAL || round->has_exit);
    if (round->kind != CSTAT_ROUND_RUN && !is_lone_run)
        return;
    if (!state->results.length)
        VEC_PUSH(&state->results)->command =
            xstrdup(report->command ? report->command : report->title);
    const uint64_t ns = round->kind == CSTAT_ROUND_INTERVAL ? round->time_ns : round->elapsed_ns;
    *VEC_PUSH(&state->results.items->runs) = (struct timed_run){
        .elapsed = (double)ns / NS_PER_SECOND,
        .user = round->has_usage ? (double)round->user_ns / NS_PER_SECOND : NAN,
        .system = round->has_usage ? (double)round->system_ns / NS_PER_SECOND : NAN,
        .status = round->timed_out ? TIMED_OUT_STATUS : round->exit_status,
    };
}

static void take_sides(struct hyperfine *state, const struct cstat_table *table)
{
    char number[NUMBER_MAX];
    for (uint32_t i = 0; i < table->column_count; i++)
        if (scan_is_parameter(table->columns[i]))
            string_list_add(&state->parameters, table->columns[i]->title);
    for (uint32_t row = 0; row < table->row_count; row++) {
        struct result *result = VEC_PUSH(&state->results);
        result->side = xstrdup(table_text_of(table, row, "side"));
        result->command = xstrdup(table_text_of(table, row, "name"));
        for (uint32_t i = 0; i < table->column_count; i++)
            if (scan_is_parameter(table->columns[i]) && table_cell(table, row, i)->known)
                string_list_add(&result->values, scan_parameter_text(number, table, row, i));
    }
}

/* The rows come in the order of the sides. */
static void take_runs(struct hyperfine *state, const struct cstat_table *table)
{
    const uint32_t side = table_find_column(table, "side");
    uint32_t row = 0;
    VEC_EACH (result, &state->results) {
        for (; row < table->row_count && text_equal(table_text(table, row, side), result->side);
             row++)
            *VEC_PUSH(&result->runs) = (struct timed_run){
                table_number_of(table, row, "elapsed") / NS_PER_SECOND,
                table_number_of(table, row, "user") / NS_PER_SECOND,
                table_number_of(table, row, "system") / NS_PER_SECOND,
                (int32_t)table_number_of(table, row, "exit_status"),
            };
    }
}

static void hyperfine_print_table(struct cstat_output *output, const struct cstat_table *table)
{
    if (text_equal(table->id, "compare_sides"))
        take_sides(output->state, table);
    else if (text_equal(table->id, "compare_usage"))
        take_runs(output->state, table);
}

/* Of a result that has a run. */
static void summarize(const struct result *result, double figures[FIGURES])
{
    const size_t count = result->runs.length;
    AUTO_FREE double *sorted = xcalloc(count, sizeof(*sorted));
    struct running_stats elapsed = {0}, user = {0}, system = {0};
    VEC_EACH (run, &result->runs) {
        sorted[run - result->runs.items] = run->elapsed;
        running_stats_add(&elapsed, run->elapsed);
        running_stats_add(&user, run->user);
        running_stats_add(&system, run->system);
    }
    values_sort(sorted, count);
    figures[MEAN] = elapsed.mean;
    figures[STDDEV] = count > 1 ? running_stats_deviation(&elapsed) : NAN;
    figures[MEDIAN] = values_quantile(sorted, count, 0.5);
    figures[USER] = user.mean;
    figures[SYSTEM] = system.mean;
    figures[MINIMUM] = sorted[0];
    figures[MAXIMUM] = sorted[count - 1];
}

/* A whole number gets a decimal point, as typed readers expect a float. */
static const char *format_seconds(char *out, double seconds, const char *unknown)
{
    if (!value_precise_real(out, seconds))
        return unknown;
    if (!strpbrk(out, ".e"))
        number_format_fixed(out, seconds, 1);
    return out;
}

static void print_json_result(FILE *stream, const struct hyperfine *state,
                              const struct result *result)
{
    char number[NUMBER_MAX];
    double figures[FIGURES];
    summarize(result, figures);
    fputs("\n    {\n      \"command\": ", stream);
    json_print_string(stream, result->command);
    for (enum figure figure = 0; figure < FIGURES; figure++)
        fprintf(stream, ",\n      \"%s\": %s", figure_names[figure],
                format_seconds(number, figures[figure], "null"));
    fputs(",\n      \"times\": [", stream);
    VEC_EACH (run, &result->runs)
        fprintf(stream, "%s\n        %s", run == result->runs.items ? "" : ",",
                format_seconds(number, run->elapsed, "null"));
    fputs("\n      ],\n      \"exit_codes\": [", stream);
    VEC_EACH (run, &result->runs)
        fprintf(stream, "%s\n        %d", run == result->runs.items ? "" : ",", run->status);
    fputs("\n      ]", stream);
    for (size_t i = 0; i < result->values.length; i++) {
        fputs(i ? ",\n        " : ",\n      \"parameters\": {\n        ", stream);
        json_print_string(stream, state->parameters.items[i]);
        fputs(": ", stream);
        json_print_string(stream, result->values.items[i]);
    }
    fputs(result->values.length ? "\n      }\n    }" : "\n    }", stream);
}

static void hyperfine_free(struct hyperfine *state)
{
    VEC_EACH (result, &state->results) {
        free(result->side);
        free(result->command);
        string_list_free(&result->values);
        VEC_FREE(&result->runs);
    }
    VEC_FREE(&state->results);
    string_list_free(&state->parameters);
}

static int hyperfine_json_close(struct cstat_output *output)
{
    struct hyperfine *state = output->state;
    const char *separator = "";
    fputs("{\n  \"results\": [", output->stream);
    VEC_EACH (result, &state->results) {
        if (!result->runs.length)
            continue;
        fputs(separator, output->stream);
        print_json_result(output->stream, state, result);
        separator = ",";
    }
    fputs("\n  ]\n}\n", output->stream);
    hyperfine_free(state);
    return 0;
}

static void print_csv_result(struct csv_row *row, const struct hyperfine *state,
                             const struct result *result)
{
    char number[NUMBER_MAX];
    double figures[FIGURES];
    summarize(result, figures);
    csv_add_text(row, result->command);
    for (enum figure figure = 0; figure < FIGURES; figure++)
        csv_add_text(row, format_seconds(number, figures[figure], ""));
    for (size_t i = 0; i < state->parameters.length; i++)
        csv_add_text(row, result->values.length ? result->values.items[i] : "");
    csv_end_row(row);
}

static int hyperfine_csv_close(struct cstat_output *output)
{
    struct hyperfine *state = output->state;
    struct csv_row row = {.stream = output->stream, .separator = ","};
    csv_add_text(&row, "command");
    for (enum figure figure = 0; figure < FIGURES; figure++)
        csv_add_text(&row, figure_names[figure]);
    VEC_EACH (parameter, &state->parameters) {
        AUTO_FREE char *title = xasprintf("parameter_%s", *parameter);
        csv_add_text(&row, title);
    }
    csv_end_row(&row);
    VEC_EACH (result, &state->results)
        if (result->runs.length)
            print_csv_result(&row, state, result);
    hyperfine_free(state);
    return 0;
}

#define HYPERFINE_WRITER                                                                           \
    CSTAT_WRITER_HEADER, .flags = CSTAT_WANTS_RUNS | CSTAT_FIXED_FIELDS | CSTAT_REPLACES_FILE,     \
                         .state_size = sizeof(struct hyperfine), .end_round = hyperfine_end_round, \
                         .print_table = hyperfine_print_table

const struct cstat_writer hyperfine_writer = {
    HYPERFINE_WRITER,
    .name = "hyperfine",
    .help = "the JSON of hyperfine --export-json: each run's time",
    .close = hyperfine_json_close,
};

const struct cstat_writer hyperfine_csv_writer = {
    HYPERFINE_WRITER,
    .name = "hyperfine-csv",
    .help = "the CSV of hyperfine --export-csv: a row of times for each command",
    .close = hyperfine_csv_close,
};
