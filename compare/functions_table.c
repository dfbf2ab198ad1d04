/* functions_table.c - the table "compare_functions". */
#include "compare/simulated.h"

#include "display/table.h"

#define DEFAULT_FUNCTIONS 10

#define TEXT(name) TABLE_COLUMN(.id = (name), .title = (name), .unit = "", .type = CSTAT_TEXT)
#define REAL(name, column_unit, places)                                                            \
    TABLE_COLUMN(.id = (name), .title = (name), .unit = (column_unit), .type = CSTAT_REAL,         \
                 .decimals = (places))

/* The counter of its first gate that failed; or NULL if there is nothing to explain. */
static const char *counter_to_explain(const struct comparison *comparison, size_t side,
                                      bool is_asked)
{
    VEC_EACH (gate, &comparison->gates) {
        if (comparison_judge(comparison, gate, side) != VERDICT_FAIL)
            continue;
        const struct series *series = side_find(&comparison->sides.items[side], gate->name);
        if (series->kind == SERIES_COUNTER)
            return gate->name;
        is_asked = true;
    }
    return is_asked ? comparison_goal(comparison) : NULL;
}

static void add_row(struct table *table, const struct comparison *comparison, size_t side,
                    const char *counter, const struct function_change *change, double total)
{
    table_add_text(table, side_label(side).text);
    table_add_text(table, comparison->sides.items[side].name);
    table_add_text(table, counter);
    table_add_text(table, change->name);
    table_add_text(table, change->object);
    table_add_real(table, change->before);
    table_add_real(table, change->after);
    table_add_real(table, change->after - change->before);
    table_add_real(table, 100 * (change->after - change->before) / total);
}

/* A last row holds the rest, so that the rows add up to the whole change. */
static void add_side(struct table *table, const struct comparison *comparison, size_t side,
                     const char *counter, size_t most)
{
    const struct side *sides = comparison->sides.items;
    function_change_list changes = {0};
    struct function_change others = {.name = "(others)", .object = ""};
    double total = 0;
    size_t shown = 0;
    function_counts_compare(&sides[0].functions, &sides[side].functions, counter, &changes);
    VEC_EACH (change, &changes)
        total += change->before;
    VEC_EACH (change, &changes) {
        if (change->after != change->before && shown++ < most) {
            add_row(table, comparison, side, counter, change, total);
            continue;
        }
        others.before += change->before;
        others.after += change->after;
    }
    if (others.before + others.after > 0)
        add_row(table, comparison, side, counter, &others, total);
    VEC_FREE(&changes);
}

void functions_table_show(struct display *display, const struct comparison *comparison,
                          const struct compare_settings *settings)
{
    const struct cstat_column columns[] = {
        TEXT("side"),
        TEXT("name"),
        TEXT("counter"),
        TEXT("function"),
        TEXT("object"),
        REAL("before", "", 0),
        REAL("after", "", 0),
        REAL("difference", "", 0),
        REAL("of_total", "%", 3),
    };
    const int32_t most = settings->top_functions ? settings->top_functions : DEFAULT_FUNCTIONS;
    AUTO(table_free) struct table table = {0};
    table_add_columns(&table, columns, ARRAY_SIZE(columns));
    for (size_t side = 1; comparison->is_simulated && side < comparison->sides.length; side++) {
        const char *counter = counter_to_explain(comparison, side, settings->lists_functions);
        if (counter)
            add_side(&table, comparison, side, counter, (size_t)most);
    }
    const struct cstat_table view =
        table_view(&table, "compare_functions", "Functions that moved most");
    if (view.row_count)
        display_table(display, &view);
}
