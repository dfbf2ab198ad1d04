/* tasks.c - the options that follow threads: rows by thread, process and program, --waits and
 * --explain. */
#include "measure/measure.h"

#include <strings.h>

#include "sources/ptrace/tracer.h"
#include "sources/sources.h"
#include "stat/events/events.h"
#include "stat/perf/source.h"

int task_options_check(struct measure *measure, struct error *err)
{
    const struct stat_options *options = &measure->config.options;
    struct target_request *target = &measure->target;
    const bool explains = measure->tasks.explain, by_process = options->rows_by == SCOPE_PROCESS;
    const bool is_wide = target_request_is_system_wide(target);
    const struct {
        bool applies;
        const char *message;
    } faults[] = {
        {explains && options->name_threads,
         "--explain is not kept in recordings; use --export html:FILE, or record --waits"},
        {explains && is_wide, "--explain needs a command, -p or -t"},
        {explains && (options->repeat != 1 || options->interval_ms || options->in_passes),
         "--explain tells of one whole run, so it takes no -r, -I or passes"},
        {explains && measure->outputs.metric_only,
         "--explain and --metric-only exclude each other"},
        {by_process && is_wide && target->cpus, "rows by process and -C exclude each other"},
        {by_process && options->in_passes, "rows by process need one run, and passes take several"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
        if (faults[i].applies)
            return error_set(err, EINVAL, "%s", faults[i].message);
    measure->events.no_defaults |= explains;
    /* For waits, -a --per-thread needs BPF, which then finds the threads too. */
    target->sources_name_threads |= measure->tasks.waits && is_wide && !target->cpus;
    return 0;
}

static bool has_counter(const struct perf_stat_config *config, const char *name)
{
    VEC_EACH (counter, &config->counters)
        if (strcasecmp(counter->name, name) == 0)
            return true;
    return false;
}

/* Among the default events, these follow the clock, so that a narrow terminal still shows them. */
static int add_missing(struct perf_stat_config *config, const char *const *names,
                       bool follows_clock, struct error *err)
{
    for (; *names; names++) {
        if (has_counter(config, *names))
            continue;
        TRY(events_add(config, *names, err));
        if (follows_clock)
            config->counters.items[config->counters.length - 1].anchor = 0;
    }
    return 0;
}

static bool suits_ptrace(const struct perf_stat_config *config)
{
    VEC_EACH (counter, &config->counters)
        if (distortion_counts_stops(counter))
            return false;
    return config->target.kind == TARGET_COMMAND && tracer_probe() == 0;
}

/* perf's own --per-thread changes only where no count gets worse by it: with BPF, which misses no
 * thread and stops none, or for a command that ptrace can follow. */
static void choose_who_counts(struct perf_stat_config *config)
{
    struct stat_options *options = &config->options;
    bool has_sums = false, has_own = false, suits_bpf = geteuid() == 0;
    options->counts_by_task = options->rows_by == SCOPE_PROCESS;
    if (options->rows_by != SCOPE_THREAD || options->in_passes || options->in_regions ||
        config->target.kind == TARGET_ALL_THREADS)
        return;
    VEC_EACH (counter, &config->counters) {
        has_own |= counter->source == &task_source;
        has_sums |=
            counter->source == &perf_source ||
            (counter->source == &tool_source && strcasecmp(counter->name, "duration_time") != 0);
        suits_bpf &= counter->source != &perf_source || perf_suits_whole_cpus(counter);
    }
    const bool is_new_use =
        options->sort || options->top || config->target.with_children || suits_ptrace(config);
    has_sums &= options->inherit;
    options->may_keep_sums = !has_own && has_sums && !is_new_use && suits_bpf;
    options->counts_by_task = has_own || (has_sums && is_new_use) || options->may_keep_sums;
}

static int add_explain_counters(struct measure *measure, struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    if (has_counter(config, WAIT_CPU))
        return 0;
    /* Any counter of the task source has it follow the threads. */
    TRY(events_add(config, WAIT_CPU, err));
    config->counters.items[config->counters.length - 1].hidden = true;
    return 0;
}

int task_options_add_counters(struct measure *measure, bool has_defaults, struct error *err)
{
    static const char *const number[] = {PROCESS_COUNT, NULL};
    static const char *const waits[] = {WAIT_CPU, WAIT_BLOCKED, WAIT_IO, NULL};
    static const char *const usage[] = {"max_rss", "read_bytes", "write_bytes", NULL};
    struct perf_stat_config *config = &measure->config;
    const struct stat_options *options = &config->options;
    const bool by_process = options->rows_by == SCOPE_PROCESS;
    if (measure->tasks.explain && options->rows_by && !config->counters.length)
        TRY(events_add(config, "task-clock", err));
    if (by_process && options->rows_by_name)
        TRY(add_missing(config, number, has_defaults, err));
    if (measure->tasks.waits)
        TRY(add_missing(config, waits, has_defaults, err));
    if (by_process && has_defaults)
        TRY(add_missing(config, usage, true, err));
    if (measure->tasks.explain)
        TRY(add_explain_counters(measure, err));
    if (options->interval_ms && options->summary && has_counter(config, PROCESS_COUNT))
        note_add(&config->notes, NOTE_INFO, 0,
                 "in the summary, " PROCESS_COUNT " is the most that one interval had");
    if ((measure->target.pids || measure->target.tids) && has_counter(config, "max_rss"))
        note_add(&config->notes, NOTE_INFO, 0,
                 "max_rss is a process's peak since it started, not since cstat attached");
    choose_who_counts(config);
    return 0;
}

void task_options_finish(struct measure *measure)
{
    for (size_t i = 0; i < measure->tasks.topdown_counters; i++)
        measure->config.counters.items[i].hidden = true;
    if (measure->tasks.explain || display_wants(measure->config.outputs, CSTAT_WANTS_TIMELINE))
        measure->tasks.source.profile = &measure->tasks.profile;
}
