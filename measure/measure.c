#include "measure/measure.h"

#include <jansson.h>
#include <sys/param.h>

#include "aggr/aggregation.h"
#include "shadow/shadow.h"
#include "sources/simulation/annotation.h"

static void *allocate_for_jansson(size_t size)
{
    return xreallocarray(NULL, size, 1);
}

void measure_init(struct measure *measure)
{
    /* Its parser goes on after a failed allocation, and overruns a buffer. */
    json_set_alloc_funcs(allocate_for_jansson, free);
    *measure = (struct measure){
        .config.options = STAT_OPTIONS_DEFAULT,
        .outputs = {.log_fd = -1,
                    .default_fd = STDERR_FILENO,
                    .group_digits = true,
                    .label_summary = true},
        .failure_status = EXIT_CSTAT_FAILED,
    };
}

void measure_free(struct measure *measure)
{
    runner_free(measure->runner);
    region_memory_free(&measure->regions);
    display_free(measure->config.outputs);
    shadow_free(measure->config.shadow);
    aggregation_free(measure->config.aggregation);
    metrics_free(measure->config.metrics);
    metric_settings_free(&measure->metrics);
    config_free(&measure->config);
    annotation_free(measure->simulation.annotation);

    profile_free(&measure->tasks.profile);
    string_list_free(&measure->outputs.exports);
    VEC_FREE(&measure->events.steps);
}

int measure_ask_mode(struct measure *measure, enum aggr_mode mode, struct error *err)
{
    const enum aggr_mode earlier = measure->asked_mode;
    if (earlier != AGGR_GLOBAL && earlier != mode && MAX(earlier, mode) >= AGGR_PERF_MODES)
        return error_set(err, EINVAL, "rows by %s and by %s exclude each other",
                         aggr_modes[earlier].key, aggr_modes[mode].key);
    if (aggr_modes[mode].precedence >= aggr_modes[earlier].precedence)
        measure->asked_mode = mode;
    return 0;
}
