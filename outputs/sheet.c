/* sheet.c - CSV for spreadsheets and data frames: a row for each run, interval and place, and a
 * column for each counter and metric. */
#include "outputs/common/grid.h"
#include "outputs/common/line.h"
#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "outputs/writers.h"
#include "util/text.h"

typedef VEC(uint32_t) column_map;

struct sheet {
    struct line line;
    struct grid grid;
    column_map counters, metrics; /* from the round's columns to the grid's */
    bool skips_round;
    bool shows_counted;   /* the time for which counting was on */
    bool has_row;         /* in this round */
    bool waits_for_end;   /* more columns may come */
    bool has_urgent_note; /* it is worth a row of its own, if no other is left */
};

static int sheet_open(struct cstat_output *output)
{
    struct sheet *sheet = output->state;
    const struct cstat_report *report = output->report;
    const bool is_ongoing = report->interval_ms || report->repeat == 0;
    sheet->grid.output = output;
    sheet->waits_for_end = report->counters_may_grow || !is_ongoing;
    return 0;
}

static void set_text(struct grid *grid, const char *title, const char *text)
{
    grid_set_text(grid, grid_column(grid, title, ""), text);
}

static void set_count(struct grid *grid, const char *title, const char *unit, bool known,
                      uint64_t count)
{
    char number[NUMBER_MAX];
    number_format_count(number, count);
    grid_set_number(grid, grid_column(grid, title, unit), known ? number : NULL);
}

static void set_seconds(struct grid *grid, const char *title, bool known, uint64_t ns)
{
    char number[NUMBER_MAX];
    number_format_seconds(number, ns);
    grid_set_number(grid, grid_column(grid, title, "s"), known ? number : NULL);
}

static void set_labels(struct grid *grid, const struct cstat_place *place)
{
    const char *key = grid->output->report->place_key;
    set_text(grid, key ? key : "place", place->label);
    for (uint32_t i = 0; i < place->label_count; i++) {
        const struct cstat_label *label = place->labels[i];
        if (label->text)
            set_text(grid, label->key, label->text);
        else
            set_count(grid, label->key, "", true, (uint64_t)label->number);
    }
}

static void set_place(struct grid *grid, enum cstat_aggregation kind,
                      const struct cstat_place *place)
{
    if (kind == CSTAT_AGGR_THREAD) {
        set_text(grid, "thread", place->comm);
        set_count(grid, "tid", "", place->tid >= 0, (uint64_t)place->tid);
        for (uint32_t i = 0; i < place->label_count; i++)
            if (text_equal(place->labels[i]->key, "rank"))
                set_count(grid, "rank", "", true, (uint64_t)place->labels[i]->number);
    } else if (kind == CSTAT_AGGR_CPU) {
        set_count(grid, "cpu", "", place->cpu >= 0, (uint64_t)place->cpu);
    } else if (kind == CSTAT_AGGR_OTHER) {
        set_labels(grid, place);
    } else if (kind != CSTAT_AGGR_GLOBAL) {
        set_text(grid, value_place_format(grid->output->report, kind).key, place->label);
    }
}

/* A rank or host has an elapsed time and a status of its own, which the round's are not. */
static bool has_rows_of_job(const struct cstat_report *report)
{
    return text_equal(report->place_key, "rank") || text_equal(report->place_key, "host");
}

/* The cells before the counters: which run, interval and place the row is about. */
static void set_subject(const struct cstat_output *output, struct sheet *sheet)
{
    const struct cstat_report *report = output->report;
    const struct line *line = &sheet->line;
    const struct cstat_round *round = line->round;
    const bool is_interval = round->kind == CSTAT_ROUND_INTERVAL;
    const bool is_mean = round->kind == CSTAT_ROUND_TOTAL && report->repeat != 1;
    struct grid *grid = &sheet->grid;
    if (report->interval_ms && report->has_summary)
        set_text(grid, "kind", is_interval ? "interval" : "summary");
    set_count(grid, "run", "", !is_mean, round->run);
    if (report->interval_ms)
        set_seconds(grid, "time", is_interval, round->time_ns);
    set_place(grid, report->aggregation, &line->place);
    if (value_place_format(report, report->aggregation).has_cpu_count)
        set_count(grid, "cpus", "", true, line->counter.cpu_count);
    if (report->has_cgroups)
        set_text(grid, "cgroup", line->counter.cgroup);
    set_seconds(grid, has_rows_of_job(report) ? "job elapsed" : "elapsed", true, round->elapsed_ns);
    sheet->shows_counted |= report->may_pause || round->paused_ns;
    if (sheet->shows_counted)
        set_seconds(grid, "counted", true, round->elapsed_ns - round->paused_ns);
}

