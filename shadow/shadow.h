/* shadow.h - the values that are derived from one place's counts, and shown beside a counter.
 * Each is bound to counter indexes once, so that a round looks nothing up. */
#pragma once

#include "aggr/aggregation.h"
#include "metrics/metrics.h"

/* Rounding alone must not make a share implausible. */
#define SHARE_TOLERANCE 0.05

enum shadow_rating { RATING_NONE, RATING_GOOD, RATING_LESS_GOOD, RATING_NEARLY_BAD, RATING_BAD };

/* Metric-only shows the best tier that has any metric. */
enum shadow_tier {
    TIER_METRIC,
    TIER_RATE,        /* per second of CPU time, and CPUs utilized */
    TIER_LAST_RESORT, /* per second of elapsed time; for metric-only alone */
};

/* The counts that a metric is computed from. */
struct shadow_row {
    const struct perf_stat_config *config;
    const struct tally *tally;
    uint32_t place;
    bool accepts_distorted;
};

struct shadow_value {
    double value;
    double shown_value;     /* `value` unless compute() sets shown_unit */
    const char *shown_unit; /* the binding's unless compute() sets it */
    uint32_t more_decimals; /* than the binding has */
    enum shadow_rating rating;
    bool implausible;
};

struct shadow_binding {
    char *name;             /* "insn_per_cycle" */
    char *title;            /* of its column in metric-only */
    const char *unit;       /* "%", "GHz", "" */
    const char *shown_unit; /* after the number, beside a count */
    const char *shown_suffix;
    uint32_t decimals;
    uint32_t rank; /* from 1, among the metrics that were asked for; else 0 */
    enum shadow_tier tier;
    bool is_in_tree; /* so a writer that shows the topdown tree alone leaves it out */

    /* Returns false if there is no value. */
    bool (*compute)(const struct shadow_binding *binding, const struct shadow_row *row,
                    struct shadow_value *value);
    uint32_t host; /* the counter on whose row it stands */
    uint32_t partners[2];
    const void *data;
};

typedef VEC(struct shadow_binding) shadow_binding_list;

struct shadow {
    VEC(shadow_binding_list) by_host;
};

NEVER_NULL struct shadow *shadow_new(void);
void shadow_free(struct shadow *shadow);

/* Bind the metrics of the counters that are new since the last call. Sources must be open. */
void shadow_bind_new_counters(struct shadow *shadow, const struct perf_stat_config *config);

bool shadow_compute(const struct shadow_binding *binding, const struct shadow_row *row,
                    struct shadow_value *value);

/* For compute(): a counter's count in the row, without its unit's scale. False if it has none. */
bool shadow_count(const struct shadow_row *row, uint32_t counter, double *count);

/* The time for which a counter was on in the row. */
double shadow_counted_ns(const struct shadow_row *row, uint32_t counter);
/* False if --control had the two on for different times, so that their ratio means nothing. */
bool shadow_same_window(const struct shadow_row *row, uint32_t first, uint32_t second);

/* builtin.c: the metrics that need no table: GHz, instructions per cycle, miss rates, rates. */
void builtin_bind(const struct perf_stat_config *config, uint32_t host,
                  shadow_binding_list *bindings);

/* distribution.c: the least, mean and greatest value of a distribution, and the deviation. */
void distribution_bind(const struct perf_stat_config *config, uint32_t host,
                       shadow_binding_list *bindings);

/* sampling.c: the row of a sampled counter says so, with the time between samples. */
void sampling_bind(const struct perf_stat_config *config, uint32_t host,
                   shadow_binding_list *bindings);

/* named.c: the metrics that the user asked for by name or by formula. */
void named_bind(const struct perf_stat_config *config, uint32_t host,
                shadow_binding_list *bindings);

/* After the list of instances has moved. */
void named_follow_instances(struct shadow *shadow, const struct perf_stat_config *config);

/* Whether the binding is of such a metric, and its formula has a distorted count. */
bool named_is_distorted(const struct perf_stat_config *config,
                        const struct shadow_binding *binding);

/* Whether a metric of this name was asked for. */
bool named_has(const struct perf_stat_config *config, const char *name);

/* The instance's value in a row, times its factor; NaN if it has none. */
double named_evaluate(const struct metric_instance *instance, const struct shadow_row *row,
                      enum shadow_rating *rating);

/* unknown.c: name the metrics that were asked for and have no value in any place. */
void unknown_metrics_add_notes(struct perf_stat_config *config, const struct tally *total);

/* bottleneck.c: the last line of a topdown report. */
/* Add a note that names the largest loss over all places, on each kind of core, and the option that
 * looks deeper. It names none where a share is unknown or implausible. */
void bottleneck_add_note(struct perf_stat_config *config, const struct tally *total);
/* Add up all places in place 0 of `whole`. */
void bottleneck_sum_places(const struct tally *total, struct tally *whole);
