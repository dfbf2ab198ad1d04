#include "shadow/shadow.h"

#include <math.h>

#include "util/clock.h"
#include "util/text.h"

#define MOST_ADDED_DECIMALS 12

double named_evaluate(const struct metric_instance *instance, const struct shadow_row *row,
                      enum shadow_rating *rating)
{
    const struct metric *metric = instance->metric;
    double *inputs = metric->scratch, *steps = inputs + metric->inputs.length;
    for (size_t i = 0; i < metric->inputs.length; i++) {
        if (instance->counters[i] == NO_INDEX ||
            !shadow_count(row, instance->counters[i], &inputs[i]) ||
            (instance->counters[0] != NO_INDEX &&
             !shadow_same_window(row, instance->counters[0], instance->counters[i])))
            inputs[i] = NAN;
        else if (metric->inputs.items[i].is_time)
            inputs[i] /= NS_PER_SECOND;
    }
    expr_run(&metric->program, inputs, steps);
    const double verdict = metric->threshold_step == NO_INDEX ? NAN : steps[metric->threshold_step];
    *rating = isnan(verdict) ? RATING_NONE : (verdict != 0 ? RATING_BAD : RATING_GOOD);
    /* Adding 0 turns -0 into 0. */
    return steps[metric->value_step] * metric->scale + 0.0;
}

static bool is_share(const char *unit)
{
    return unit[0] == '%' || text_starts_with(unit, "percent");
}

/* The vendors' own files give a unit, but no factor that suits a value such as misses per
 * instruction. */
static bool lacks_factor(const struct metric *metric)
{
    return metric->definition->dialect == EXPR_CONVERTED && metric->scale == 1;
}

/* Enough for two digits of a value that would otherwise read as 0. */
static uint32_t decimals_to_add(double value, uint32_t decimals)
{
    double shown = fabs(value);
    for (uint32_t i = 0; i < decimals; i++)
        shown *= 10;
    if (!(shown > 0 && shown < 1))
        return 0;
    uint32_t more = 0;
    for (; shown < 10 && more < MOST_ADDED_DECIMALS; more++)
        shown *= 10;
    return more;
}

static bool compute(const struct shadow_binding *binding, const struct shadow_row *row,
                    struct shadow_value *value)
{
    const struct metric_instance *instance = binding->data;
    value->value = named_evaluate(instance, row, &value->rating);
    /* The tables' metrics have factors that suit them, and keep perf's digits. */
    if (instance->metric->definition->origin <= ORIGIN_FILE || lacks_factor(instance->metric))
        value->more_decimals = decimals_to_add(value->value, binding->decimals);
    value->implausible =
        (value->value < -SHARE_TOLERANCE || value->value > 100 + SHARE_TOLERANCE) &&
        is_share(binding->unit);
    return true;
}

static char *name_of(const struct metric_instance *instance)
{
    const char *modifiers = instance->metric->modifiers;
    AUTO_FREE char *pmu = instance->pmu ? xasprintf(" [%s]", instance->pmu) : xstrdup("");
    return xasprintf("%s%s%s%s", instance->metric->definition->name, modifiers ? ":" : "",
                     modifiers ? modifiers : "", pmu);
}

void named_bind(const struct perf_stat_config *config, uint32_t host, shadow_binding_list *bindings)
{
    const metric_instance_list *instances = metrics_instances(config->metrics);
    VEC_EACH (instance, instances) {
        if (instance->host != host)
            continue;
        const char *unit = instance->metric->unit ? instance->metric->unit : "";
        char *name = name_of(instance);
        char *title = xasprintf("%s%s%s", unit, *unit ? "  " : "", name);
        *VEC_PUSH(bindings) = (struct shadow_binding){
            .name = name,
            .title = title,
            .unit = unit,
            .shown_unit = title,
            .shown_suffix = "",
            .decimals = instance->metric->unit && !lacks_factor(instance->metric) ? 1 : 2,
            .is_in_tree =
                instance->metric->node.is_alone && metrics_hide_tree_counts(config->metrics),
            .rank = (uint32_t)(instance - instances->items) + 1,
            .compute = compute,
            .host = host,
            .partners = {(uint32_t)(instance - instances->items)},
            .data = instance,
        };
    }
}

void named_follow_instances(struct shadow *shadow, const struct perf_stat_config *config)
{
    VEC_EACH (bindings, &shadow->by_host)
        VEC_EACH (binding, bindings)
            if (binding->compute == compute)
                binding->data = &metrics_instances(config->metrics)->items[binding->partners[0]];
}

bool named_is_distorted(const struct perf_stat_config *config, const struct shadow_binding *binding)
{
    const struct metric_instance *instance = binding->compute == compute ? binding->data : NULL;
    for (size_t i = 0; instance && i < instance->metric->value_inputs; i++)
        if (config->counters.items[instance->counters[i]].status == COUNT_DISTORTED)
            return true;
    return false;
}

bool named_has(const struct perf_stat_config *config, const char *name)
{
    const metric_instance_list *instances = metrics_instances(config->metrics);
    VEC_EACH (instance, instances)
        if (text_equal(instance->metric->definition->name, name))
            return true;
    return false;
}
