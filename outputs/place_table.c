/* place_table.c - std where rows stand for processes, functions or regions: one table, with a line
 * for each place and a column for each counter and metric. */
#include <math.h>
#include <sys/param.h>

#include "outputs/text/wide.h"
#include "outputs/writers.h"
#include "util/text.h"

#define TREE_INDENT 2

enum mark {
    MARK_PARTIAL = 1 << 0,
    MARK_DISTORTED = 1 << 1,
    MARK_IMPLAUSIBLE = 1 << 2,
    MARK_NOT_COUNTED = 1 << 3,
    MARK_CUT_SHORT = 1 << 4,
};

static const char *const legends[] = {
    "~ the counter took turns, and ran for only part of the time",
    "* distorted: measuring has inflated it",
    "? implausible: a share outside 0-100%",
    "- not counted there",
    "> partial: the simulation lost a part of the run",
};

struct value {
    bool is_given, is_known, is_maximum;
    uint8_t marks;
    enum cstat_rating rating;
    uint32_t decimals;
    uint64_t count; /* the exact number, where `is_whole` */
    bool is_whole;
    double number, spread;
};

struct place_line {
    char *label;
    bool is_total;
    struct value *values; /* the counters' columns, then the metrics' */
};

struct place_table {
    struct page page;
    VEC(struct place_line) lines;
    VEC(uint32_t) order; /* the columns: each counter, followed by its metrics */
    VEC(bool) is_listed; /* by column: it is in `order` */
    struct buffer unsupported;
    bool is_pending; /* the round's table has not been printed yet */
};

static const struct cstat_series *series_of(const struct cstat_round *round, uint32_t column)
{
    return column < round->counter_columns ? round->counters[column]
                                           : round->metrics[column - round->counter_columns];
}

static uint32_t sorted_column(const struct cstat_round *round)
{
    for (uint32_t i = 0; i < round->counter_columns + round->metric_columns; i++)
        if (series_of(round, i) == round->sorted_by)
            return i;
    return NO_INDEX;
}

static void begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct place_table *table = output->state;
    page_begin_round(output, round);
    table->is_pending = true;
    table->order.length = table->is_listed.length = table->unsupported.length = 0;
    VEC_RESIZE(&table->is_listed, round->counter_columns + round->metric_columns);
}

/* In a tree, a line shows only what its name adds to its parent's. */
static char *label_of(const struct cstat_place *place)
{
    int depth = 0;
    for (const struct cstat_place *outer = place->parent; outer; outer = outer->parent)
        depth++;
    const size_t shared = place->parent ? strlen(place->parent->label) + 1 : 0;
    return xasprintf("%*s%s", depth * TREE_INDENT, "", place->label + shared);
}

static struct value *take_value(struct place_table *table, uint32_t column)
{
    if (!table->is_listed.items[column])
        *VEC_PUSH(&table->order) = column;
    table->is_listed.items[column] = true;
    return &table->lines.items[table->lines.length - 1].values[column];
}

static void take_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    struct place_table *table = output->state;
    if (!table->page.line.is_open)
        *VEC_PUSH(&table->lines) =
            (struct place_line){label_of(counter->place), counter->place->role == CSTAT_PLACE_TOTAL,
                                xcalloc(table->is_listed.length, sizeof(struct value))};
    table->page.line.is_open = true;
    if (counter->status == CSTAT_NOT_SUPPORTED) {
        buffer_printf(&table->unsupported, "%s%s", table->unsupported.length ? ", " : "",
                      counter->name);
        return;
    }
    const bool is_known = value_is_known(counter);
    const enum mark distortion =
        value_is_simulated(counter->name) ? MARK_CUT_SHORT : MARK_DISTORTED;
    *take_value(table, counter->column) = (struct value){
        .is_given = true,
        .is_known = is_known,
        .is_maximum = counter->is_maximum,
        .marks = !is_known ? MARK_NOT_COUNTED
                           : (counter->percent_running < 99.995 ? MARK_PARTIAL : 0) |
                                 (counter->status == CSTAT_DISTORTED ? distortion : 0),
        .decimals = counter->decimals,
        .count = counter->count,
        .is_whole = counter->scale == 1 && counter->value == (double)counter->count,
        .number = counter->value,
        .spread = counter->spread,
    };
}

