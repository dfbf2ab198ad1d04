#include "metrics/metrics.h"

#include <strings.h>

#include "metrics/set.h"
#include "util/text.h"

void metric_request_free(struct metric_request *request)
{
    string_list_free(&request->lists);
    string_list_free(&request->definitions);
    string_list_free(&request->files);
}

struct metric_set *set_of(struct perf_stat_config *config)
{
    if (!config->metrics) {
        config->metrics = xcalloc(1, sizeof(*config->metrics));
        config->metrics->config = config;
    }
    return config->metrics;
}

static bool asks_for_any(const struct metric_request *request)
{
    return select_names_any(request) || request->definitions.length || request->files.length;
}

int metrics_add(struct perf_stat_config *config, const struct metric_request *request,
                const struct target_request *target, struct error *err)
{
    struct metric_set *set = set_of(config);
    set->target = *target;
    set->hides_tree_counts = !request->shows_tree_counts;
    if (!asks_for_any(request))
        return 0;
    TRY(load_users_definitions(set, request, err));
    TRY(load_tables(set, err));
    TRY(select_metrics(set, request, err));
    if (config->options.drilldown)
        drill_hold_back(set);
    plan_counters(set, 0, !request->no_merge);
    drill_add_clocks(set);
    return 0;
}

int metrics_replay(struct perf_stat_config *config, const struct metric_request *request,
                   const char *saved, struct error *err)
{
    struct metric_set *set = set_of(config);
    set->hides_tree_counts = !request->shows_tree_counts;
    TRY(load_users_definitions(set, request, err));
    TRY(saved_load(set, saved ? saved : "{}", request, err));
    if (asks_for_any(request))
        TRY(load_tables(set, err));
    TRY(select_metrics(set, request, err));
    return metrics_bind(config, err);
}

void metric_instances_free(metric_instance_list *instances)
{
    VEC_EACH (instance, instances) {
        free(instance->pmu);
        free(instance->counters);
    }
    VEC_FREE(instances);
}

void metrics_free(struct metric_set *set)
{
    if (!set)
        return;
    metric_instances_free(&set->instances);
    VEC_EACH (metric, &set->held_back)
        metric_free(*metric);
    VEC_EACH (metric, &set->metrics)
        metric_free(*metric);
    VEC_EACH (fact, &set->facts)
        free(fact->question);
    VEC_FREE(&set->held_back);
    VEC_FREE(&set->metrics);
    VEC_FREE(&set->facts);
    VEC_FREE(&set->tables);
    VEC_FREE(&set->is_own);
    trial_free_all(set);
    metric_library_free(&set->library);
    free(set->cpuid);
    free(set);
}

const metric_instance_list *metrics_instances(const struct metric_set *set)
{
    static const metric_instance_list none = {0};
    return set ? &set->instances : &none;
}

bool metrics_own_counter(const struct metric_set *set, uint32_t counter)
{
    return set && counter < set->is_own.length && set->is_own.items[counter];
}

static bool is_listed(const metric_definition_list *list,
                      const struct metric_definition *definition)
{
    VEC_EACH (listed, list)
        if (strcasecmp((*listed)->name, definition->name) == 0 &&
            text_equal((*listed)->pmu, definition->pmu))
            return true;
    return false;
}

int metrics_list(struct perf_stat_config *config, metric_definition_list *definitions,
                 struct error *err)
{
    struct metric_set *set = set_of(config);
    if (!set->library.definitions.length)
        TRY(load_tables(set, err));
    VEC_EACH (entry, &set->library.definitions) {
        /* cstat's own metrics without a group are only parts of others. */
        const bool is_builtin = (*entry)->origin == ORIGIN_BUILTIN;
        if (!is_listed(definitions, *entry) &&
            (!is_builtin || ((*entry)->groups && select_is_available(set, *entry))))
            *VEC_PUSH(definitions) = *entry;
    }
    return 0;
}

const char *metrics_describe_group(const struct perf_stat_config *config, const char *group)
{
    VEC_EACH (described, &config->metrics->library.groups)
        if (strcasecmp(described->name, group) == 0)
            return described->description;
    return NULL;
}
