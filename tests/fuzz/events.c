/* The list of events after -e. Suggestions are slow, so few inputs get them. */
#include "stat/events/parse.h"
#include "stat/sources/tool_source.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *list = xstrndup((const char *)data, size);
    AUTO(config_free) struct perf_stat_config config = {.catalog.is_probing = size % 64 != 0};
    struct error err;
    *VEC_PUSH(&config.sources) = (struct source_offer){.ops = &tool_source};
    if (events_add(&config, list, &err) == 0 && !config.counters.length)
        abort();
    return 0;
}
