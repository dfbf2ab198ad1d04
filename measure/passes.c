#include "measure/passes.h"

#include "shadow/tree.h"
#include "stat/source.h"

void passes_free(struct passes *passes)
{
    round_free(&passes->joined);
    VEC_FREE(&passes->work);
}

static const char *option_name(const struct stat_options *options)
{
    return options->drilldown ? "--drilldown" : "--no-multiplex";
}

static bool names_cgroups(const struct event_settings *events)
{
    VEC_EACH (step, &events->steps)
        if (step->kind == STEP_CGROUPS)
            return true;
    return events->each_cgroup;
}

int passes_prepare(struct measure *measure, bool has_command, struct error *err)
{
    struct stat_options *options = &measure->config.options;
    struct metric_request *request = &measure->metrics.request;
    options->in_passes |= options->drilldown;
    if (!options->in_passes)
        return 0;
    const struct {
        bool applies;
        const char *message;
    } faults[] = {
        {!has_command, "needs a command to rerun"},
        {measure->target.pids || measure->target.tids,
         "reruns a command, and cannot rerun the tasks of -p or -t"},
        {options->interval_ms, "and -I exclude each other: each pass has intervals of its own"},
        {options->drilldown && names_cgroups(&measure->events),
         "follows one bottleneck, and each cgroup has its own; use --td-tree --no-multiplex"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
        if (faults[i].applies)
            return error_set(err, EINVAL, "%s %s", option_name(options), faults[i].message);
    request->tree |= options->drilldown;
    request->whole_tree |= options->drilldown;
    measure->config.pass = 1;
    return 0;
}

int passes_check_counters(const struct perf_stat_config *config, struct error *err)
{
    VEC_EACH (counter, &config->counters)
        if (config->options.in_passes && !counter->pass && count_has_value(counter->status) &&
            encoding_is_core_event(&counter->encoding))
            return error_set(err, EINVAL, "%s cannot put %s in a pass: the %s source counts it",
                             option_name(&config->options), counter->name, counter->source->name);
    return 0;
}

static bool is_witness(const struct counter *counter)
{
    return counter->hidden && counter->pass &&
           encoding_is(&counter->encoding, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
}

/* The run's times and usage are those of its first pass. */
static void begin_joined(struct round *joined, const struct round *first)
{
    const struct round emptied = *joined;
    *joined = *first;
    joined->readings = emptied.readings;
    joined->distributions = emptied.distributions;
}

void passes_take_round(struct passes *passes, const struct round *round)
{
    const struct perf_stat_config *config = &passes->measure->config;
    struct round *joined = &passes->joined;
    struct pass_work *work = VEC_PUSH(&passes->work);
    work->status = round->exit.status;
    work->time_ns =
        round->has_usage ? round->usage.user_ns + round->usage.system_ns : round->elapsed_ns;
    if (config->pass == 1)
        begin_joined(joined, round);
    else if (!joined->exit.status && !joined->exit.timed_out)
        joined->exit = round->exit;
    VEC_EACH (reading, &round->readings) {
        const struct counter *counter = &config->counters.items[reading->counter];
        if ((counter->pass ? counter->pass : 1) != config->pass)
            continue;
        struct reading *copy = VEC_PUSH(&joined->readings);
        *copy = *reading;
        if (reading->distribution != NO_INDEX)
            round_attach_distribution(joined, copy,
                                      &round->distributions.items[reading->distribution]);
        if (is_witness(counter) && !reading->not_counted)
            work->instructions += reading->value;
    }
}

/* Add the counters for the children of each bottleneck so far. Returns 1 if there were any. */
static int drill(struct passes *passes, struct error *err)
{
    struct perf_stat_config *config = &passes->measure->config;
    AUTO(rated_tree_list_free) rated_tree_list trees = {0};
    struct aggregation *aggregation = NULL;
    const int result = aggregation_new(&aggregation, config, err);
    if (result == 0) {
        aggregation_add_round(aggregation, &passes->joined);
        tree_rate_whole(config, &aggregation->round, &trees);
    }
    aggregation_free(aggregation);
    TRY(result);
    size_t children = 0;
    VEC_EACH (tree, &trees)
        if (tree->bottleneck != NO_INDEX)
            children += metrics_let_in_children(
                config->metrics, tree->nodes.items[tree->bottleneck].instance->metric);
    if (!children)
        return 0;
    /* Its bindings point into the metrics as they are bound now. */
    shadow_free(config->shadow);
    config->shadow = shadow_new();
    TRY(metrics_add_last(config, children, !passes->measure->metrics.request.no_merge, err));
    return 1;
}

/* Returns 1 once all passes are done, and 0 after an interrupt. Repeats follow the path that the
 * first run took. The perf source plans the passes of new counters when it is next attached. */
static int run_each_pass(struct passes *passes, struct error *err)
{
    struct perf_stat_config *config = &passes->measure->config;
    struct runner *runner = passes->measure->runner;
    for (config->pass = 1;; config->pass++) {
        TRY(runner_run_once(runner, 0, RUN_MEASURED, err));
        const bool is_last = config->pass >= config->passes;
        if (runner_outcome(runner)->interrupt)
            return is_last && passes->work.length == config->pass && !config->options.drilldown;
        if (!is_last)
            continue;
        const int goes_deeper = config->options.drilldown && !passes->runs ? drill(passes, err) : 0;
        if (goes_deeper <= 0)
            return goes_deeper < 0 ? goes_deeper : 1;
    }
}

int passes_run(struct passes *passes, bool *has_round, struct error *err)
{
    round_reset(&passes->joined);
    passes->work.length = 0;
    const int result = run_each_pass(passes, err);
    /* A run that was cut short would spoil the mean of the finished ones. */
    *has_round = result > 0 || (passes->work.length && !passes->runs);
    if (*has_round && result <= 0)
        note_add(&passes->measure->config.notes, NOTE_LOST, 0,
                 "stopped after pass %zu, so the events of later passes were not counted",
                 passes->work.length);
    if (*has_round)
        passes_add_notes(passes);
    passes->runs += *has_round;
    return result < 0 ? result : 0;
}
