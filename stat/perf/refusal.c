/* refusal.c - say why perf_event_open refused, and what would change that. */
#include <string.h>
#include <sys/resource.h>

#include "pmu-events/pmu.h"
#include "stat/perf/perf.h"

char *perf_explain_unsupported(struct perf_stat_config *config, const struct counter *counter,
                               int code)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    if (encoding_is_core_event(&counter->encoding)) {
        pmu_find_cores(&config->catalog.pmus, &cores);
        if (!cores.length)
            return xstrdup("no hardware counters: the kernel sees no PMU, as in most virtual "
                           "machines");
        if (code == ENOENT && !counter->cgroup)
            return xstrdup("this CPU's PMU lacks some of the events");
    }
    if (code == ENOENT && counter->cgroup)
        return xasprintf("the kernel refuses %s in a cgroup; on cgroup2, enable a controller "
                         "first: echo +cpu > cgroup.subtree_control",
                         counter->name);
    return xasprintf("the kernel refuses %s: %s", counter->name, strerror(code));
}

static int refuse_all_threads(int code, struct error *err)
{
    const int level = perf_paranoid_level();
    AUTO_FREE char *now = level == PARANOID_UNKNOWN ? xstrdup("unknown") : xasprintf("%d", level);
    error_format(
        err, code, false,
        "cannot count the threads of other users: kernel.perf_event_paranoid is %s, and no "
        "level allows it; grant CAP_PERFMON",
        now);
    return error_hint(err, "your own processes can be counted with -p");
}

static int refuse_descriptors(const struct perf_stat_config *config, struct error *err)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    error_format(err, EMFILE, false,
                 "the hard limit of %llu file descriptors is too low for %zu event%s",
                 (unsigned long long)limit.rlim_max, config->counters.length,
                 config->counters.length == 1 ? "" : "s");
    return error_hint(err, "count fewer events or cgroups, or raise the limit with ulimit -Hn");
}

int perf_refuse_target(const struct perf_stat_config *config, const struct counter *counter,
                       struct perf_site site, int code, struct error *err)
{
    if (code == EMFILE)
        return refuse_descriptors(config, err);
    if (code == ENOSPC && counter->encoding.type == PERF_TYPE_BREAKPOINT) {
        error_format(err, code, false, "cannot count %s: the CPU has no breakpoint left",
                     counter->name);
        return config->options.in_passes
                   ? -code
                   : error_hint(err, "--no-multiplex reruns a command with a few at a time");
    }
    if (!perf_is_denial(code) && site.cpu >= 0)
        return error_system(err, code, "cannot count %s on CPU %d", counter->name, site.cpu);
    if (!perf_is_denial(code))
        return error_system(err, code, "cannot count %s", counter->name);
    if (site.pid > 0 && config->target.kind == TARGET_ALL_THREADS)
        return refuse_all_threads(code, err);
    if (site.pid > 0) {
        error_format(err, code, true, "cannot count %s in task %d", counter->name, site.pid);
        return error_hint(err, "run cstat as the task's owner, or grant CAP_PERFMON");
    }
    const bool on_cpus = site.pid < 0;
    AUTO_FREE char *cause =
        perf_explain_denial(code, on_cpus ? PARANOID_FOR_CPUS : PARANOID_FOR_OWN_TASKS);
    error_format(err, code, false, "cannot count %s: %s", on_cpus ? "whole CPUs" : "running tasks",
                 cause);
    return error_hint(err, "a command that cstat starts can be counted without privilege");
}
