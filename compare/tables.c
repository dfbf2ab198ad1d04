#include <math.h>

#include "compare/compare.h"

#include "compare/streams.h"
#include "display/table.h"
#include "util/text.h"

#define COLUMN(column_id, column_type)                                                             \
    TABLE_COLUMN(.id = (column_id), .title = (column_id), .unit = "", .type = (column_type))
#define TEXT(id) COLUMN(id, CSTAT_TEXT)
#define COUNT(id) COLUMN(id, CSTAT_COUNT)
#define FLAG(id) COLUMN(id, CSTAT_FLAG)
#define REAL(column_id, column_unit)                                                               \
    TABLE_COLUMN(.id = (column_id), .title = (column_id), .unit = (column_unit),                   \
                 .type = CSTAT_REAL, .decimals = 6)

#define SIDE_COLUMNS TEXT("side"), TEXT("name")
#define COUNTER_COLUMNS TEXT("counter"), TEXT("unit")
#define SUMMARY_COLUMNS                                                                            \
    COUNT("runs"), REAL("mean", ""), REAL("deviation", ""), REAL("median", ""), REAL("min", ""),   \
        REAL("max", ""), COUNT("outliers")
#define CHANGE_COLUMNS REAL("change", "%"), REAL("change_low", "%"), REAL("change_high", "%")

/* The columns are made on the stack, as a static table would need relocating at every start. */
#define SHOW(display, table, more, id, title, ...)                                                 \
    do {                                                                                           \
        const struct cstat_column columns[] = {__VA_ARGS__};                                       \
        table_add_columns(table, columns, ARRAY_SIZE(columns));                                    \
        show(display, table, more, id, title);                                                     \
    } while (0)

/* The columns that follow the fixed ones: a scan's parameters, and its other counters. */
struct more_columns {
    VEC(struct cstat_column) columns;
    string_list ids;
};

static void add_column(struct more_columns *more, const char *prefix, struct cstat_column column)
{
    column.size = sizeof(column);
    column.id = *VEC_PUSH(&more->ids) = xasprintf("%s_%s", prefix, column.title);
    *VEC_PUSH(&more->columns) = column;
}

static struct more_columns parameter_columns(const struct comparison *comparison)
{
    static const enum cstat_type types[] = {[PARAMETER_TEXT] = CSTAT_TEXT,
                                            [PARAMETER_INTEGER] = CSTAT_INTEGER,
                                            [PARAMETER_REAL] = CSTAT_REAL};
    struct more_columns more = {0};
    VEC_EACH (parameter, &comparison->parameters)
        add_column(&more, "parameter",
                   (struct cstat_column){.type = types[parameter->type],
                                         .title = parameter->name,
                                         .unit = "",
                                         .decimals = parameter->decimals});
    return more;
}

static void add_parameters(struct table *table, const struct comparison *comparison, size_t side)
{
    const uint32_t point = comparison->sides.items[side].point;
    VEC_EACH (parameter, &comparison->parameters) {
        const char *value = point == NO_INDEX ? NULL : parameter_value(parameter, point);
        if (!value || parameter->type == PARAMETER_TEXT)
            table_add_text(table, value);
        else if (parameter->type == PARAMETER_REAL)
            table_add_real(table, strtod(value, NULL));
        else
            *VEC_PUSH(&table->cells) =
                (struct cstat_cell){.known = true, .as.integer = strtoll(value, NULL, 10)};
    }
}

#define NO_MORE ((struct more_columns){0})

/* Frees the table and the columns. A table without rows is not shown. */
static void show(struct display *display, struct table *table, struct more_columns more,
                 const char *id, const char *title)
{
    table_add_columns(table, more.columns.items, more.columns.length);
    const struct cstat_table view = table_view(table, id, title);
    if (view.row_count)
        display_table(display, &view);
    table_free(table);
    VEC_FREE(&more.columns);
    string_list_free(&more.ids);
}

static void add_letter(struct table *table, size_t side)
{
    table_add_text(table, side_label(side).text);
}

static void add_side(struct table *table, const struct comparison *comparison, size_t side)
{
    add_letter(table, side);
    table_add_text(table, comparison->sides.items[side].name);
}

