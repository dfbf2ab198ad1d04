#include "stat/config.h"

void config_free(struct perf_stat_config *config)
{
    counter_list_free(&config->counters);
    note_list_free(&config->notes);
    condition_list_free(&config->conditions);
    VEC_FREE(&config->sources);
    event_catalog_free(&config->catalog);
    target_free(&config->target);
    scope_table_free(&config->scopes);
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

bool config_names_threads(const struct perf_stat_config *config)
{
    return config->options.rows_by == SCOPE_THREAD || config->options.rows_by == SCOPE_PROCESS ||
           (config->options.name_threads && config->target.kind != TARGET_CPUS);
}

uint32_t config_main_scope(struct perf_stat_config *config)
{
    const struct target *target = &config->target;
    if (!config_names_threads(config))
        return NO_INDEX;
    if (target->kind == TARGET_COMMAND)
        return scope_of_thread(&config->scopes, target->launched.tid, 0, target->launched.comm);
    return target->ids.length ? scope_of_thread(&config->scopes, target->ids.items[0], 0, NULL)
                              : NO_INDEX;
}
