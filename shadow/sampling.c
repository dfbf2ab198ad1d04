#include "shadow/shadow.h"

static bool compute(const struct shadow_binding *binding, const struct shadow_row *row,
                    struct shadow_value *value)
{
    double count = 0;
    value->value = row->config->counters.items[binding->host].sampled_every_ms;
    return shadow_count(row, binding->host, &count);
}

void sampling_bind(const struct perf_stat_config *config, uint32_t host,
                   shadow_binding_list *bindings)
{
    const struct counter *counter = &config->counters.items[host];
    if (counter->hidden || !counter->sampled_every_ms)
        return;
    *VEC_PUSH(bindings) = (struct shadow_binding){
        .name = xasprintf("%s_sampled_every", counter->name),
        .title = xasprintf("%s sampled every (ms)", counter->name),
        .unit = "ms",
        .shown_unit = "ms between samples",
        .shown_suffix = "",
        .tier = TIER_RATE,
        .compute = compute,
        .host = host,
        .partners = {NO_INDEX, NO_INDEX},
    };
}
