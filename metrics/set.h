/* set.h - what the parts of metrics/ share. */
#pragma once

#include "metrics/inputs.h"
#include "metrics/metrics.h"

#define METRIC_LIMIT 2048      /* shown at once */
#define METRIC_DEPTH_LIMIT 100 /* of metrics that name metrics */
#define METRIC_PART_LIMIT 1024 /* the metrics that one may use, and the events */
#define TREE_DEPTH_LIMIT 16
#define TREE_DEFAULT_DEPTH 2 /* deeper levels need many more events than a PMU has counters */

/* Something that an expression may ask about the machine: "#smt_on", "has_event(slots)". */
struct fact {
    char *question;
    double answer;
};

/* One of cstat's own tables that suits the machine. */
struct table_choice {
    const char *name;
    const char *pmu; /* NULL on a machine with one kind of core */
};

/* The counters that an event's name stands for, before any of them is added. */
struct trial {
    char *event;
    counter_list counters;
    struct error *failure; /* or NULL */
};

typedef VEC(struct metric *) metric_list;

struct metric_set {
    struct perf_stat_config *config;
    struct target_request target;
    struct metric_library library;
    VEC(struct table_choice) tables;
    VEC(struct fact) facts;
    char *cpuid; /* NULL until needed */
    VEC(struct trial *) trials;

    metric_list metrics;
    metric_list held_back;       /* the nodes that --drilldown has not reached */
    uint32_t own_start, own_end; /* among a cgroup's counters, those added for metrics */
    metric_instance_list instances;
    VEC(bool) is_own;        /* by counter */
    uint32_t recorded_depth; /* of a recording's tree; else 0 */
    bool hides_tree_counts;
};

/* config.metrics, which is made if need be. */
NEVER_NULL struct metric_set *set_of(struct perf_stat_config *config);

static inline bool set_is_replayed(const struct metric_set *set)
{
    return set->config->machine.is_recorded;
}

/* builtin.c: fill in `tables`, unless they are known. */
void builtin_choose_tables(struct metric_set *set);

/* load.c: fill the library. The user's definitions go first, and the tables last. */
int load_users_definitions(struct metric_set *set, const struct metric_request *request,
                           struct error *err);
int load_tables(struct metric_set *set, struct error *err);

/* facts.c: answer a step that is a literal or a question. */
int facts_answer(struct metric_set *set, const struct expr_step *step, const char *pmu,
                 double *answer, struct error *err);
void facts_learn_literals(struct metric_set *set);
const char *facts_cpuid(struct metric_set *set);
bool facts_smt_is_on(void);

/* compile.c: fill in a metric that has its definition, PMU and modifiers. The result is -EXDEV if
 * it has no PMU and names a metric that needs one. */
int metric_compile(struct metric_set *set, struct metric *metric, bool with_threshold,
                   struct error *err);
void metric_free(struct metric *metric);

/* substitute.c: the formula that a built-in table has for an event that this machine refuses, or
 * NULL; and numbers for the steps that are retirement latencies, such as EVENT:R. */
const struct metric_definition *substitute_find_stand_in(struct metric_set *set, const char *event,
                                                         const char *pmu);
void substitute_latencies(struct metric_set *set, expr *steps);

/* trial.c: the counters that an event would add on this machine, on `pmu` if it has the event. */
int trial_resolve(struct metric_set *set, const char *event, const char *pmu,
                  const counter_list **counters, struct error *err);
/* The number of PMUs that count it, live or replayed; or an error, which is -ENOENT for none. */
int trial_count_sources(struct metric_set *set, const char *event, const char *pmu,
                        struct error *err);
/* Fail, and say where, unless all the events that the metric must have exist. */
int trial_check_inputs(struct metric_set *set, const struct metric *metric, struct error *err);
void trial_free_all(struct metric_set *set);

/* select.c: compile metrics into `metrics`: one that has the members up to `modifiers` and from
 * `deeper` on, unless it is there already; or all that the request asks for. */
int select_add(struct metric_set *set, const struct metric *wanted,
               const struct metric_request *request, struct error *err);
bool select_is_available(struct metric_set *set, const struct metric_definition *definition);
bool select_is_available_on(struct metric_set *set, const struct metric_definition *definition,
                            const char *pmu);
int select_metrics(struct metric_set *set, const struct metric_request *request, struct error *err);
bool select_names_any(const struct metric_request *request);

/* topdown.c: N for the group TopdownLN or PipelineLN, else 0. */
int32_t topdown_level_of(const char *group);
/* Put the metrics from `first` on in the fixed order, and give them `deeper`. */
void topdown_arrange(struct metric_set *set, size_t first, int32_t level);
/* Put siblings in that order too. Below level 2, they keep their table's. */
void topdown_sort(metric_definition_list *siblings, int32_t level);
/* Whether a share of level 2 belongs to this one of level 1, going by their names. */
bool topdown_is_part_of(const char *name, const char *parent);
/* Explain why there is no such level. */
int topdown_refuse(struct metric_set *set, int32_t level, struct error *err);

/* tree.c: select the nodes of the topdown tree, before any other metric. */
int tree_select(struct metric_set *set, const struct metric_request *request, struct error *err);

/* drill.c: keep the nodes below the roots out of `metrics`; and, once those are planned, add the
 * clocks that the others need, since no source can be opened later. */
void drill_hold_back(struct metric_set *set);
void drill_add_clocks(struct metric_set *set);

void metric_instances_free(metric_instance_list *instances);

/* plan.c: append the counters of the metrics from `first` on. */
void plan_counters(struct metric_set *set, size_t first, bool merges);

/* saved.c: take in what metrics_save() wrote. Its metrics are selected unless
 * the request names others. */
int saved_load(struct metric_set *set, const char *text, const struct metric_request *request,
               struct error *err);
