/* Compile and bind the metrics that a recording holds. */
#include <string.h>

#include "metrics/metrics.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char names[][24] = {"cs", "faults:u", "cpu_core/cycles/", "cpu_atom/cycles/",
                                     "duration_time"};
    struct perf_stat_config config = {.machine.is_recorded = true};
    struct error err;
    AUTO_FREE char *text = xcalloc(size + 1, 1);
    memcpy(text, data, size);
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        counter_add(&config.counters, names[i], NULL);
    metrics_replay(&config, &(struct metric_request){0}, text, &err);
    metrics_free(config.metrics);
    config_free(&config);
    return 0;
}
