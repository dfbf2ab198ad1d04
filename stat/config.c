#include "stat/config.h"

void config_free(struct perf_stat_config *config)
{
    counter_list_free(&config->counters);
    note_list_free(&config->notes);
    VEC_FREE(&config->sources);
    event_catalog_free(&config->catalog);
    target_free(&config->target);
    machine_free(&config->machine);
}

bool config_starts_at_exec(const struct perf_stat_config *config)
{
    return config->target.kind == TARGET_COMMAND && config->options.delay_ms == 0;
}

bool config_covers_command(const struct perf_stat_config *config)
{
    return config_starts_at_exec(config) && config->options.inherit && !config->options.control;
}

bool config_counts_whole_runs(const struct perf_stat_config *config)
{
    return config_covers_command(config) && !config->options.interval_ms;
}
