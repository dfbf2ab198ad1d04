#include "stat/counter.h"

#include <stdio.h>
#include <string.h>

struct counter *counter_add(counter_list *counters, const char *name,
                            const struct source_ops *source)
{
    char *own_name = xstrdup(name);
    struct counter *counter = VEC_PUSH(counters);
    *counter = (struct counter){
        .name = own_name,
        .source = source,
        .encoding = {.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_DUMMY}, .scale = 1},
        .anchor = (uint32_t)counters->length - 1,
    };
    return counter;
}

struct counter *counter_add_copy(counter_list *counters, const struct counter *original)
{
    struct counter *copy = VEC_PUSH(counters);
    *copy = *original;
    copy->name = xstrdup(original->name);
    copy->cgroup = xstrdup_or_null(original->cgroup);
    copy->filter = xstrdup_or_null(original->filter);
    copy->reason = xstrdup_or_null(original->reason);
    copy->anchor = (uint32_t)counters->length - 1;
    copy->instances = (encoding_list){0};
    VEC_EACH (instance, &original->instances)
        *VEC_PUSH(&copy->instances) = *instance;
    return copy;
}

void counter_list_free(counter_list *counters)
{
    VEC_EACH (counter, counters) {
        free(counter->name);
        free(counter->cgroup);
        free(counter->filter);
        free(counter->reason);
        encoding_list_free(&counter->instances);
    }
    VEC_FREE(counters);
}

void counter_set_status(struct counter *counter, enum count_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *reason = xvasprintf(format, args);
    va_end(args);
    free(counter->reason);
    counter->reason = reason;
    counter->status = status;
}

void counter_set_unit(struct counter *counter, const char *unit)
{
    snprintf(counter->encoding.unit, sizeof(counter->encoding.unit), "%s", unit);
}

void counter_set_timed(struct counter *counter, uint32_t permille)
{
    counter_set_unit(counter, "ns");
    counter->has_distribution = true;
    counter->permille = permille;
    /* Where nothing was timed, a percentile is not 0. */
    counter->sparse &= !permille;
}

bool counter_name_is_simulated(const char *name)
{
    return strncasecmp(name, "sim.", strlen("sim.")) == 0;
}

uint32_t counter_new_group(const counter_list *counters)
{
    uint32_t highest = 0;
    VEC_EACH (counter, counters)
        if (counter->group > highest)
            highest = counter->group;
    return highest + 1;
}
