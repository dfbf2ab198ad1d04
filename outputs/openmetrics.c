/* openmetrics.c - the text that Prometheus gathers. Names of events and metrics are labels, since
 * they may hold anything; a family's name gives the base unit. */
#include <math.h>
#include <sys/param.h>

#include "outputs/common/exposition.h"
#include "outputs/common/histograms.h"
#include "outputs/common/line.h"
#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "outputs/writers.h"
#include "util/clock.h"
#include "util/text.h"

/* Threads come and go, and their series must not pile up in a cstat that runs for months. */
#define IDLE_THREAD_NS (600 * NS_PER_SECOND)
#define MOST_NOTES 16U

struct openmetrics {
    struct line line;
    struct exposition exposition;
    struct histograms histograms;
    struct buffer name, labels;
    uint64_t elapsed_ns, paused_ns; /* of all intervals so far */
    bool has_sums;                  /* of intervals or runs, which a total must not take back */
    bool has_usage;
    uint64_t user_ns, system_ns, peak_memory_bytes; /* of the runs that have ended */
    struct notes {
        uint32_t count;
        struct buffer labels[MOST_NOTES]; /* the last place goes to the latest note */
    } notes[CSTAT_NOTE_LOST + 1];
    bool has_exit;
    int32_t exit_status; /* of the first run that failed */
    bool is_printed;
};

static const struct base_unit {
    char unit[9];
    char suffix[18];
    double factor;
} base_units[] = {
    {"", "", 1},
    {"s", "_seconds", 1},
    {"sec", "_seconds", 1},
    {"seconds", "_seconds", 1},
    {"ms", "_seconds", 1e-3},
    {"msec", "_seconds", 1e-3},
    {"us", "_seconds", 1e-6},
    {"usec", "_seconds", 1e-6},
    {"ns", "_seconds", 1e-9},
    {"nsec", "_seconds", 1e-9},
    {"bytes", "_bytes", 1},
    {"Bytes", "_bytes", 1},
    {"KB", "_bytes", 1e3},
    {"MB", "_bytes", 1e6},
    {"GB", "_bytes", 1e9},
    {"KiB", "_bytes", 0x1p10},
    {"MiB", "_bytes", 0x1p20},
    {"GiB", "_bytes", 0x1p30},
    {"Joules", "_joules", 1},
    {"Watts", "_watts", 1},
    {"%", "_ratio", 1e-2},
    {"Hz", "_hertz", 1},
    {"MHz", "_hertz", 1e6},
    {"GHz", "_hertz", 1e9},
    {"/sec", "_per_second", 1},
    {"MB/s", "_bytes_per_second", 1e6},
    {"MB/sec", "_bytes_per_second", 1e6},
    {"GB/s", "_bytes_per_second", 1e9},
    {"GB/sec", "_bytes_per_second", 1e9},
};

/* A unit without a base unit becomes a label. */
static const struct base_unit *find_base_unit(const char *unit, struct buffer *labels)
{
    for (size_t i = 0; i < ARRAY_SIZE(base_units); i++)
        if (text_equal(base_units[i].unit, unit))
            return &base_units[i];
    exposition_add_label(labels, "unit", unit);
    return &base_units[0];
}

static void add_place_labels(struct buffer *labels, const struct cstat_place *place)
{
    char number[NUMBER_MAX];
    for (uint32_t i = 0; i < place->label_count; i++) {
        const struct cstat_label *label = place->labels[i];
        number_format_count(number, (uint64_t)label->number);
        exposition_add_label(labels, place->comm && label->text ? "thread" : label->key,
                             label->text ? label->text : number);
    }
}

static struct buffer *start_labels(struct openmetrics *state, const char *kind, const char *name)
{
    state->labels.length = 0;
    exposition_add_label(&state->labels, kind, name);
    add_place_labels(&state->labels, &state->line.place);
    if (state->line.counter.cgroup)
        exposition_add_label(&state->labels, "cgroup", state->line.counter.cgroup);
    return &state->labels;
}

/* The sample with the current labels, in the family whose name has these three parts. */
static struct sample *find_sample(struct openmetrics *state, const char *stem, const char *suffix,
                                  const char *ending, const char *help)
{
    state->name.length = 0;
    buffer_append_text(&state->name, stem);
    buffer_append_text(&state->name, suffix);
    buffer_append_text(&state->name, ending);
    state->is_printed = false;
    return exposition_sample(&state->exposition, buffer_text(&state->name), help,
                             buffer_text(&state->labels));
}