static void add_counter(struct table *table, const struct quantity *quantity)
{
    table_add_text(table, quantity->name);
    table_add_text(table, quantity->unit);
}

static void add_interval(struct table *table, bool known, struct interval interval)
{
    table_add_real(table, known ? interval.value : NAN);
    table_add_real(table, known ? interval.low : NAN);
    table_add_real(table, known ? interval.high : NAN);
}

static void add_estimate(struct table *table, const struct change *change, struct interval interval)
{
    add_interval(table, change->known || change->is_of_single_runs,
                 change->known ? interval : (struct interval){interval.value, NAN, NAN});
}

static void show_sides(struct display *display, const struct comparison *comparison)
{
    struct table table = {0};
    for (size_t i = 0; i < comparison->sides.length; i++) {
        const struct side *side = &comparison->sides.items[i];
        add_side(&table, comparison, i);
        table_add_text(&table, side->command);
        table_add_text(&table, side->recording);
        table_add_flag(&table, side->shell);
        table_add_flag(&table, comparison_pairs(comparison, 0, i));
        table_add_count(&table, side->runs);
        table_add_count(&table, side_count_failed(side));
        table_add_text(&table, text_equal(side->shell, DEFAULT_SHELL) ? "sh" : side->shell);
        add_parameters(&table, comparison, i);
    }
    SHOW(display, &table, parameter_columns(comparison), "compare_sides", "Compared", SIDE_COLUMNS,
         TEXT("command"), TEXT("recording"), FLAG("shell"), FLAG("paired"), COUNT("runs"),
         COUNT("failed_runs"), TEXT("shell_command"));
}

static void add_summary(struct table *table, const struct summary *summary)
{
    table_add_count(table, summary->count);
    table_add_real(table, summary->mean);
    table_add_real(table, summary->deviation);
    table_add_real(table, summary->median);
    table_add_real(table, summary->minimum);
    table_add_real(table, summary->maximum);
    table_add_count(table, summary->outliers);
}

static void add_change(struct table *table, const struct change *change)
{
    static const char methods[][8] = {
        [CHANGE_TRIMMED] = "trimmed", [CHANGE_MEAN] = "mean", [CHANGE_BOTH] = "both"};
    add_estimate(table, change, change->percent);
    if (change->known)
        table_add_flag(table, change->significant);
    else
        table_add_unknown(table);
    add_estimate(table, change, change->difference);
    table_add_text(table, change->known ? methods[change->method] : NULL);
}

static void show_results(struct display *display, const struct comparison *comparison)
{
    struct table table = {0};
    VEC_EACH (quantity, &comparison->quantities) {
        for (size_t side = 0; side < comparison->sides.length; side++) {
            const struct side_result *result = &quantity->by_side[side];
            add_counter(&table, quantity);
            add_side(&table, comparison, side);
            add_summary(&table, &result->summary);
            add_change(&table, &result->change);
            table_add_flag(&table, result->series && result->series->distorted);
            table_add_real(&table, result->mean.low);
            table_add_real(&table, result->mean.high);
            add_parameters(&table, comparison, side);
        }
    }
    SHOW(display, &table, parameter_columns(comparison), "compare", "Comparison", COUNTER_COLUMNS,
         SIDE_COLUMNS, SUMMARY_COLUMNS, CHANGE_COLUMNS, FLAG("significant"), REAL("difference", ""),
         REAL("difference_low", ""), REAL("difference_high", ""), TEXT("method"), FLAG("distorted"),
         REAL("mean_low", ""), REAL("mean_high", ""));
}

static bool is_on_scan_line(const struct comparison *comparison, const struct quantity *quantity,
                            bool shows_all)
{
    bool is_shown = shows_all || text_equal(quantity->name, ELAPSED_NAME) ||
                    text_equal(quantity->name, CPU_TIME_NAME) ||
                    text_equal(quantity->name, PEAK_MEMORY_NAME);
    VEC_EACH (gate, &comparison->gates)
        is_shown |= text_equal(gate->name, quantity->name);
    return is_shown && !text_equal(quantity->name, comparison_goal(comparison));
}