/* A count's rate would double the width of the table, and say little more. */
static void take_metric(struct cstat_output *output, const struct cstat_metric *metric)
{
    struct place_table *table = output->state;
    const struct cstat_round *round = table->page.line.round;
    const bool is_rate = text_ends_with(metric->name, "_per_second");
    if (is_rate && round->metrics[metric->column] != round->sorted_by)
        return;
    *take_value(table, round->counter_columns + metric->column) = (struct value){
        .is_given = metric->known,
        .is_known = metric->known,
        .marks =
            (metric->implausible ? MARK_IMPLAUSIBLE : 0) | (metric->distorted ? MARK_DISTORTED : 0),
        .rating = metric->rating,
        .decimals = metric->decimals,
        .number = metric->value,
    };
}

static void end_line(struct cstat_output *output)
{
    line_end(output->state);
}

static bool has_own_scale(const char *unit)
{
    return number_scale_for(1e12, unit).divisor != 1;
}

static char *format_value(const struct page *page, const struct value *value, const char *unit)
{
    char number[NUMBER_MAX];
    if (!value->is_known)
        return xstrdup(value->is_given ? "-" : "");
    const bool is_scaled = has_own_scale(unit) && value->number != 0;
    const struct number_scale scale = number_scale_for(value->number, unit);
    if (is_scaled && !(value->is_whole && scale.divisor == 1))
        number_format_fixed(number, value->number / scale.divisor, (int)scale.decimals);
    else if (value->is_whole || value->number == 0)
        number_format_count(number, value->count);
    else
        number_format_fixed(number, value->number, value->decimals ? (int)value->decimals : 1);
    number_restyle(number, &page->numbers);
    return xasprintf("%s%s%s%s%s%s%s", value->marks & MARK_PARTIAL ? "~" : "",
                     value->marks & MARK_CUT_SHORT ? ">" : "",
                     value->marks & MARK_DISTORTED ? "*" : "",
                     value->marks & MARK_IMPLAUSIBLE ? "?" : "", number, is_scaled ? " " : "",
                     is_scaled ? scale.unit : "");
}

static char *format_percent(const struct page *page, double percent)
{
    char number[NUMBER_MAX];
    if (!isfinite(percent))
        return xstrdup("");
    number_format_fixed(number, percent, 1);
    number_restyle(number, &page->plain);
    return xasprintf("%s%%", number);
}

static bool has_values_of_places(const struct place_table *table, uint32_t column)
{
    VEC_EACH (line, &table->lines)
        if (!line->is_total && line->values[column].is_given)
            return true;
    return false;
}

static const struct place_line *find_total(const struct place_table *table)
{
    const struct place_line *last =
        table->lines.length ? &table->lines.items[table->lines.length - 1] : NULL;
    return last && last->is_total ? last : NULL;
}

/* One column of values. The sorted one is followed by its shares, and a mean by its error. */
static void add_columns(struct wide *wide, const struct place_table *table, uint32_t column)
{
    const struct cstat_round *round = table->page.line.round;
    const struct cstat_series *series = series_of(round, column);
    const struct place_line *lines = table->lines.items, *total = find_total(table);
    const bool is_counter = column < round->counter_columns;
    const bool is_sorted = column == sorted_column(round);
    AUTO_FREE char *title =
        is_counter
            ? value_title_with_unit(series->name, has_own_scale(series->unit) ? "" : series->unit)
            : xstrdup(series->title);
    struct wide_column *values = wide_add_column(wide, title, is_sorted);
    for (size_t i = 0; i < wide->labels.length; i++)
        wide_add_cell(values, format_value(&table->page, &lines[i].values[column], series->unit),
                      page_rating_colour(lines[i].values[column].rating));
    if (is_counter && value_has_spread(round)) {
        struct wide_column *spreads = wide_add_companion(wide, "+-");
        for (size_t i = 0; i < wide->labels.length; i++) {
            const double spread = lines[i].values[column].spread;
            wide_add_cell(spreads, format_percent(&table->page, spread ? spread : NAN), NULL);
        }
    }
    const struct value *whole = total ? &total->values[column] : NULL;
    if (!is_sorted || !is_counter || !whole || whole->is_maximum || whole->number <= 0)
        return;
    struct wide_column *shares = wide_add_companion(wide, "share");
    for (size_t i = 0; i < wide->labels.length; i++) {
        const struct value *part = &lines[i].values[column];
        const double share = part->is_known ? 100 * part->number / whole->number : NAN;
        wide_add_cell(shares, format_percent(&table->page, share), NULL);
    }
}

