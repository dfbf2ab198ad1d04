/* perf_view.h - the part of a measurement that perf's own records can hold.
 * That is the counters and scopes of the first round; other scopes are added to the first. */
#pragma once

#include "stat/config.h"
#include "stat/round.h"
#include "synth/totals.h"
#include "util/buffer.h"

struct perf_view {
    const struct perf_stat_config *config;
    VEC(uint32_t) events;  /* counters' indexes; NO_INDEX stands in where there is no counter */
    VEC(bool) is_event;    /* by counter */
    uint32_t thread_count; /* the first scopes; with 0 the map holds only "any" */

    struct totals totals;
    VEC(bool) in_stats; /* by reading of the latest round: a STAT record holds it as it is */
    uint32_t runs;
    uint64_t elapsed_ns; /* of all runs */
};

/* The id by which records name a counter. */
static inline uint64_t perf_view_id(uint32_t counter)
{
    return (uint64_t)counter + 1;
}

void perf_view_init(struct perf_view *view, const struct perf_stat_config *config);
void perf_view_free(struct perf_view *view);

/* Append the round's STAT and STAT_ROUND records, unless it is one of repeated runs. */
void perf_view_put_round(struct perf_view *view, const struct round *round, struct buffer *out);
/* Append the means of repeated runs as one round, if there were any. */
void perf_view_put_means(struct perf_view *view, struct buffer *out);
