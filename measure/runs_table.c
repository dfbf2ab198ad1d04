/* runs_table.c - the table of --table. */
#include "aggr/aggregation.h"
#include "display/table.h"
#include "measure/measure.h"
#include "util/clock.h"

static const struct cstat_column run_columns[] = {
    TABLE_COLUMN(.id = "run", .title = "run", .unit = "", .type = CSTAT_COUNT),
    TABLE_COLUMN(.id = "elapsed", .title = "elapsed", .unit = "s", .type = CSTAT_REAL,
                 .decimals = 6),
    TABLE_COLUMN(.id = "from_mean", .title = "from mean", .unit = "s", .type = CSTAT_REAL,
                 .decimals = 6),
    TABLE_COLUMN(.id = "from_mean_percent", .title = "of the run", .unit = "%", .type = CSTAT_REAL,
                 .decimals = 1),
};

void runs_table_print(const void *context, const struct shown_round *shown)
{
    const struct perf_stat_config *config = shown->config;
    if (shown->kind != CSTAT_ROUND_TOTAL || !config->options.table)
        return;

    AUTO(table_free) struct table table = {0};
    table_add_columns(&table, run_columns, ARRAY_SIZE(run_columns));
    for (size_t i = 0; i < config->aggregation->run_times.length; i++) {
        const double elapsed = (double)config->aggregation->run_times.items[i];
        const double from_mean = elapsed - (double)shown->tally->elapsed_ns;
        table_add_count(&table, i + 1);
        table_add_real(&table, elapsed / NS_PER_SECOND);
        table_add_real(&table, from_mean / NS_PER_SECOND);
        table_add_real(&table, elapsed > 0 ? 100 * from_mean / elapsed : 0);
    }
    const struct cstat_table view = table_view(&table, "runs", "Table of individual measurements");
    display_round_table(shown, &view);
}
