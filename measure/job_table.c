#include "measure/job_table.h"

#include <math.h>
#include <sys/param.h>

#include "aggr/aggregation.h"
#include "display/table.h"
#include "measure/measure.h"
#include "sources/regions/regions.h"

/* Writers that plot draw no more than this many. */
#define MOST_PLOTS 48

#define TEXT_COLUMN(name) TABLE_COLUMN(.id = (name), .title = (name), .unit = "")
#define VALUE_COLUMN(name)                                                                         \
    TABLE_COLUMN(.id = (name), .title = (name), .unit = "", .type = CSTAT_REAL, .decimals = 2)

static const struct cstat_column job_columns[] = {
    TEXT_COLUMN("counter"),
    TEXT_COLUMN("region"),
    TEXT_COLUMN("cgroup"),
    TEXT_COLUMN("unit"),
    TEXT_COLUMN("over"),
    TABLE_COLUMN(.id = "members", .title = "members", .unit = "", .type = CSTAT_COUNT),
    VALUE_COLUMN("sum"),
    VALUE_COLUMN("minimum"),
    VALUE_COLUMN("mean"),
    VALUE_COLUMN("maximum"),
    TABLE_COLUMN(.id = "imbalance", .title = "imbalance", .unit = "%", .type = CSTAT_REAL,
                 .decimals = 1),
    TABLE_COLUMN(.id = "max_rank", .title = "rank of max", .unit = "", .type = CSTAT_COUNT),
    TABLE_COLUMN(.id = "max_host", .title = "host of max", .unit = ""),
    TABLE_COLUMN(.id = "distorted", .title = "distorted", .unit = "", .type = CSTAT_FLAG),
    TABLE_COLUMN(.id = "partial", .title = "partial", .unit = "", .type = CSTAT_FLAG),
};

/* One row of the table, before it is summed up. */
struct row {
    const char *name, *region, *cgroup, *unit;
    bool by_host;
    bool adds_up;    /* else its sum means nothing */
    bool is_longest; /* a host has the largest of its ranks' values, not their sum */
    bool is_distorted, is_partial;
    double *values; /* by unit of the balance; NAN where there is none */
};

struct printer {
    const struct job_table *job;
    const struct shown_round *shown;
    struct table table;
    double *values;
    double runs;
    bool by_host;
    uint32_t plots;
};

void job_table_add_round(struct job_table *table, const struct round *round)
{
    balance_add_round(&table->balance, round);
    VEC_RESIZE(&table->accounts, table->balance.units.length);
    VEC_EACH (share, job_shares(table->job)) {
        struct job_account *account =
            &table->accounts.items[table->balance.unit_of_scope.items[share->scope]];
        account->took_part = true;
        account->elapsed_ns += share->elapsed_ns;
        if (!share->has_usage)
            continue;
        account->has_usage = true;
        account->user_ns += share->usage.user_ns;
        account->system_ns += share->usage.system_ns;
        account->max_rss_bytes += share->usage.max_rss_bytes;
    }
}

void job_table_free(struct job_table *table)
{
    balance_free(&table->balance);
    VEC_FREE(&table->accounts);
}

static const struct scope *scope_of(const struct balance *balance, size_t unit)
{
    return &balance->config->scopes.all.items[balance->units.items[unit]];
}

static uint32_t host_unit_of(const struct balance *balance, size_t unit)
{
    const struct scope *scope = scope_of(balance, unit);
    return scope->kind == SCOPE_HOST ? (uint32_t)unit : balance->unit_of_scope.items[scope->parent];
}

static void fold_into_hosts(const struct balance *balance, struct row *row)
{
    for (size_t unit = 0; unit < balance->units.length; unit++) {
        double *own = &row->values[unit], *host = &row->values[host_unit_of(balance, unit)];
        if (own == host || isnan(*own))
            continue;
        *host = isnan(*host) || row->is_longest ? fmax(*host, *own) : *host + *own;
        *own = NAN;
    }
}

static void plot(struct printer *printer, const struct row *row)
{
    const struct balance *balance = &printer->job->balance;
    const struct cstat_column columns[] = {
        TABLE_COLUMN(.id = "rank", .title = "rank", .unit = "", .type = CSTAT_COUNT),
        TEXT_COLUMN("host"),
        TABLE_COLUMN(.id = "value", .title = "value", .unit = row->unit, .type = CSTAT_REAL),
        TABLE_COLUMN(.id = "distorted", .title = "distorted", .unit = "", .type = CSTAT_FLAG),
        TABLE_COLUMN(.id = "partial", .title = "partial", .unit = "", .type = CSTAT_FLAG),
    };
    AUTO(table_free) struct table table = {0};
    table_add_columns(&table, columns, ARRAY_SIZE(columns));
    for (size_t unit = 0; unit < balance->units.length; unit++) {
        if (isnan(row->values[unit]))
            continue;
        if (row->by_host)
            table_add_unknown(&table);
        else
            table_add_count(&table, (uint64_t)scope_of(balance, unit)->id);
        table_add_text(&table, scope_of(balance, host_unit_of(balance, unit))->name);
        table_add_real(&table, row->values[unit]);
        table_add_flag(&table, row->is_distorted);
        table_add_flag(&table, row->is_partial);
    }
    const char *where = row->region ? row->region : row->cgroup;
    AUTO_FREE char *title = xasprintf("%s%s%s", row->name, where ? " in " : "", where ? where : "");
    const struct cstat_table view = table_view(&table, "job_values", title);
    display_round_table(printer->shown, &view);
}