static void set_gauge(struct openmetrics *state, const char *name, const char *help, double value)
{
    find_sample(state, name, "", "", help)->real = value;
}

/* A running sum after this round. The total that follows others stands for all their runs, and adds
 * only what they left out: --interval-count hides intervals. */
static uint64_t sum_after(const struct openmetrics *state, uint64_t sum, uint64_t value,
                          double mean)
{
    const struct cstat_round *round = state->line.round;
    if (round->kind != CSTAT_ROUND_TOTAL || !state->has_sums)
        return sum + value;
    const double all_runs = mean * round->run;
    return MAX(sum, round->run > 1 && all_runs < 0x1p53 ? (uint64_t)(all_runs + 0.5)
                                                        : value * round->run);
}

static uint64_t time_after(const struct openmetrics *state, uint64_t sum_ns, uint64_t ns)
{
    return sum_after(state, sum_ns, ns, (double)ns);
}

static void openmetrics_begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct openmetrics *state = output->state;
    line_begin_round(output, round);
    state->has_sums |= round->kind != CSTAT_ROUND_TOTAL;
    state->elapsed_ns = time_after(state, state->elapsed_ns, round->elapsed_ns);
    state->paused_ns = time_after(state, state->paused_ns, round->paused_ns);
    if (round->kind == CSTAT_ROUND_TOTAL)
        histograms_free(&state->histograms);
    exposition_begin(&state->exposition, state->elapsed_ns);
}

static void add_value(struct openmetrics *state, const struct cstat_counter *counter,
                      bool is_fleeting)
{
    const struct base_unit *base = find_base_unit(counter->unit, &state->labels);
    /* The status gauge lasts for one interval, so the running sum needs a label of its own. */
    if (counter->status == CSTAT_DISTORTED)
        exposition_add_label(&state->labels, "distorted", "true");
    if (counter->percentile) {
        find_sample(state, "cstat_event_percentile", base->suffix, "",
                    "A percentile of the last interval, or of all runs.")
            ->real = counter->value * base->factor;
        return;
    }
    struct sample *sample =
        counter->is_maximum
            ? find_sample(state, "cstat_event_peak", base->suffix, "", "The largest value seen.")
            : find_sample(state, *base->suffix ? "cstat_event" : "cstat_events", base->suffix,
                          "_total",
                          "The sum since cstat started; for the total of -r, the mean of a run.");
    const bool is_sum = !counter->is_maximum;
    const bool is_mean = value_has_spread(state->line.round) && !(is_sum && state->has_sums);
    const double factor = counter->scale * base->factor;
    sample->is_fleeting = is_fleeting;
    sample->count =
        is_sum ? sum_after(state, sample->count, counter->count, counter->value / counter->scale)
               : counter->count;
    sample->is_exact = factor == 1 && !is_mean;
    sample->real = is_mean ? counter->value * base->factor : (double)sample->count * factor;
    if (counter->place->kind == CSTAT_AGGR_THREAD || counter->place->kind == CSTAT_AGGR_OTHER)
        sample->expires_ns = state->elapsed_ns + IDLE_THREAD_NS;
}

static void openmetrics_print_counter(struct cstat_output *output,
                                      const struct cstat_counter *counter)
{
    struct openmetrics *state = output->state;
    line_take_counter(output, counter);
    struct buffer *labels = start_labels(state, "event", counter->name);
    const size_t common = labels->length;
    if (counter->running_ns != counter->enabled_ns)
        set_gauge(state, "cstat_event_running_ratio",
                  "The share of the time that it was counting, where that is not all.",
                  counter->percent_running / 100);
    if (value_is_known(counter) && value_has_spread(state->line.round) && !isnan(counter->spread))
        set_gauge(state, "cstat_event_spread_ratio",
                  "The standard error over runs, as a share of the mean.", counter->spread / 100);
    if (value_is_known(counter))
        add_value(state, counter, output->report->cgroups_come_and_go);
    if (counter->status == CSTAT_COUNTED)
        return;
    labels->length = common;
    exposition_add_label(labels, "status", value_status_name(counter->status));
    exposition_add_label(labels, "reason", counter->reason);
    set_gauge(state, "cstat_event_status", "An event whose value is missing or distorted.", 1);
}

