#include "cli/measure.h"

#include <stdio.h>

#include "aggr/places.h"
#include "cli/pipeline.h"
#include "util/text.h"

static int check_options(const struct cli *cli, bool has_command, struct error *err)
{
    const struct stat_options *options = &cli->config.options;
    const struct {
        bool applies;
        const char *message;
    } faults[] = {
        {options->all_user && options->all_kernel,
         "--all-user and --all-kernel exclude each other"},
        {cli->target.pids && cli->target.tids, "-p and -t exclude each other"},
        {options->table && options->repeat == 1, "--table lists repeated runs: add -r N"},
        {options->interval_count && !options->interval_ms, "--interval-count needs -I"},
        {cli->outputs.clear_intervals && !options->interval_ms, "--interval-clear needs -I"},
        {options->wait_descendants && !has_command, "--wait-descendants needs a command"},
        {options->warmup && !has_command, "--warmup needs a command"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
        if (faults[i].applies)
            return error_set(err, EINVAL, "%s", faults[i].message);
    return outputs_check(&cli->outputs, err);
}

/* Uncore events cannot follow a task, so asking for nothing else means the whole machine. */
static bool counts_only_uncore(const counter_list *counters)
{
    size_t uncore = 0, others = 0;
    VEC_EACH (counter, counters) {
        const bool is_uncore = counter->encoding.pmu && counter->encoding.pmu->is_uncore;
        uncore += is_uncore;
        others += !is_uncore && !text_starts_with(counter->name, "duration_time");
    }
    return uncore && !others;
}

static int choose_target(struct cli *cli, struct error *err)
{
    struct perf_stat_config *config = &cli->config;
    struct target_request *request = &cli->target;
    const enum aggr_mode mode = config->options.aggregation;
    if ((request->pids || request->tids) && (request->all_cpus || request->cpus))
        note_add(&config->notes, NOTE_WARNING, 0, "-p and -t override -a and -C");
    if (!request->cpus && (cli->events.each_cgroup || counts_only_uncore(&config->counters)))
        request->all_cpus = true;
    request->per_thread = mode == AGGR_THREAD && !request->sources_name_threads;
    TRY(target_init(&config->target, request, &config->machine, err));
    if (request->per_thread && config->target.kind == TARGET_CPUS)
        return error_set(err, EINVAL, "--per-thread and -C exclude each other");
    if (mode != AGGR_GLOBAL && mode != AGGR_THREAD && config->target.kind != TARGET_CPUS)
        return error_set(err, EINVAL, "rows by CPU or by topology need -a or -C, without -p or -t");
    return 0;
}

/* One address cannot serve several programs. */
static void say_whose_symbols(struct cli *cli, const struct command *commands, size_t count)
{
    struct event_catalog *catalog = &cli->config.catalog;
    catalog->tasks = cli->target.pids ? cli->target.pids : cli->target.tids;
    catalog->counts_cpus = target_request_is_system_wide(&cli->target);
    catalog->program = count && !catalog->counts_cpus ? commands[0].argv[0] : NULL;
    for (size_t i = 1; i < count; i++)
        if (!text_equal(catalog->program, commands[i].argv[0]))
            catalog->program = NULL;
}

int measure_prepare(struct cli *cli, const struct command *commands, size_t count,
                    struct error *err)
{
    cli->target.argv = count ? commands[0].argv : NULL;
    if (cli->no_merge && target_request_is_system_wide(&cli->target))
        cli->aggregations_asked |= 1U << AGGR_CPU;
    pipeline_choose_aggregation(cli);
    TRY(check_options(cli, count > 0, err));
    TRY(runner_new(&cli->runner, &cli->config, commands, count, err));
    /* Failed writes are errors like any other. The launcher has kept the caller's settings. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    say_whose_symbols(cli, commands, count);
    TRY(events_add_named(cli, err));
    TRY(metric_options_add(cli, err));
    TRY(choose_target(cli, err));
    TRY(events_complete(cli, err));
    return metrics_bind(&cli->config, err);
}

void measure_say(void *context, const char *line)
{
    AUTO_FREE char *printable = text_printable(line);
    fprintf(stderr, "%s\n", printable);
}

int measure_conclude(struct cli *cli, int result)
{
    const struct outcome *outcome = runner_outcome(cli->runner);
    if (outcome->exec_failed)
        cli->failure_status = outcome->exit_status;
    if (result < 0)
        return result;
    if (!outcome->die)
        return outcome->exit_status;
    cli->die_by_signal = outcome->interrupt;
    return 128 + outcome->interrupt;
}
