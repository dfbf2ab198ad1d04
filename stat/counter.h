/* counter.h - the things that are counted. A counter is known by its index, which never changes;
 * sources may append more between rounds, so pointers into the list do not last. */
#pragma once

#include <string.h>

#include "pmu-events/encoding.h"
#include "stat/events/modifiers.h"

enum count_status {
    COUNT_OK,
    COUNT_NOT_COUNTED,
    COUNT_NOT_SUPPORTED,
    COUNT_DISTORTED, /* it has a value, which measuring has inflated */
};

enum counter_fold {
    FOLD_SUM,
    FOLD_MAXIMUM,
    FOLD_LEVEL, /* adds up over places; of several intervals, the largest counts */
};

struct counter {
    char *name;
    char *cgroup; /* or NULL */
    char *filter; /* for the kernel, or NULL */

    const struct source_ops *source;
    uint64_t source_key; /* for the source's own use */

    /* Has the scale and unit. For other sources than perf_event it is software/dummy. */
    struct event_encoding encoding;
    encoding_list instances; /* further PMUs whose counts are summed with it */
    struct modifiers modifiers;
    uint32_t group;  /* shared by the members of a group; 0 outside any */
    uint32_t pass;   /* the only pass that counts it, from 1; or 0 */
    uint32_t anchor; /* it is shown after this counter: its own index, or a pattern's */

    enum count_status status;
    char *reason; /* a sentence, unless the status is COUNT_OK */

    enum counter_fold fold;
    uint32_t sampled_every_ms; /* if its value comes from samples; else 0 */
    /* 990 for a 99th percentile, else 0. Its readings are sums of durations, with their buckets,
     * from which aggr/ takes the value. */
    uint32_t permille;
    bool is_pattern; /* such as `syscall.*`: it stands for counters that are added as they occur */
    bool has_distribution; /* its readings may carry one */
    bool hidden;           /* gets no row: a pattern, or read for a metric only */
    bool hide_zero;        /* gets no row where nothing happened */
    bool sparse;           /* a missing reading means 0, not "was not counted there" */
    bool whole_target;     /* has one value, which belongs to no CPU or scope */
    bool unscaled;         /* runs part of the time by nature, so is never scaled up */
    bool in_summary;       /* a table shows it, for writers that take that table */
    bool comes_and_goes;   /* with its cgroup: it has a row only in rounds with a reading */
    bool is_dormant;       /* it has no such cgroup at present */
    bool is_elapsed;       /* of ranks that run side by side: together they have the longest */
    bool is_partial;       /* some ranks of a job lack it, so its sum is in no ratio */
    bool is_accounted;     /* its value is from the kernel's resource accounting */
    bool user_only;        /* privilege allowed no more, and its name says so */
};

typedef VEC(struct counter) counter_list;

struct counter *counter_add(counter_list *counters, const char *name,
                            const struct source_ops *source);
/* Append a deep copy of a counter from another list. */
struct counter *counter_add_copy(counter_list *counters, const struct counter *original);
void counter_list_free(counter_list *counters);

void counter_set_status(struct counter *counter, enum count_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
void counter_set_unit(struct counter *counter, const char *unit);
/* Make it the sum of some durations or, unless `permille` is 0, a percentile of them. */
void counter_set_timed(struct counter *counter, uint32_t permille);

/* A number that no group has yet. */
uint32_t counter_new_group(const counter_list *counters);

/* Told by the name, so that it holds for recordings and comparisons too. */
bool counter_name_is_simulated(const char *name);

static inline enum counter_fold counter_fold_over_places(const struct counter *counter)
{
    return counter->fold == FOLD_LEVEL ? FOLD_SUM : counter->fold;
}

static inline bool count_has_value(enum count_status status)
{
    return status == COUNT_OK || status == COUNT_DISTORTED;
}

/* The privilege levels that it really counts, as modifiers; 0 for all. */
static inline uint16_t counter_levels(const struct counter *counter)
{
    return counter->user_only ? MODIFIER_USER : counter->modifiers.flags & MODIFIER_LEVELS;
}

/* Orders counters by their cgroups; one without comes first. */
static inline int counter_compare_cgroups(const struct counter *a, const struct counter *b)
{
    return strcmp(a->cgroup ? a->cgroup : "", b->cgroup ? b->cgroup : "");
}