struct summary {
    uint64_t members;
    double sum, least, most;
    size_t at; /* the unit that has the most */
};

static struct summary sum_up(const double *values, size_t count)
{
    struct summary summary = {.least = INFINITY, .most = -INFINITY};
    for (size_t unit = 0; unit < count; unit++) {
        if (isnan(values[unit]))
            continue;
        summary.members++;
        summary.sum += values[unit];
        summary.least = fmin(summary.least, values[unit]);
        summary.at = values[unit] > summary.most ? unit : summary.at;
        summary.most = values[summary.at];
    }
    return summary;
}

static void add_row(struct printer *printer, struct row *row, bool hides_zero)
{
    const struct balance *balance = &printer->job->balance;
    struct table *table = &printer->table;
    if (row->by_host)
        fold_into_hosts(balance, row);
    const struct summary all = sum_up(row->values, balance->units.length);
    if (!all.members || (hides_zero && all.most == 0))
        return;
    const double mean = all.sum / (double)all.members;
    const bool stands_out = all.most > all.least;
    table_add_text(table, row->name);
    table_add_text(table, row->region);
    table_add_text(table, row->cgroup);
    table_add_text(table, row->unit);
    table_add_text(table, row->by_host ? "hosts" : "ranks");
    table_add_count(table, all.members);
    table_add_real(table, row->adds_up ? all.sum : NAN);
    table_add_real(table, all.least);
    table_add_real(table, mean);
    table_add_real(table, all.most);
    table_add_real(table, stands_out ? 100 * (all.most / mean - 1) : 0);
    if (stands_out && !row->by_host)
        table_add_count(table, (uint64_t)scope_of(balance, all.at)->id);
    else
        table_add_unknown(table);
    table_add_text(table,
                   stands_out ? scope_of(balance, host_unit_of(balance, all.at))->name : NULL);
    table_add_flag(table, row->is_distorted);
    table_add_flag(table, row->is_partial || job_facts(printer->job->job).is_partial);
    if (stands_out && printer->shown->writer_flags & CSTAT_PLOTS_JOBS &&
        printer->plots++ < MOST_PLOTS)
        plot(printer, row);
}

static void add_account_rows(struct printer *printer)
{
    static const struct {
        const char *name, *unit;
        size_t offset;
        double scale;
        bool is_time, adds_up;
    } kinds[] = {
        {"elapsed", "msec", offsetof(struct job_account, elapsed_ns), 1e-6, true},
        {"user", "msec", offsetof(struct job_account, user_ns), 1e-6, true, true},
        {"sys", "msec", offsetof(struct job_account, system_ns), 1e-6, true, true},
        {"peak memory", "bytes", offsetof(struct job_account, max_rss_bytes), 1},
    };
    const struct perf_stat_config *config = printer->job->balance.config;
    const bool is_simulated = simulated_has_counter(&config->counters);
    const bool is_traced = outputs_times_are_traced(config);
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
        struct row row = {.name = kinds[i].name,
                          .unit = kinds[i].unit,
                          .by_host = printer->by_host,
                          .adds_up = kinds[i].adds_up,
                          .is_longest = !kinds[i].adds_up,
                          .is_distorted = is_simulated || (is_traced && kinds[i].is_time),
                          .values = printer->values};
        for (size_t unit = 0; unit < printer->job->accounts.length; unit++) {
            const struct job_account *account = &printer->job->accounts.items[unit];
            uint64_t value = 0;
            memcpy(&value, (const char *)account + kinds[i].offset, sizeof(value));
            const bool is_known = i ? account->has_usage : account->took_part;
            row.values[unit] = is_known ? (double)value * kinds[i].scale / printer->runs : NAN;
        }
        add_row(printer, &row, false);
    }
}

/* A host's percentile is that of all its ranks' durations. */
static void take_percentiles(const struct balance *balance, const struct balance_series *series,
                             struct row *row)
{
    const struct counter *counter = &balance->config->counters.items[series->counter];
    AUTO_FREE struct distribution *merged = xcalloc(balance->units.length, sizeof(*merged));
    for (size_t unit = 0; unit < series->distributions.length; unit++)
        distribution_merge(&merged[row->by_host ? host_unit_of(balance, unit) : unit],
                           &series->distributions.items[unit]);
    for (size_t unit = 0; unit < balance->units.length; unit++) {
        row->values[unit] =
            merged[unit].buckets.length
                ? (double)distribution_percentile(&merged[unit], counter->permille) *
                      counter->encoding.scale
                : NAN;
        distribution_free(&merged[unit]);
    }
}

