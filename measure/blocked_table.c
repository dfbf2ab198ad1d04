/* blocked_table.c - the table "blocked": in which syscalls the blocked time went. */
#include "measure/measure.h"

#include <sys/param.h>

#include "display/ranking.h"
#include "display/table.h"
#include "util/clock.h"
#include "util/text.h"

#define MOST_LINES 12

static const struct cstat_column columns[] = {
    TABLE_COLUMN(.id = "place", .title = "of", .unit = "", .type = CSTAT_TEXT),
    TABLE_COLUMN(.id = "syscall", .title = "blocked in", .unit = "", .type = CSTAT_TEXT),
    TABLE_COLUMN(.id = "time", .title = "time", .unit = "msec", .type = CSTAT_REAL, .decimals = 3),
    TABLE_COLUMN(.id = "share", .title = "share", .unit = "%", .type = CSTAT_REAL, .decimals = 1),
};

static int compare_longest_first(const void *first, const void *second)
{
    const struct cell *a = *(const struct cell *const *)first,
                      *b = *(const struct cell *const *)second;
    return a->exact != b->exact ? (a->exact < b->exact) - (a->exact > b->exact) : (a > b) - (a < b);
}

static void add_line(struct table *table, const char *place, const char *syscall, double ns,
                     double all_ns)
{
    if (table->columns.length == ARRAY_SIZE(columns))
        table_add_text(table, place);
    table_add_text(table, syscall);
    table_add_real(table, ns / NS_PER_MS);
    table_add_real(table, 100 * ns / all_ns);
}

/* Intervals have none: it would crowd a live view, and break up the rows of CSV. */
void blocked_table_print(const void *measure, const struct shown_round *shown)
{
    const struct counter *counters = shown->config->counters.items;
    VEC(const struct cell *) cells = {0};
    double all_ns = 0, other_ns = 0;
    if (shown->kind != CSTAT_ROUND_TOTAL || shown->writer_flags & CSTAT_FIXED_FIELDS)
        return;
    VEC_EACH (cell, &shown->tally->cells) {
        if (!cell->counted || !text_starts_with(counters[cell->counter].name, BLOCKED_IN_PREFIX))
            continue;
        *VEC_PUSH(&cells) = cell;
        all_ns += cell->exact;
    }
    if (!cells.length)
        return;
    qsort(cells.items, cells.length, sizeof(const struct cell *), compare_longest_first);

    AUTO(table_free) struct table table = {0};
    const bool is_global = !shown->config->options.rows_by;
    table_add_columns(&table, columns + is_global, ARRAY_SIZE(columns) - is_global);
    size_t lines = 0;
    for (size_t i = 0; i < cells.length; i++) {
        const struct cell *cell = cells.items[i];
        if (lines == MOST_LINES || ranking_has_cut(shown->ranking, cell->place)) {
            other_ns += cell->exact;
            continue;
        }
        add_line(&table, shown->places[cell->place].label,
                 counters[cell->counter].name + strlen(BLOCKED_IN_PREFIX), cell->exact, all_ns);
        lines++;
    }
    if (cells.length > lines)
        add_line(&table, "", "(others)", other_ns, all_ns);
    const struct cstat_table view = table_view(&table, "blocked", "Blocked time by syscall");
    display_round_table(shown, &view);
    VEC_FREE(&cells);
}
