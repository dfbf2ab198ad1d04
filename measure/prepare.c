/* prepare.c - set up a live measurement. */
#include "measure/measure.h"

#include <stdio.h>

#include "aggr/places.h"
#include "measure/passes.h"
#include "util/text.h"

static int check_options(const struct measure *measure, bool has_command, struct error *err)
{
    const struct stat_options *options = &measure->config.options;
    const struct {
        bool applies;
        const char *message;
    } faults[] = {
        {options->all_user && options->all_kernel,
         "--all-user and --all-kernel exclude each other"},
        {measure->target.pids && measure->target.tids, "-p and -t exclude each other"},
        {options->table && options->repeat == 1, "--table lists repeated runs: add -r N"},
        {options->interval_count && !options->interval_ms, "--interval-count needs -I"},
        {measure->outputs.clear_intervals && !options->interval_ms, "--interval-clear needs -I"},
        {options->wait_descendants && !has_command, "--wait-descendants needs a command"},
        {scope_kind_is_of_job(options->rows_by),
         "--per-rank and --per-host are for cstat report, after cstat record --output-dir"},
        {options->warmup && !has_command, "--warmup needs a command"},
        {options->pin && !has_command, "--pin needs a command; -C chooses the CPUs to count on"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
        if (faults[i].applies)
            return error_set(err, EINVAL, "%s", faults[i].message);
    return outputs_check(&measure->outputs, err);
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

static int choose_target(struct measure *measure, struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    struct target_request *request = &measure->target;
    const enum aggr_mode mode = config->options.aggregation;
    if ((request->pids || request->tids) && (request->all_cpus || request->cpus))
        note_add(&config->notes, NOTE_WARNING, 0, "-p and -t override -a and -C");
    if (!request->cpus && (measure->events.each_cgroup || counts_only_uncore(&config->counters)))
        request->all_cpus = true;
    request->per_thread = mode == AGGR_THREAD && !request->sources_name_threads;
    TRY(target_init(&config->target, request, &config->machine, err));
    if (request->per_thread && config->target.kind == TARGET_CPUS)
        return error_set(err, EINVAL, "--per-thread and -C exclude each other");
    if (aggr_modes[mode].parts && config->target.kind != TARGET_CPUS)
        return error_set(err, EINVAL, "rows by CPU or by topology need -a or -C, without -p or -t");
    return 0;
}

/* Breakpoints look symbols up in the program. With several programs, no one address would fit. */
static void choose_symbol_source(struct measure *measure, const struct command *commands,
                                 size_t count)
{
    struct event_catalog *catalog = &measure->config.catalog;
    catalog->tasks = measure->target.pids ? measure->target.pids : measure->target.tids;
    catalog->counts_cpus = target_request_is_system_wide(&measure->target);
    catalog->program = count && !catalog->counts_cpus ? commands[0].argv[0] : NULL;
    for (size_t i = 1; i < count; i++)
        if (!commands[i].is_hook && !text_equal(catalog->program, commands[i].argv[0]))
            catalog->program = NULL;
}

int measure_prepare(struct measure *measure, const struct command *commands, size_t count,
                    struct error *err)
{
    measure->target.argv = count ? commands[0].argv : NULL;
    if (measure->no_merge && target_request_is_system_wide(&measure->target))
        TRY(measure_ask_mode(measure, AGGR_CPU, err));
    aggr_mode_choose(&measure->config.options, measure->asked_mode);
    TRY(check_options(measure, count > 0, err));
    TRY(inputs_spare(measure, commands, count, err));
    TRY(region_options_prepare(measure, err));
    TRY(passes_prepare(measure, count > 0, err));
    TRY(task_options_check(measure, err));
    TRY(runner_new(&measure->runner, &measure->config, commands, count, err));
    region_memory_withdraw(&measure->regions);
    /* Failed writes are errors like any other. The launcher has kept the caller's settings. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    choose_symbol_source(measure, commands, count);
    TRY(events_add_named(measure, err));
    TRY(metric_options_add(measure, err));
    TRY(choose_target(measure, err));
    TRY(events_complete(measure, err));
    return metrics_bind(&measure->config, err);
}

void measure_say(void *context, const char *line)
{
    AUTO_FREE char *printable = text_printable(line);
    fprintf(stderr, "%s\n", printable);
}

int measure_conclude(struct measure *measure, int result)
{
    const struct outcome *outcome = runner_outcome(measure->runner);
    if (outcome->exec_failed)
        measure->failure_status = outcome->exit_status;
    measure->die_by_signal = runner_fatal_signal(measure->runner);
    if (result < 0)
        return result;
    return measure->die_by_signal ? 128 + measure->die_by_signal : outcome->exit_status;
}
