/* The list of events after -e. */
#include "stat/events/events.h"
#include "sources/sources.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Starting libpfm4 and finding suggestions are slow: one is done once, the other seldom. */
    static struct libpfm *libpfm;
    AUTO_FREE char *list = xstrndup((const char *)data, size);
    struct perf_stat_config config = {.catalog = {.libpfm = libpfm, .is_probing = size % 64 != 0}};
    struct error err;
    *VEC_PUSH(&config.sources) = (struct source_offer){.ops = &tool_source};
    if (events_add(&config, list, &err) == 0 && !config.counters.length)
        abort();
    libpfm = config.catalog.libpfm;
    config.catalog.libpfm = NULL;
    config_free(&config);
    return 0;
}