/* The cells after the metrics. They are the whole command's, so rows by place do not repeat its
 * usage, which a sum would then count several times. */
static void set_ending(const struct cstat_output *output, struct sheet *sheet)
{
    const struct cstat_report *report = output->report;
    const struct cstat_round *round = sheet->line.round;
    struct grid *grid = &sheet->grid;
    if (!report->command)
        return;
    if (report->aggregation == CSTAT_AGGR_GLOBAL && !report->has_cgroups && !report->interval_ms) {
        set_seconds(grid, "user", round->has_usage, round->user_ns);
        set_seconds(grid, "system", round->has_usage, round->system_ns);
        set_count(grid, "peak memory", "bytes", round->has_usage, round->peak_memory_bytes);
    }
    set_count(grid, has_rows_of_job(report) ? "job exit status" : "exit status", "",
              round->has_exit, (uint64_t)round->exit_status);
}

/* A note is told once, and several runs may end in the same way. */
static void mark_ending(const struct cstat_output *output, struct sheet *sheet)
{
    const struct cstat_round *round = sheet->line.round;
    if (!output->report->command || output->report->repeat == 1 || !round->has_exit)
        return;
    AUTO_FREE char *killed = xasprintf("killed by signal %d", round->exit_signal);
    if (round->timed_out || round->exit_signal)
        grid_add_note(&sheet->grid, "this run", round->timed_out ? "timed out" : killed);
}

static void add_columns(struct grid *grid, column_map *map,
                        const struct cstat_series *const *series, uint32_t count)
{
    for (size_t i = map->length; i < count; i++) {
        const uint32_t column = grid_add_column(grid, series[i]->name, series[i]->unit);
        *VEC_PUSH(map) = column;
        if (series[i]->omits_zeros)
            grid_make_sparse(grid, column);
    }
}

/* Rows must add up, so a round that sums others is left out unless --summary asks for it. */
static bool repeats_other_rows(const struct cstat_report *report, enum cstat_round_kind kind)
{
    if (report->interval_ms)
        return kind == CSTAT_ROUND_RUN || (kind == CSTAT_ROUND_TOTAL && !report->has_summary);
    return kind == CSTAT_ROUND_TOTAL && report->repeat != 1;
}

static void sheet_begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct sheet *sheet = output->state;
    line_begin_round(output, round);
    sheet->skips_round = repeats_other_rows(output->report, round->kind);
    sheet->has_row = false;
}

static void start_row(const struct cstat_output *output, struct sheet *sheet)
{
    const struct cstat_round *round = sheet->line.round;
    set_subject(output, sheet);
    add_columns(&sheet->grid, &sheet->counters, round->counters, round->counter_columns);
    add_columns(&sheet->grid, &sheet->metrics, round->metrics, round->metric_columns);
    set_ending(output, sheet);
    mark_ending(output, sheet);
    if (!round->has_gaps)
        grid_set_zeros(&sheet->grid);
}

static void sheet_print_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    struct sheet *sheet = output->state;
    const bool starts_row = !sheet->line.is_open;
    char text[NUMBER_MAX];
    if (sheet->skips_round)
        return;
    line_take_counter(output, counter);
    if (starts_row)
        start_row(output, sheet);
    grid_set_number(&sheet->grid, sheet->counters.items[counter->column],
                    value_precise_counter(text, counter));
    const char *caveat = value_caveat(text, counter);
    if (*caveat)
        grid_add_note(&sheet->grid, counter->name, caveat);
}

static void sheet_print_metric(struct cstat_output *output, const struct cstat_metric *metric)
{
    struct sheet *sheet = output->state;
    char number[NUMBER_MAX];
    if (sheet->skips_round || !metric->known)
        return;
    grid_set_number(&sheet->grid, sheet->metrics.items[metric->column],
                    value_tidy_real(number, metric->value));
    if (metric->implausible)
        grid_add_note(&sheet->grid, metric->name, "implausible");
    if (metric->distorted)
        grid_add_note(&sheet->grid, metric->name, "distorted");
}

static void sheet_new_line(struct cstat_output *output)
{
    struct sheet *sheet = output->state;
    if (sheet->skips_round)
        return;
    set_subject(output, sheet); /* again, now that the number of CPUs is known */
    grid_end_row(&sheet->grid);
    sheet->has_row = true;
    sheet->has_urgent_note = false;
    line_end(&sheet->line);
}

