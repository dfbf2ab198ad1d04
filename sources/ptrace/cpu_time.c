/* cpu_time.c - count a traced command's task-clock without a perf counter.
 *
 * The kernel switches a task's perf counters at each of its stops, which adds a fifth to the cost
 * of tracing. The tracer meets every process, so it adds up their CPU clocks instead. */
#include <sys/param.h>

#include "sources/ptrace/internal.h"
#include "stat/perf/source.h"
#include "util/clock.h"

static bool is_perf_counter(const struct counter *counter)
{
    return counter->source == &perf_source && count_has_value(counter->status);
}

/* One counter that stays with perf would cost as much as all. */
static bool has_only_clocks(const counter_list *counters)
{
    VEC_EACH (counter, counters)
        if (is_perf_counter(counter) && (!encoding_is_clock(&counter->encoding) || counter->group))
            return false;
    return true;
}

void cpu_time_take_over(struct tracer *tracer)
{
    struct perf_stat_config *config = tracer->config;
    if (tracer->is_filtered || !config_counts_whole_runs(config) || config->lent_events ||
        config->options.in_passes || !has_only_clocks(&config->counters))
        return;
    VEC_EACH (counter, &config->counters) {
        if (!is_perf_counter(counter))
            continue;
        counter->source = &tracer_source;
        tracer->counts_cpu_time = true;
    }
}

/* Of all threads of the process, ended ones too; 0 for a thread that is no leader. */
static uint64_t process_cpu_ns(const struct tracee *tracee)
{
    clockid_t clock = 0;
    if (!tracee || tracee->pid != tracee->tid || clock_getcpuclockid(tracee->pid, &clock) != 0)
        return 0;
    return clock_read_ns(clock);
}

void cpu_time_add_zombie(struct tracer *tracer, pid_t pid)
{
    if (tracer->counts_cpu_time)
        tracer->ended_cpu_ns += process_cpu_ns(tracees_find(tracer, pid));
}

void cpu_time_read(const struct tracer *tracer, struct round *round)
{
    struct perf_stat_config *config = tracer->config;
    AUTO(pid_list_free) pid_list tids = tracees_list(tracer);
    uint64_t ns = tracer->ended_cpu_ns;
    VEC_EACH (tid, &tids)
        ns += process_cpu_ns(tracees_find(tracer, *tid));
    if (round->has_usage)
        perf_check_unwaited(config, round, ns);
    /* The accounting also has a child that was made with CLONE_UNTRACED and waited for. */
    ns = MAX(ns, round->usage.user_ns + round->usage.system_ns);
    for (uint32_t i = 0; i < config->counters.length; i++) {
        if (config->counters.items[i].source != &tracer_source)
            continue;
        struct reading *reading = round_add_reading(round, i, ns);
        reading->enabled_ns = reading->running_ns = ns;
        reading->scope = config_main_scope(config);
    }
}
