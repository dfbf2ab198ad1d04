#include "cli/pipeline.h"

#include <inttypes.h>

#include "display/display.h"
#include "shadow/bottleneck.h"
#include "shadow/shadow.h"
#include "util/text.h"

void pipeline_choose_aggregation(struct cli *cli)
{
    /* Of several, the first of these wins, as in perf. */
    static const enum aggr_mode precedence[] = {AGGR_CPU,     AGGR_THREAD, AGGR_CORE,   AGGR_CACHE,
                                                AGGR_CLUSTER, AGGR_DIE,    AGGR_SOCKET, AGGR_NODE};
    for (size_t i = ARRAY_SIZE(precedence); i-- > 0;)
        if (cli->aggregations_asked & 1U << precedence[i])
            cli->config.options.aggregation = precedence[i];
}

static bool needs_topology(const struct perf_stat_config *config)
{
    VEC_EACH (counter, &config->counters)
        if (counter->encoding.percore && config->options.aggregation == AGGR_CPU)
            return true;
    return aggr_mode_is_topological(config->options.aggregation);
}

int pipeline_open(struct cli *cli, uint64_t started_at_ns, struct error *err)
{
    struct perf_stat_config *config = &cli->config;
    cli->started_at_ns = started_at_ns;
    if (needs_topology(config))
        TRY(machine_load_topology(&config->machine, err));
    TRY(aggregation_new(&config->aggregation, config, err));
    config->shadow = shadow_new();
    return outputs_open(cli, started_at_ns, err);
}

void pipeline_start(struct cli *cli)
{
    display_start(cli->config.outputs);
}

static void print_raw_readings(const struct perf_stat_config *config, const struct round *round)
{
    VEC_EACH (reading, &round->readings) {
        AUTO_FREE char *name = text_printable(config->counters.items[reading->counter].name);
        AUTO_FREE char *cpu =
            reading->cpu == ANY_CPU ? xstrdup("") : xasprintf(" %d:", reading->cpu);
        if (!reading->not_counted)
            fprintf(stderr, "%s:%s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", name, cpu,
                    reading->value, reading->enabled_ns, reading->running_ns);
    }
}

/* A command outlives a full disk, but not a closed pipe: that is how a pipeline says "enough". */
int pipeline_check_outputs(const struct cli *cli, struct error *err)
{
    const int code = display_all_failed(cli->config.outputs);
    const bool spares_command = code != EPIPE && cli->runner && cli->config.target.command &&
                                cli->config.options.repeat != REPEAT_FOREVER;
    return code && !spares_command ? display_find_failure(cli->config.outputs, &(size_t){0}, err)
                                   : 0;
}

int pipeline_take_round(struct cli *cli, const struct round *round, struct error *err)
{
    struct perf_stat_config *config = &cli->config;
    if (config->options.verbosity)
        print_raw_readings(config, round);
    aggregation_add_round(config->aggregation, round);
    shadow_bind_new_counters(config->shadow, config);
    if (round->kind == ROUND_INTERVAL && !round->hidden)
        display_round(config->outputs, &config->aggregation->round, CSTAT_ROUND_INTERVAL);
    if (config->aggregation->run && config->options.repeat != 1)
        display_round(config->outputs, config->aggregation->run, CSTAT_ROUND_RUN);
    return pipeline_check_outputs(cli, err);
}

int pipeline_finish(struct cli *cli, struct error *err)
{
    struct perf_stat_config *config = &cli->config;
    const struct tally *total = aggregation_total(config->aggregation);
    if (total && (!config->options.interval_ms || config->options.summary || config->options.table))
        display_round(config->outputs, total, CSTAT_ROUND_TOTAL);
    means_note_missed_runs(&config->aggregation->means, &config->counters, &config->notes);
    if (total)
        bottleneck_add_note(config, total);
    return display_close(config->outputs, err);
}