/* How many times better than the first point. */
static struct interval speedup_of(const struct change *change, bool maximizes)
{
    const struct interval ratio = {1 + change->percent.value / 100, 1 + change->percent.low / 100,
                                   1 + change->percent.high / 100};
    return maximizes ? ratio : (struct interval){1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
}

static void add_point(struct table *table, const struct comparison *comparison,
                      const struct quantity *goal, size_t side)
{
    static const char *const standings[] = {
        [STANDING_BEST] = "best", [STANDING_TIED] = "tied", [STANDING_WORSE] = "worse"};
    const struct side_result *result = &goal->by_side[side];
    const double first = goal->by_side[0].summary.mean;
    const double ratio =
        comparison->maximizes ? result->summary.mean / first : first / result->summary.mean;
    add_side(table, comparison, side);
    table_add_text(table, comparison->sides.items[side].pattern);
    add_counter(table, goal);
    add_summary(table, &result->summary);
    table_add_real(table, result->mean.low);
    table_add_real(table, result->mean.high);
    add_interval(table, true,
                 result->change.known ? speedup_of(&result->change, comparison->maximizes)
                                      : (struct interval){ratio, NAN, NAN});
    table_add_text(table, standings[comparison->sides.items[side].standing]);
    table_add_flag(table, result->series && result->series->distorted);
    add_parameters(table, comparison, side);
}

static void add_scan_column(struct more_columns *more, const struct comparison *comparison,
                            const struct quantity *quantity)
{
    bool is_distorted = false;
    for (size_t side = 0; side < comparison->sides.length; side++)
        is_distorted |= quantity->by_side[side].series && quantity->by_side[side].series->distorted;
    add_column(
        more, "counter",
        (struct cstat_column){
            .type = CSTAT_REAL, .title = quantity->name, .unit = quantity->unit, .decimals = 6});
    if (!is_distorted)
        return;
    /* sheet and JSON show only the id, so it carries the mark too. */
    struct cstat_column *column = &more->columns.items[more->columns.length - 1];
    column->id = *VEC_PUSH(&more->ids) = xasprintf("distorted_%s", quantity->name);
    column->title = *VEC_PUSH(&more->ids) = xasprintf("%s (distorted)", quantity->name);
}

static void show_scan(struct display *display, const struct comparison *comparison, bool shows_all)
{
    const struct quantity *goal = comparison_find(comparison, comparison_goal(comparison));
    if (!comparison->parameters.length || !goal)
        return;
    struct table table = {0};
    struct more_columns more = parameter_columns(comparison);
    VEC_EACH (quantity, &comparison->quantities)
        if (is_on_scan_line(comparison, quantity, shows_all))
            add_scan_column(&more, comparison, quantity);
    for (size_t side = 0; side < comparison->sides.length; side++) {
        add_point(&table, comparison, goal, side);
        VEC_EACH (quantity, &comparison->quantities)
            if (is_on_scan_line(comparison, quantity, shows_all))
                table_add_real(&table, quantity->by_side[side].summary.mean);
    }
    SHOW(display, &table, more, "compare_scan", "Scan", SIDE_COLUMNS, TEXT("pattern"),
         COUNTER_COLUMNS, SUMMARY_COLUMNS, REAL("mean_low", ""), REAL("mean_high", ""),
         REAL("speedup", ""), REAL("speedup_low", ""), REAL("speedup_high", ""), TEXT("standing"),
         FLAG("distorted"));
}

static void show_usage(struct display *display, const struct comparison *comparison)
{
    struct table table = {0};
    for (size_t i = 0; i < comparison->sides.length; i++) {
        const struct side *side = &comparison->sides.items[i];
        VEC_EACH (end, &side->ends) {
            add_letter(&table, i);
            table_add_count(&table, (uint64_t)(end - side->ends.items) + 1);
            table_add_real(&table, end->elapsed_ns);
            table_add_real(&table, end->user_ns);
            table_add_real(&table, end->system_ns);
            table_add_count(&table, end->status);
        }
    }
    SHOW(display, &table, NO_MORE, "compare_usage", "Times and exit statuses", TEXT("side"),
         COUNT("run"), REAL("elapsed", "ns"), REAL("user", "ns"), REAL("system", "ns"),
         COUNT("exit_status"));
}

static void show_runs(struct display *display, const struct comparison *comparison)
{
    struct table table = {0};
    VEC_EACH (quantity, &comparison->quantities) {
        for (size_t side = 0; side < comparison->sides.length; side++) {
            const struct series *series = quantity->by_side[side].series;
            for (size_t run = 0; series && run < series->values.length; run++) {
                add_counter(&table, quantity);
                add_letter(&table, side);
                table_add_count(&table, run + 1);
                table_add_real(&table, series->values.items[run]);
            }
        }
    }
    SHOW(display, &table, NO_MORE, "compare_runs", "Single runs", COUNTER_COLUMNS, TEXT("side"),
         COUNT("run"), REAL("value", ""));
}

/* Frees the sentence. */
static void add_sentence(struct table *table, const struct comparison *comparison, size_t side,
                         const char *result, char *sentence)
{
    add_side(table, comparison, side);
    table_add_text(table, result);
    table_add_text(table, sentence);
    free(sentence);
}

static void show_sentences(struct display *display, const struct comparison *comparison)
{
    struct table table = {0};
    for (size_t side = 0; side < comparison->sides.length; side++) {
        if (comparison->sides.length == 1)
            add_sentence(&table, comparison, side, "measured",
                         conclusion_of_mean(comparison, side));
        else if (comparison->sides.items[side].standing == STANDING_BEST)
            add_sentence(&table, comparison, side, "best", conclusion_of_scan(comparison, side));
        else if (side && !comparison->parameters.length)
            add_sentence(&table, comparison, side, conclusion_word(comparison, side),
                         conclusion_sentence(comparison, side));
    }
    SHOW(display, &table, NO_MORE, "compare_summary", "Result", SIDE_COLUMNS, TEXT("result"),
         TEXT("sentence"));
}

static void show_movers(struct display *display, const struct comparison *comparison)
{
    struct table table = {0};
    for (size_t side = 1; side < comparison->sides.length; side++) {
        const struct quantity *movers[MOST_MOVERS];
        const size_t count = conclusion_movers(comparison, side, movers);
        for (size_t i = 0; i < count; i++) {
            const struct change *change = &movers[i]->by_side[side].change;
            add_side(&table, comparison, side);
            add_counter(&table, movers[i]);
            add_interval(&table, true, change->percent);
            table_add_real(&table, change->difference.value);
        }
    }
    SHOW(display, &table, NO_MORE, "compare_movers", "Moved most", SIDE_COLUMNS, COUNTER_COLUMNS,
         CHANGE_COLUMNS, REAL("difference", ""));
}

static void show_gates(struct display *display, const struct comparison *comparison)
{
    static const char verdicts[][10] = {
        [VERDICT_PASS] = "pass", [VERDICT_UNDECIDED] = "undecided", [VERDICT_FAIL] = "fail"};
    struct table table = {0};
    VEC_EACH (gate, &comparison->gates) {
        for (size_t side = 1; side < comparison->sides.length; side++) {
            const struct change change = comparison_change(comparison, gate->name, side);
            table_add_text(&table, gate->text);
            add_side(&table, comparison, side);
            table_add_text(&table, gate->name);
            table_add_real(&table, gate->threshold);
            add_interval(&table, change.known, change.percent);
            table_add_text(&table, verdicts[comparison_judge(comparison, gate, side)]);
        }
    }
    SHOW(display, &table, NO_MORE, "compare_gates", "Gates", TEXT("gate"), SIDE_COLUMNS,
         TEXT("counter"), REAL("threshold", "%"), CHANGE_COLUMNS, TEXT("verdict"));
}

void comparison_display(struct display *display, const struct comparison *comparison,
                        bool scans_all_counters)
{
    show_sides(display, comparison);
    show_scan(display, comparison, scans_all_counters);
    show_results(display, comparison);
    show_runs(display, comparison);
    show_usage(display, comparison);
    comparison_display_topdown(display, comparison);
    show_sentences(display, comparison);
    if (!comparison->parameters.length)
        show_movers(display, comparison);
    show_gates(display, comparison);
}
