#include <math.h>

#include "compare/compare.h"

#include "display/table.h"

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
#define CHANGE_COLUMNS REAL("change", "%"), REAL("change_low", "%"), REAL("change_high", "%")

/* The columns are made on the stack, as a static table would need relocating at every start. */
#define SHOW(display, table, id, title, ...)                                                       \
    do {                                                                                           \
        const struct cstat_column columns[] = {__VA_ARGS__};                                       \
        show(display, table, id, title, columns, ARRAY_SIZE(columns));                             \
    } while (0)

/* Frees the table. One without rows is not shown. */
static void show(struct display *display, struct table *table, const char *id, const char *title,
                 const struct cstat_column *columns, size_t count)
{
    table_add_columns(table, columns, count);
    const struct cstat_table view = table_view(table, id, title);
    if (view.row_count)
        display_table(display, &view);
    table_free(table);
}

static void add_letter(struct table *table, size_t side)
{
    table_add_text(table, (const char[]){comparison_letter(side), '\0'});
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

static void show_sides(struct display *display, const struct comparison *comparison)
{
    struct table table = {0};
    for (size_t i = 0; i < comparison->sides.length; i++) {
        const struct side *side = &comparison->sides.items[i];
        add_side(&table, comparison, i);
        table_add_text(&table, side->command);
        table_add_text(&table, side->recording);
        table_add_flag(&table, side->under_shell);
        table_add_flag(&table, comparison_design(comparison, i).paired);
        table_add_count(&table, side->runs);
        table_add_count(&table, side->failed_runs);
    }
    SHOW(display, &table, "compare_sides", "Compared", SIDE_COLUMNS, TEXT("command"),
         TEXT("recording"), FLAG("shell"), FLAG("paired"), COUNT("runs"), COUNT("failed_runs"));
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
    add_interval(table, change->known, change->percent);
    if (change->known)
        table_add_flag(table, change->significant);
    else
        table_add_unknown(table);
    add_interval(table, change->known, change->difference);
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
        }
    }
    SHOW(display, &table, "compare", "Comparison", COUNTER_COLUMNS, SIDE_COLUMNS, COUNT("runs"),
         REAL("mean", ""), REAL("deviation", ""), REAL("median", ""), REAL("min", ""),
         REAL("max", ""), COUNT("outliers"), CHANGE_COLUMNS, FLAG("significant"),
         REAL("difference", ""), REAL("difference_low", ""), REAL("difference_high", ""),
         TEXT("method"), FLAG("distorted"));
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
    SHOW(display, &table, "compare_runs", "Single runs", COUNTER_COLUMNS, TEXT("side"),
         COUNT("run"), REAL("value", ""));
}

static void show_sentences(struct display *display, const struct comparison *comparison)
{
    struct table table = {0};
    for (size_t side = 1; side < comparison->sides.length; side++) {
        AUTO_FREE char *sentence = conclusion_sentence(comparison, side);
        add_side(&table, comparison, side);
        table_add_text(&table, conclusion_word(comparison, side));
        table_add_text(&table, sentence);
    }
    SHOW(display, &table, "compare_summary", "Result", SIDE_COLUMNS, TEXT("result"),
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
    SHOW(display, &table, "compare_movers", "Moved most", SIDE_COLUMNS, COUNTER_COLUMNS,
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
    SHOW(display, &table, "compare_gates", "Gates", TEXT("gate"), SIDE_COLUMNS, TEXT("counter"),
         REAL("threshold", "%"), CHANGE_COLUMNS, TEXT("verdict"));
}

void comparison_display(struct display *display, const struct comparison *comparison)
{
    show_sides(display, comparison);
    show_results(display, comparison);
    show_runs(display, comparison);
    show_sentences(display, comparison);
    show_movers(display, comparison);
    show_gates(display, comparison);
}