static void openmetrics_print_metric(struct cstat_output *output, const struct cstat_metric *metric)
{
    struct openmetrics *state = output->state;
    if (!metric->known)
        return;
    const struct base_unit *base =
        find_base_unit(metric->unit, start_labels(state, "metric", metric->name));
    if (metric->distorted)
        exposition_add_label(&state->labels, "distorted", "true");
    find_sample(state, "cstat_metric", base->suffix, "", "Derived from the last interval or run.")
        ->real = metric->value * base->factor;
}

static void openmetrics_new_line(struct cstat_output *output)
{
    line_end(output->state);
}

/* They cover the same runs as the sums do. */
static void set_usage_gauges(struct openmetrics *state, const struct cstat_round *round)
{
    if (round->has_usage) {
        state->has_usage = true;
        state->user_ns = time_after(state, state->user_ns, round->user_ns);
        state->system_ns = time_after(state, state->system_ns, round->system_ns);
        state->peak_memory_bytes = MAX(state->peak_memory_bytes, round->peak_memory_bytes);
    }
    if (!state->has_usage)
        return;
    set_gauge(state, "cstat_user_seconds", "The command's user time.",
              (double)state->user_ns / NS_PER_SECOND);
    set_gauge(state, "cstat_system_seconds", "The command's system time.",
              (double)state->system_ns / NS_PER_SECOND);
    set_gauge(state, "cstat_peak_memory_bytes", "The command's peak resident memory.",
              (double)state->peak_memory_bytes);
}

static void set_run_gauges(struct openmetrics *state, const struct cstat_round *round)
{
    state->labels.length = 0;
    set_gauge(state, "cstat_elapsed_seconds", "The time that the sums cover.",
              (double)state->elapsed_ns / NS_PER_SECOND);
    if (state->paused_ns)
        set_gauge(state, "cstat_counted_seconds", "Of that, the time in which counting was on.",
                  ((double)state->elapsed_ns - (double)state->paused_ns) / NS_PER_SECOND);
    if (round->kind == CSTAT_ROUND_TOTAL)
        set_gauge(state, "cstat_runs", "The number of runs.", round->run);
    state->has_exit |= round->has_exit;
    if (round->has_exit && !state->exit_status)
        state->exit_status = round->exit_status;
    if (state->has_exit)
        set_gauge(state, "cstat_exit_status", "The exit status of the first run that failed, or 0.",
                  state->exit_status);
    set_usage_gauges(state, round);
}

static void print_info(const struct cstat_output *output)
{
    AUTO_BUFFER struct buffer labels = {0};
    exposition_add_label(&labels, "version", output->report->cstat_version);
    exposition_add_label(&labels, "target", output->report->title);
    fprintf(output->stream,
            "# HELP cstat_target What is measured, and by which cstat.\n"
            "# TYPE cstat_target gauge\ncstat_target{%s} 1\n",
            buffer_text(&labels));
}

static void print_notes(FILE *stream, const struct openmetrics *state)
{
    const char *heading =
        "# HELP cstat_notes 1 for a remark; the latest also counts those left out.\n"
        "# TYPE cstat_notes gauge\n";
    for (size_t kind = 0; kind < ARRAY_SIZE(state->notes); kind++) {
        const struct notes *notes = &state->notes[kind];
        for (uint32_t i = 0; i < MIN(notes->count, MOST_NOTES); i++, heading = "")
            fprintf(stream, "%scstat_notes{%.*s} %u\n", heading, (int)notes->labels[i].length,
                    notes->labels[i].data, i + 1 < MOST_NOTES ? 1 : notes->count - i);
    }
}

/* node_exporter reads files of this name, and takes only Prometheus's own spelling of a type. */
static void print_all(struct cstat_output *output)
{
    struct openmetrics *state = output->state;
    print_info(output);
    print_notes(output->stream, state);
    histograms_print_exposition(&state->histograms, output->stream);
    exposition_print(&state->exposition, output->stream,
                     output->path && text_ends_with(output->path, ".prom"));
    state->is_printed = true;
}

static void openmetrics_end_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct openmetrics *state = output->state;
    set_run_gauges(state, round);
    /* No parser takes two texts in a row, so a pipe gets one, at the end. */
    if (round->kind != CSTAT_ROUND_TOTAL && (output->replaces || output->is_terminal))
        print_all(output);
    state->line.round = NULL;
}

