/* inputs.h - find the counter that is the event that a metric names.
 * It goes by names alone, so that a recording is bound just as the run that made it was. */
#pragma once

#include "metrics/event_name.h"

/* The counters of one cgroup, or of none. */
struct input_pool {
    const counter_list *counters;
    const char *cgroup;
    bool is_recorded;
    size_t counters_seen;
    VEC(struct input_pool_member {
        uint32_t counter;
        struct event_name name;
    }) members;
};

/* Take in the counters that are new since the last call. */
void input_pool_update(struct input_pool *pool);
void input_pool_free(struct input_pool *pool);

/* The counter for an event, or NO_INDEX. One on `pmu` is preferred, then one from member `first`
 * on. In a recording, a count of user space alone will do for want of the whole. */
uint32_t input_pool_find(const struct input_pool *pool, const char *event, const char *pmu,
                         size_t first);

/* Append the PMUs in the names of its counters. */
void input_pool_list_pmus(const struct input_pool *pool, string_list *pmus);

/* Whether a counter has a row in every format, so that a metric can stand beside it. */
bool counter_can_host(const struct counter *counter);
