
#include "stat/events/events.h"
#include "util/file.h"

static const char *const stall_events[] = {"stalled-cycles-frontend", "stalled-cycles-backend"};

static const char *const detail_events[DETAIL_LEVELS] = {
    "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
    ("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,"
     "iTLB-loads,iTLB-load-misses"),
    "L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

int events_add_defaults(struct perf_stat_config *config, bool system_wide, struct error *err)
{
    TRY(events_add(config, system_wide ? "cpu-clock" : "task-clock", err));
    TRY(events_add(config, "context-switches,cpu-migrations,page-faults,cycles", err));
    const struct pmu *core = pmu_find(&config->catalog.pmus, "cpu");
    for (size_t i = 0; core && i < ARRAY_SIZE(stall_events); i++)
        if (file_exists("%s/events/%s", core->directory, stall_events[i]))
            TRY(events_add(config, stall_events[i], err));
    return events_add(config, "instructions,branches,branch-misses", err);
}

int events_add_details(struct perf_stat_config *config, int level, struct error *err)
{
    for (int i = 0; i < level && i < DETAIL_LEVELS; i++)
        TRY(events_add(config, detail_events[i], err));
    return 0;
}