/* Text is for labels, but for prose and the unit, which the name has. */
static bool names_row(const struct cstat_column *column)
{
    return column->type == CSTAT_TEXT && !text_equal(column->id, "unit") &&
           !text_equal(column->id, "sentence") && !text_equal(column->id, "meaning") &&
           !text_equal(column->id, "advice");
}

static void label_row(struct buffer *labels, const struct cstat_table *table, uint32_t row)
{
    labels->length = 0;
    exposition_add_label(labels, "table", table->id);
    if (table->place)
        add_place_labels(labels, table->place);
    if (table->cgroup)
        exposition_add_label(labels, "cgroup", table->cgroup);
    for (uint32_t i = 0; i < table->column_count; i++)
        if (names_row(table->columns[i]) && *table_text(table, row, i))
            exposition_add_label(labels, table->columns[i]->id, table_text(table, row, i));
}

/* A real without a unit of its own is in that of its row, if the table has such a column. */
static const char *unit_of_cell(const struct cstat_table *table, uint32_t row, uint32_t index)
{
    const struct cstat_column *column = table->columns[index];
    return *column->unit || column->type != CSTAT_REAL ? column->unit
                                                       : table_text_of(table, row, "unit");
}

static void set_row_gauges(struct openmetrics *state, const struct cstat_table *table, uint32_t row)
{
    label_row(&state->labels, table, row);
    const size_t common = state->labels.length;
    bool has_numbers = false;
    const char *help = "A cell of a table, or 1 for a row that holds only text.";
    for (uint32_t i = 0; i < table->column_count; i++) {
        const double value = table_number(table, row, i);
        has_numbers |= table->columns[i]->type != CSTAT_TEXT;
        if (isnan(value))
            continue;
        state->labels.length = common;
        exposition_add_label(&state->labels, "column", table->columns[i]->id);
        const struct base_unit *base = find_base_unit(unit_of_cell(table, row, i), &state->labels);
        find_sample(state, "cstat_table", base->suffix, "", help)->real = value * base->factor;
    }
    if (!has_numbers)
        set_gauge(state, "cstat_table", help, 1);
}

static char *label_histogram(const struct cstat_table *table, const char *counter)
{
    struct buffer labels = {0};
    exposition_add_label(&labels, "event", counter);
    if (table->place)
        add_place_labels(&labels, table->place);
    if (table->cgroup)
        exposition_add_label(&labels, "cgroup", table->cgroup);
    return buffer_release(&labels);
}

static void openmetrics_print_table(struct cstat_output *output, const struct cstat_table *table)
{
    struct openmetrics *state = output->state;
    if (histograms_add(&state->histograms, table, label_histogram))
        return;
    for (uint32_t row = 0; row < table->row_count && !table_lists_runs(table); row++)
        set_row_gauges(output->state, table, row);
}

static void openmetrics_print_note(struct cstat_output *output, const struct cstat_note *note)
{
    struct openmetrics *state = output->state;
    struct notes *notes = &state->notes[note->kind];
    struct buffer *labels = &notes->labels[MIN(notes->count, MOST_NOTES - 1)];
    notes->count++;
    labels->length = 0;
    exposition_add_label(labels, "kind", value_note_kind_name(note->kind));
    exposition_add_label(labels, "text", note->text);
    state->is_printed = false;
}

static int openmetrics_close(struct cstat_output *output)
{
    struct openmetrics *state = output->state;
    if (!state->is_printed)
        print_all(output);
    exposition_free(&state->exposition);
    histograms_free(&state->histograms);
    buffer_free(&state->name);
    buffer_free(&state->labels);
    for (size_t kind = 0; kind < ARRAY_SIZE(state->notes); kind++)
        for (size_t i = 0; i < MOST_NOTES; i++)
            buffer_free(&state->notes[kind].labels[i]);
    return line_close(output);
}

const struct cstat_writer openmetrics_writer = {
    CSTAT_WRITER_HEADER,
    .name = "openmetrics",
    .help = "for Prometheus; a file is replaced atomically at each interval",
    .flags = CSTAT_REPLACES_FILE | CSTAT_WANTS_EARLY_NOTES | CSTAT_SUMS_INTERVALS,
    .state_size = sizeof(struct openmetrics),
    .close = openmetrics_close,
    .begin_round = openmetrics_begin_round,
    .end_round = openmetrics_end_round,
    .print_counter = openmetrics_print_counter,
    .print_metric = openmetrics_print_metric,
    .new_line = openmetrics_new_line,
    .print_table = openmetrics_print_table,
    .print_note = openmetrics_print_note,
};