static void sheet_end_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct sheet *sheet = output->state;
    const struct cstat_report *report = output->report;
    const bool is_whole = report->aggregation == CSTAT_AGGR_GLOBAL && !report->has_cgroups;
    /* Under --null, or when no syscall occurred, the times still make a row. */
    if (!sheet->has_row && !sheet->skips_round && (is_whole || !round->counter_columns)) {
        sheet->line.place = (struct cstat_place){.cpu = -1, .tid = -1};
        start_row(output, sheet);
        sheet_new_line(output);
    }
    if (!sheet->waits_for_end)
        grid_write(&sheet->grid);
    sheet->line.round = NULL;
}

static void set_table_row(struct grid *grid, const struct cstat_table *table, uint32_t row)
{
    set_text(grid, "table", table->id);
    if (table->place)
        set_place(grid, table->place->kind, table->place);
    if (table->cgroup)
        set_text(grid, "cgroup", table->cgroup);
    for (uint32_t i = 0; i < table->column_count; i++) {
        const struct cstat_column *column = table->columns[i];
        char number[NUMBER_MAX];
        const struct cstat_cell *cell = table_cell(table, row, i);
        const char *text = cell->known && column->type == CSTAT_REAL
                               ? value_tidy_real(number, cell->as.real)
                               : value_precise_cell(number, column, cell);
        (column->type == CSTAT_TEXT ? grid_set_text : grid_set_number)(
            grid, grid_column(grid, column->id, column->unit), text);
    }
}

/* Scripts pick a comparison's columns by position, so these keep theirs, and any others follow. */
static void add_first_columns_of_comparison(struct grid *grid)
{
    static const char titles[] =
        "table,side,name,command,recording,shell,paired,runs,failed_runs,counter,unit,mean,"
        "deviation,median,min,max,outliers,change (%),change_low (%),change_high (%),significant,"
        "difference,difference_low,difference_high,method,distorted,run,value,result,sentence,gate,"
        "threshold (%),verdict";
    AUTO(string_list_free) string_list list = {0};
    text_split(titles, ',', &list);
    VEC_EACH (title, &list)
        grid_column(grid, *title, "");
}

/* All tables share the one header, and a first column says which table a row is from. */
static void sheet_print_table(struct cstat_output *output, const struct cstat_table *table)
{
    struct sheet *sheet = output->state;
    if (sheet->line.round && table_lists_runs(table))
        return;
    sheet->waits_for_end = true;
    if (text_equal(table->id, "compare_sides"))
        add_first_columns_of_comparison(&sheet->grid);
    for (uint32_t row = 0; row < table->row_count; row++) {
        set_table_row(&sheet->grid, table, row);
        grid_end_row(&sheet->grid);
    }
}

static void sheet_print_note(struct cstat_output *output, const struct cstat_note *note)
{
    struct sheet *sheet = output->state;
    grid_add_note(&sheet->grid, value_note_lead(note->kind), note->text);
    sheet->has_urgent_note |= note->kind != CSTAT_NOTE_INFO;
    if (note->kind == CSTAT_NOTE_LOST)
        grid_move_notes_up(&sheet->grid);
}

static int sheet_close(struct cstat_output *output)
{
    struct sheet *sheet = output->state;
    if (!grid_move_notes_up(&sheet->grid) && sheet->grid.notes.length && sheet->has_urgent_note)
        grid_end_row(&sheet->grid);
    grid_write(&sheet->grid);
    grid_free(&sheet->grid);
    VEC_FREE(&sheet->counters);
    VEC_FREE(&sheet->metrics);
    return line_close(output);
}

const struct cstat_writer sheet_writer = {
    CSTAT_WRITER_HEADER,
    .name = "sheet",
    .help = "CSV for spreadsheets: one header, a column for each counter and metric",
    .order = CSTAT_ORDER_BY_PLACE,
    .flags = CSTAT_WANTS_RUNS | CSTAT_WANTS_EARLY_NOTES | CSTAT_TAKES_DECIMAL_COMMA,
    .state_size = sizeof(struct sheet),
    .open = sheet_open,
    .close = sheet_close,
    .begin_round = sheet_begin_round,
    .end_round = sheet_end_round,
    .print_counter = sheet_print_counter,
    .print_metric = sheet_print_metric,
    .new_line = sheet_new_line,
    .print_table = sheet_print_table,
    .print_note = sheet_print_note,
};