static void print_remark(const struct cstat_output *output, const char *lead, const char *text)
{
    AUTO_FREE char *whole = xasprintf("%s%s", lead, text);
    AUTO_BUFFER struct buffer lines = {0};
    page_wrap(&lines, whole, output->terminal_columns);
    fputs(buffer_text(&lines), output->stream);
}

/* What has one value for the whole target, what has none, and what the marks mean. */
static void print_remarks(const struct cstat_output *output, const char *left_out)
{
    struct place_table *table = output->state;
    const struct place_line *total = find_total(table);
    uint32_t marks = 0;
    VEC_EACH (column, &table->order) {
        const struct cstat_series *series = series_of(table->page.line.round, *column);
        VEC_EACH (line, &table->lines)
            marks |= line->values[*column].marks;
        if (!total || !total->values[*column].is_given || has_values_of_places(table, *column))
            continue;
        AUTO_FREE char *value = format_value(&table->page, &total->values[*column], series->unit);
        AUTO_FREE char *text = xasprintf("%s: %s %s", series->name, value,
                                         has_own_scale(series->unit) ? "" : series->unit);
        print_remark(output, "", text_trim(text));
    }
    for (size_t i = 0; i < ARRAY_SIZE(legends); i++)
        if (marks & 1U << i)
            print_remark(output, "", legends[i]);
    if (table->unsupported.length)
        print_remark(output, "not supported: ", buffer_text(&table->unsupported));
    if (*left_out)
        print_remark(output, "no room for: ", left_out);
}

static void print_interval_title(const struct cstat_output *output, const struct cstat_round *round)
{
    fputc(output->clear_intervals ? ' ' : '#', output->stream);
    page_print_fixed(output, (double)round->time_ns / 1e9, 3, output->clear_intervals ? 0 : 10);
    fputs(" s, ", output->stream);
    page_print_left(output->stream, output->report->title, 0);
    fputs(output->clear_intervals ? "\n\n" : "\n", output->stream);
}

static void print_lines(struct cstat_output *output)
{
    struct place_table *table = output->state;
    const struct cstat_round *round = table->page.line.round;
    if (!table->is_pending)
        return;
    table->is_pending = false;
    const bool is_interval = round->kind == CSTAT_ROUND_INTERVAL;
    AUTO(wide_free)
    struct wide wide = {.width = output->terminal_columns,
                        .has_one_block = is_interval && output->clear_intervals};
    VEC_EACH (line, &table->lines)
        if (!line->is_total || (!output->report->places_overlap && table->lines.length > 2))
            string_list_add(&wide.labels, line->label);
    VEC_EACH (column, &table->order)
        if (has_values_of_places(table, *column))
            add_columns(&wide, table, *column);
    if (is_interval)
        print_interval_title(output, round);
    AUTO_FREE char *left_out =
        wide_print(&wide, output->report->place_key, output->stream, output->use_colour);
    print_remarks(output, left_out);
    if (is_interval && !output->clear_intervals)
        fputc('\n', output->stream);
    VEC_EACH (line, &table->lines) {
        free(line->label);
        free(line->values);
    }
    table->lines.length = 0;
}

static void print_table(struct cstat_output *output, const struct cstat_table *other)
{
    print_lines(output);
    page_print_table(output, other);
}

static void end_round(struct cstat_output *output, const struct cstat_round *round)
{
    print_lines(output);
    page_end_round(output, round);
}

static int close_table(struct cstat_output *output)
{
    struct place_table *table = output->state;
    VEC_FREE(&table->lines);
    VEC_FREE(&table->order);
    VEC_FREE(&table->is_listed);
    buffer_free(&table->unsupported);
    return page_close(output);
}

const struct cstat_writer place_table_writer = {
    CSTAT_WRITER_HEADER,
    .name = "std",
    .order = CSTAT_ORDER_BY_PLACE,
    .flags = CSTAT_WANTS_SYSCALL_TABLE | CSTAT_WANTS_TOTAL_ROW,
    .state_size = sizeof(struct place_table),
    .open = page_open,
    .close = close_table,
    .begin_round = begin_round,
    .end_round = end_round,
    .print_counter = take_counter,
    .print_metric = take_metric,
    .new_line = end_line,
    .print_table = print_table,
    .print_note = page_print_note,
};
