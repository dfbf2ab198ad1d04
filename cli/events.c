#include "cli/events.h"

#include "aggr/aggregation.h"
#include "cli/cli.h"
#include "cli/list/metrics.h"
#include "cli/syscall_options.h"
#include "stat/events/defaults.h"
#include "stat/events/filter.h"
#include "stat/events/parse.h"
#include "stat/sources/perf_source.h"
#include "stat/sources/tool_source.h"
#include "stat/target/cgroup.h"
#include "trace/calls/source.h"
#include "trace/ptrace/tracer.h"
#include "trace/syscalls/source.h"

static void offer_sources(struct cli *cli)
{
    const struct source_offer offers[] = {
        {.ops = &perf_source},   {.ops = &tool_source},
        {.ops = &call_source},   {.ops = &syscall_source, .settings = &cli->syscalls},
        {.ops = &tracer_source}, /* after all that may observe it */
    };
    for (size_t i = 0; i < ARRAY_SIZE(offers); i++)
        *VEC_PUSH(&cli->config.sources) = offers[i];
}

static int add_list(struct perf_stat_config *config, const char *list, struct error *err)
{
    const int result = events_add(config, list, err);
    if (result == -ENOENT)
        list_suggest_metric(config, err);
    return result;
}

int events_add_named(struct cli *cli, struct error *err)
{
    struct perf_stat_config *config = &cli->config;
    size_t last_list = 0, cgroups_assigned = 0;
    offer_sources(cli);
    TRY(catalog_check(&config->catalog, err));
    VEC_EACH (step, &cli->events.steps) {
        switch (step->kind) {
        case STEP_EVENTS:
            last_list = config->counters.length;
            TRY(add_list(config, step->text, err));
            break;
        case STEP_LIBPFM_EVENTS:
            last_list = config->counters.length;
            TRY(events_add_from_libpfm(config, step->text, err));
            break;
        case STEP_FILTER:
            TRY(events_add_filter(config, last_list, step->text, err));
            break;
        case STEP_CGROUPS:
            if (cli->events.each_cgroup)
                return error_set(err, EINVAL, "-G and --for-each-cgroup exclude each other");
            if (!config->counters.length && syscall_options_want_summary(cli))
                syscall_add_summary(config);
            TRY(cgroup_assign(config, step->text, &cgroups_assigned, err));
            break;
        }
    }
    return 0;
}

static int check_cgroups(const struct perf_stat_config *config, struct error *err)
{
    VEC_EACH (counter, &config->counters)
        if (counter->cgroup && config->target.kind != TARGET_CPUS)
            return error_set(err, EINVAL,
                             "cgroups are counted on CPUs: use -a or -C, without -p, "
                             "-t or --per-thread");
    return 0;
}

int events_complete(struct cli *cli, struct error *err)
{
    struct perf_stat_config *config = &cli->config;
    const struct event_settings *settings = &cli->events;
    if (!config->counters.length && !settings->no_defaults)
        TRY(events_add_defaults(config, target_request_is_system_wide(&cli->target), err));
    TRY(events_add_details(config, settings->detail, err));
    if (settings->one_group)
        VEC_EACH (counter, &config->counters)
            counter->group = 1;
    if (syscall_options_want_summary(cli))
        syscall_add_summary(config);
    if (settings->each_cgroup)
        TRY(cgroup_expand(config, settings->each_cgroup, err));
    return check_cgroups(config, err);
}

int events_check_required(const struct cli *cli, struct error *err)
{
    const struct perf_stat_config *config = &cli->config;
    if (!cli->events.require)
        return 0;
    VEC_EACH (counter, &config->counters)
        if (!count_has_value(counter->status))
            return error_set(err, ENOTSUP, "%s is required and cannot be counted: %s",
                             counter->name, counter->reason);
    const struct tally *total = config->aggregation ? aggregation_total(config->aggregation) : NULL;
    for (size_t i = 0; total && i < total->cells.length; i++)
        if (!total->cells.items[i].counted)
            return error_set(err, ENODATA, "%s is required and was not counted",
                             config->counters.items[total->cells.items[i].counter].name);
    return 0;
}