/* A rank that never made a syscall or entered a region has a 0 there, unless it could not tell. */
static void take_counts(const struct printer *printer, const struct balance_series *series,
                        struct row *row)
{
    const struct balance *balance = &printer->job->balance;
    const struct counter *counter = &balance->config->counters.items[series->counter];
    const bool absent_is_zero =
        !counter->cgroup && (series->region == NO_INDEX ? counter->sparse : !counter->is_partial);
    const double factor = counter->encoding.scale / (counter->fold == FOLD_SUM ? printer->runs : 1);
    for (size_t unit = 0; unit < balance->units.length; unit++) {
        const struct balance_cell cell =
            unit < series->cells.length ? series->cells.items[unit] : (struct balance_cell){0};
        const bool is_zero =
            absent_is_zero && !cell.is_uncounted && printer->job->accounts.items[unit].took_part;
        row->values[unit] =
            cell.is_counted || is_zero ? (double)balance_count(balance, &cell) * factor : NAN;
    }
}

static void add_series_row(struct printer *printer, const struct balance_series *series)
{
    const struct balance *balance = &printer->job->balance;
    const struct counter *counter = &balance->config->counters.items[series->counter];
    const bool is_region = series->region != NO_INDEX;
    /* For a simulated counter, that status means that a part of the run is missing. */
    const bool is_off = counter->status == COUNT_DISTORTED;
    const bool is_simulated = counter_name_is_simulated(counter->name);
    struct row row = {
        .name = counter->name,
        .region = is_region ? key_index_name(&balance->regions, series->region) : NULL,
        .cgroup = counter->cgroup,
        .unit = counter->encoding.unit,
        .by_host = printer->by_host,
        .adds_up = counter_fold_over_places(counter) == FOLD_SUM && !counter->permille,
        .is_longest = counter->fold == FOLD_MAXIMUM,
        .is_distorted = is_off && !is_simulated,
        .is_partial = counter->is_partial || (is_off && is_simulated),
        .values = printer->values,
    };
    const char *chosen = balance->config->options.region;
    if (is_region ? chosen && !region_is_picked(row.region, chosen) : counter->is_elapsed)
        return;
    for (size_t unit = 0; unit < series->cells.length; unit++)
        row.by_host |=
            series->cells.items[unit].is_counted && scope_of(balance, unit)->kind == SCOPE_HOST;
    if (counter->permille)
        take_percentiles(balance, series, &row);
    else
        take_counts(printer, series, &row);
    add_row(printer, &row, counter->hide_zero || is_region || balance->config->options.hide_zero);
}

/* The whole run's counters, then each region's, and last the many of a pattern. */
static int compare_series(const void *first, const void *second, void *context)
{
    const counter_list *counters = context;
    const struct balance_series *both[] = {first, second};
    uint32_t keys[2][4];
    for (size_t i = 0; i < 2; i++) {
        const struct counter *counter = &counters->items[both[i]->counter];
        const uint32_t key[] = {counter->anchor != both[i]->counter && both[i]->region == NO_INDEX,
                                both[i]->region + 1, counter->anchor, both[i]->counter};
        memcpy(keys[i], key, sizeof(key));
    }
    for (size_t i = 0; i < ARRAY_SIZE(keys[0]); i++)
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

void job_table_print_alone(const void *table, const struct shown_round *shown)
{
    const struct job_table *job = table;
    const struct perf_stat_config *config = shown->config;
    const struct job_facts facts = job_facts(job->job);
    const size_t count = job->balance.series.length;
    AUTO_FREE double *values = xcalloc(job->balance.units.length + 1, sizeof(*values));
    AUTO_FREE struct balance_series *sorted = xcalloc(count + 1, sizeof(*sorted));
    struct printer printer = {
        .job = job,
        .shown = shown,
        .values = values,
        .runs = MAX(config->aggregation->means.tally.runs, 1),
        .by_host = config->options.rows_by == SCOPE_HOST ||
                   (facts.is_fleet && config->options.rows_by != SCOPE_RANK),
    };
    for (size_t i = 0; i < count; i++)
        sorted[i] = job->balance.series.items[i];
    qsort_r(sorted, count, sizeof(*sorted), compare_series, (void *)&config->counters);
    table_add_columns(&printer.table, job_columns, ARRAY_SIZE(job_columns));
    add_account_rows(&printer);
    for (size_t i = 0; i < count; i++)
        add_series_row(&printer, &sorted[i]);
    AUTO_FREE char *title = xasprintf("Balance of the %s%s", printer.by_host ? "hosts" : "ranks",
                                      facts.is_partial ? " (partial)" : "");
    const struct cstat_table view = table_view(&printer.table, "job", title);
    display_round_table(shown, &view);
    table_free(&printer.table);
}

void job_table_print(const void *table, const struct shown_round *shown)
{
    if (shown->kind == CSTAT_ROUND_TOTAL)
        job_table_print_alone(table, shown);
}
