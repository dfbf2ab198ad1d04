/* syscall_table.c - the summary of -s as tables with the id "syscalls", one a place and cgroup. */
#include "measure/measure.h"

#include <math.h>

#include "display/ranking.h"
#include "display/table.h"
#include "measure/syscall_summary.h"
#include "util/buffer.h"
#include "util/clock.h"

#define WHOLE_TITLE "Syscalls"
#define COLUMN(name, ...) TABLE_COLUMN(.id = name, .title = name, __VA_ARGS__)
#define TIME_COLUMN(name) COLUMN(name, .unit = "msec", .type = CSTAT_REAL, .decimals = 3)

/* outputs/text/syscall_table.c knows this order. A row with an errno has only `errors` besides. */
static const struct cstat_column columns[] = {
    COLUMN("syscall", .unit = "", .type = CSTAT_TEXT),
    COLUMN("errno", .unit = "", .type = CSTAT_TEXT),
    COLUMN("calls", .unit = "", .type = CSTAT_COUNT),
    COLUMN("errors", .unit = "", .type = CSTAT_COUNT),
    TIME_COLUMN("total"),
    TIME_COLUMN("min"),
    TIME_COLUMN("avg"),
    TIME_COLUMN("max"),
    COLUMN("stddev", .unit = "%", .type = CSTAT_REAL, .decimals = 2),
    COLUMN("in_progress", .unit = "", .type = CSTAT_COUNT),
    COLUMN("distorted", .unit = "", .type = CSTAT_FLAG),
    COLUMN("share", .unit = "%", .type = CSTAT_REAL, .decimals = 2),
    TIME_COLUMN("p50"), /* these two only with --histogram */
    TIME_COLUMN("p99"),
};

enum { STDDEV_COLUMN = 8, SHARE_COLUMN = 11 };

struct builder {
    struct table table;
    size_t column_count;
    double sums[ASPECT_OTHER]; /* of all lines, shown or not */
    bool has_fractions;        /* the counts are means over runs that differ */
    struct cstat_column columns[ARRAY_SIZE(columns)];
};

static void add_count(struct builder *builder, double count)
{
    if (builder->has_fractions)
        table_add_real(&builder->table, count);
    else
        table_add_count(&builder->table, (uint64_t)count);
}

static void skip_to_column(struct table *table, size_t column)
{
    while (table->cells.length % table->columns.length != column)
        table_add_unknown(table);
}

static void add_times(struct table *table, const struct cell *cell)
{
    const struct running_stats stats = distribution_stats(&cell->distribution);
    table_add_real(table, cell->exact / NS_PER_MS);
    if (!stats.count)
        return;
    table_add_real(table, (double)cell->distribution.minimum / NS_PER_MS);
    table_add_real(table, stats.mean / NS_PER_MS);
    table_add_real(table, (double)cell->distribution.maximum / NS_PER_MS);
    table_add_real(table, running_stats_spread(&stats));
}

static void add_percentiles(struct table *table, const struct distribution *durations)
{
    if (!distribution_has_buckets(durations))
        return;
    table_add_real(table, (double)distribution_percentile(durations, 500) / NS_PER_MS);
    table_add_real(table, (double)distribution_percentile(durations, 990) / NS_PER_MS);
}

static void add_total(struct builder *builder)
{
    struct table *table = &builder->table;
    table_add_text(table, "total");
    table_add_unknown(table);
    add_count(builder, builder->sums[ASPECT_CALLS]);
    add_count(builder, builder->sums[ASPECT_ERRORS]);
    table_add_real(table, builder->sums[ASPECT_TIME] / NS_PER_MS);
    skip_to_column(table, SHARE_COLUMN);
    table_add_real(table, builder->sums[ASPECT_TIME] > 0 ? 100 : NAN);
    skip_to_column(table, 0);
}

static void add_line(struct builder *builder, const struct summary_line *line)
{
    struct table *table = &builder->table;
    table_add_text(table, line->syscall);
    table_add_unknown(table);
    add_count(builder, line->values[ASPECT_CALLS]);
    add_count(builder, line->values[ASPECT_ERRORS]);
    if (line->time)
        add_times(table, line->time->cell);
    skip_to_column(table, STDDEV_COLUMN + 1);
    add_count(builder, line->values[ASPECT_IN_PROGRESS]);
    table_add_flag(table, line->time && line->time->counter->status == COUNT_DISTORTED);
    table_add_real(table,
                   line->time ? 100 * line->values[ASPECT_TIME] / builder->sums[ASPECT_TIME] : NAN);
    if (line->time && builder->column_count > SHARE_COLUMN + 1)
        add_percentiles(table, &line->time->cell->distribution);
    skip_to_column(table, 0);
    for (const struct summary_counter *entry = line->first; entry < line->end; entry++) {
        if (entry->name->aspect != ASPECT_OTHER)
            continue;
        table_add_text(table, line->syscall);
        table_add_text(table, entry->name->suffix);
        table_add_unknown(table);
        add_count(builder, entry->cell->exact);
        skip_to_column(table, 0);
    }
}

static bool has_fractions(const struct summary_line *first, const struct summary_line *end)
{
    for (const struct summary_line *line = first; line < end; line++)
        for (const struct summary_counter *entry = line->first; entry < line->end; entry++)
            if (entry->name->aspect != ASPECT_TIME &&
                entry->cell->exact != (double)entry->cell->count)
                return true;
    return false;
}

static void add_columns(struct builder *builder)
{
    for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
        builder->columns[i] = columns[i];
        if (builder->has_fractions && columns[i].type == CSTAT_COUNT) {
            builder->columns[i].type = CSTAT_REAL;
            builder->columns[i].decimals = 2;
        }
    }
    table_add_columns(&builder->table, builder->columns, builder->column_count);
}

static double count_calls(const struct summary_line *first, const struct summary_line *end)
{
    double calls = 0;
    for (const struct summary_line *line = first; line < end; line++)
        calls += line->values[ASPECT_CALLS];
    return calls;
}

/* "gzip (4711), 52 events, 12.5%". The caller frees the result. */
static char *make_title(const struct cstat_place *place, const char *cgroup, double calls,
                        double all_calls)
{
    AUTO_BUFFER struct buffer title = {0};
    if (place->comm && place->tid >= 0)
        buffer_printf(&title, "%s (%d)", place->comm, place->tid);
    else
        buffer_append_text(&title, place->label);
    if (cgroup)
        buffer_printf(&title, "%scgroup %s", title.length ? ", " : "", cgroup);
    if (!title.length)
        return xstrdup(WHOLE_TITLE);
    buffer_printf(&title, ", %.0f events", calls);
    /* Cgroups may lie in each other. */
    if (!cgroup && all_calls > 0)
        buffer_printf(&title, ", %.1f%%", 100 * calls / all_calls);
    return buffer_release(&title);
}

/* A writer that sums intervals needs all their lines. */
static uint32_t lines_shown(const struct syscall_settings *settings,
                            const struct shown_round *shown)
{
    const bool sums =
        shown->config->options.interval_ms && shown->writer_flags & CSTAT_SUMS_INTERVALS;
    return settings->top && !sums ? (uint32_t)settings->top : UINT32_MAX;
}

bool *syscall_tables_cut_cells(const void *settings, const struct shown_round *shown)
{
    const uint32_t most = lines_shown(settings, shown);
    if (most == UINT32_MAX)
        return NULL;
    AUTO(syscall_summary_free)
    struct syscall_summary summary = syscall_summary_of(shown->config, shown->tally);
    bool *cut = xcalloc(shown->tally->cells.length, sizeof(*cut));
    VEC_EACH (line, &summary.lines)
        for (const struct summary_counter *entry = line->first; entry < line->end; entry++)
            cut[entry->cell - shown->tally->cells.items] = line->rank >= most;
    return cut;
}

static size_t count_columns(const struct shown_round *shown)
{
    return shown->config->options.histogram ? ARRAY_SIZE(columns) : SHARE_COLUMN + 1;
}

static void print_table(const struct syscall_settings *settings, const struct shown_round *shown,
                        const struct summary_line *first, const struct summary_line *end,
                        double all_calls)
{
    struct builder builder = {.has_fractions = has_fractions(first, end),
                              .column_count = count_columns(shown)};
    add_columns(&builder);
    for (const struct summary_line *line = first; line < end; line++)
        for (size_t i = 0; i < ASPECT_OTHER; i++)
            builder.sums[i] += line->values[i];
    for (const struct summary_line *line = first; line < end; line++)
        if (line->rank < lines_shown(settings, shown))
            add_line(&builder, line);
    add_total(&builder);
    const struct cstat_place *place = &shown->places[first->place];
    AUTO_FREE char *title = make_title(place, first->cgroup, count_calls(first, end), all_calls);
    struct cstat_table view = table_view(&builder.table, "syscalls", title);
    view.place = place->kind == CSTAT_AGGR_GLOBAL ? NULL : place;
    view.cgroup = first->cgroup;
    view.total = &view.cells[(size_t)--view.row_count * view.column_count];
    display_round_table(shown, &view);
    table_free(&builder.table);
}

bool syscall_has_summary(const struct perf_stat_config *config)
{
    VEC_EACH (counter, &config->counters)
        if (counter->in_summary)
            return true;
    return false;
}

/* A target that made no syscall gets a table without rows. */
static void print_empty_table(const struct shown_round *shown)
{
    AUTO(table_free) struct table table = {0};
    table_add_columns(&table, columns, count_columns(shown));
    const struct cstat_table view = table_view(&table, "syscalls", WHOLE_TITLE);
    display_round_table(shown, &view);
}

void syscall_tables_print(const void *settings, const struct shown_round *shown)
{
    if (!(shown->writer_flags & CSTAT_WANTS_SYSCALL_TABLE) || !syscall_has_summary(shown->config))
        return;
    AUTO(syscall_summary_free)
    struct syscall_summary summary = syscall_summary_of(shown->config, shown->tally);
    if (!summary.lines.length) {
        if (shown->kind != CSTAT_ROUND_INTERVAL)
            print_empty_table(shown);
        return;
    }
    const struct summary_line *last = summary.lines.items + summary.lines.length;
    double all_calls = 0;
    VEC_EACH (line, &summary.lines)
        all_calls += line->cgroup ? 0 : line->values[ASPECT_CALLS];
    for (const struct summary_line *first = summary.lines.items, *end; first < last; first = end) {
        for (end = first + 1; end < last && end->rank;)
            end++;
        if (!ranking_has_cut(shown->ranking, first->place))
            print_table(settings, shown, first, end, all_calls);
    }
}
