#include "compare/sampler.h"

#include <math.h>
#include <signal.h>

#include "measure/measure.h"
#include "sources/regions/regions.h"
#include "util/text.h"

/* These need no counter, and come first on every side. */
enum { ELAPSED_SERIES, PEAK_MEMORY_SERIES };

static struct series *add_input(struct sampler *sampler, uint32_t counter, uint32_t binding,
                                const char *name, const char *unit, double so_far)
{
    *VEC_PUSH(&sampler->inputs) =
        (struct sampler_input){counter, binding, (uint32_t)sampler->side->series.length};
    return side_add(sampler->side, name, unit, so_far);
}

static void copy_status(struct series *series, const struct counter *counter)
{
    if (counter->status == COUNT_OK || series->reason)
        return;
    series->distorted = counter->status == COUNT_DISTORTED;
    series->reason = xstrdup(counter->reason ? counter->reason : "it was not counted");
}

static void add_metric_source(struct series *series, const struct counter *counter)
{
    string_list_add(&series->inputs, counter->name);
    series->is_bucketed |= counter->permille != 0;
    series->is_timing |= series_is_timing(counter->name, counter->encoding.unit);
}

/* A metric of -M or --define-metric has no value if one of the counters that it reads has none. */
static void add_metric_sources(struct series *series, const struct perf_stat_config *config,
                               const struct shadow_binding *binding)
{
    const metric_instance_list *instances = metrics_instances(config->metrics);
    VEC_EACH (instance, instances) {
        if (instance == binding->data)
            series->node = (struct series_node){instance->metric->node.level,
                                                (uint32_t)(instance - instances->items)};
        for (size_t i = 0; instance == binding->data && i < instance->metric->value_inputs; i++) {
            const struct counter *input = &config->counters.items[instance->counters[i]];
            add_metric_source(series, input);
            if (!count_has_value(input->status))
                copy_status(series, input);
        }
    }
    if (!series->inputs.length)
        add_metric_source(series, &config->counters.items[binding->host]);
}

/* Such as the instructions per cycle of each kind of core, or of user and kernel mode. */
static bool has_twin(const struct perf_stat_config *config, const struct shadow_binding *binding)
{
    const struct counter *counters = config->counters.items;
    VEC_EACH (bindings, &config->shadow->by_host)
        VEC_EACH (other, bindings)
            if (other->compute == binding->compute && text_equal(other->name, binding->name) &&
                !text_equal(counters[other->host].name, counters[binding->host].name))
                return true;
    return false;
}

static void add_metric_input(struct sampler *sampler, uint32_t host, uint32_t index,
                             const char *host_name)
{
    const struct perf_stat_config *config = sampler->config;
    const struct shadow_binding *binding = &config->shadow->by_host.items[host].items[index];
    const bool is_detail = config->counters.items[host].hide_zero ||
                           (binding->tier != TIER_METRIC && text_equal(binding->unit, "/sec"));
    const bool is_ambiguous = config->counters.items[host].cgroup ||
                              side_find(sampler->side, binding->name) ||
                              (!is_detail && has_twin(config, binding));
    AUTO_FREE char *name =
        is_ambiguous ? xasprintf("%s [%s]", binding->name, host_name) : xstrdup(binding->name);
    if (side_find(sampler->side, name))
        return;
    struct series *series = add_input(sampler, host, index, name, binding->unit, NAN);
    series->kind = is_detail ? SERIES_DETAIL : SERIES_METRIC;
    add_metric_sources(series, config, binding);
}

/* That of the syscall summary also stands for each syscall's errors and time. */
static void add_pattern(struct side *side, const struct counter *pattern)
{
    if (!count_has_value(pattern->status) || pattern->cgroup || pattern->permille)
        return;
    string_list_add(&side->patterns, pattern->name);
    if (!pattern->in_summary)
        return;
    *VEC_PUSH(&side->patterns) = xasprintf("%s.errors", pattern->name);
    *VEC_PUSH(&side->patterns) = xasprintf("%s.time", pattern->name);
}

/* Of two counters with one name the first is taken, as they measure the same. */
static void add_counter_input(struct sampler *sampler, uint32_t index)
{
    const struct counter *counter = &sampler->config->counters.items[index];
    const shadow_binding_list *bindings = &sampler->config->shadow->by_host.items[index];
    AUTO_FREE char *name = counter->cgroup ? xasprintf("%s [%s]", counter->name, counter->cgroup)
                                           : xstrdup(counter->name);
    if (counter->is_pattern && strpbrk(name, "*?["))
        add_pattern(sampler->side, counter);
    if (!counter->hidden && !side_find(sampler->side, name)) {
        struct series *series = add_input(sampler, index, NO_INDEX, name, counter->encoding.unit,
                                          counter->sparse ? 0 : NAN);
        series->hide_zero = counter->hide_zero;
        series->is_bucketed = counter->permille != 0;
        if (metrics_only_tree_needs(sampler->config->metrics, index) &&
            !encoding_is_clock(&counter->encoding))
            series->kind = SERIES_DETAIL;
    }
    for (uint32_t i = 0; i < bindings->length; i++)
        add_metric_input(sampler, index, i, name);
}

void sampler_update(struct sampler *sampler)
{
    const struct perf_stat_config *config = sampler->config;
    struct side *side = sampler->side;
    if (!side->series.length) {
        side_add(side, ELAPSED_NAME, "ns", NAN);
        side_add(side, PEAK_MEMORY_NAME, "bytes", NAN);
    }
    shadow_bind_new_counters(config->shadow, config);
    while (sampler->counters_seen < config->counters.length)
        add_counter_input(sampler, (uint32_t)sampler->counters_seen++);
    VEC_EACH (input, &sampler->inputs)
        if (input->binding == NO_INDEX)
            copy_status(&side->series.items[input->series],
                        &config->counters.items[input->counter]);
    /* What inflates the CPU time inflates the elapsed time too. */
    VEC_EACH (counter, &config->counters)
        if (counter->status == COUNT_DISTORTED &&
            (encoding_is_clock(&counter->encoding) || text_equal(counter->name, ELAPSED_NAME)))
            copy_status(&side->series.items[ELAPSED_SERIES], counter);
    if (!simulated_has_counter(&config->counters))
        return;
    const struct counter of_valgrind = {.status = COUNT_DISTORTED,
                                        .reason = (char *)"it is valgrind's"};
    copy_status(&side->series.items[ELAPSED_SERIES], &of_valgrind);
    copy_status(&side->series.items[PEAK_MEMORY_SERIES], &of_valgrind);
}

static double read_count(const struct shadow_row *row, uint32_t counter)
{
    double count = 0;
    if (!shadow_count(row, counter, &count))
        return NAN;
    return count * row->config->counters.items[counter].encoding.scale;
}

/* With --region, it is the region's. */
static double read_elapsed(const struct shadow_row *row)
{
    const counter_list *counters = &row->config->counters;
    for (uint32_t i = 0; row->config->options.in_regions && i < counters->length; i++)
        if (text_equal(counters->items[i].name, ELAPSED_NAME))
            return read_count(row, i);
    return (double)row->tally->elapsed_ns;
}

static double read_metric(struct shadow_row row, const struct sampler_input *input, bool *distorted)
{
    const struct shadow_binding *binding =
        &row.config->shadow->by_host.items[input->counter].items[input->binding];
    struct shadow_value value;
    row.accepts_distorted = false;
    if (shadow_compute(binding, &row, &value))
        return value.value;
    row.accepts_distorted = true;
    if (!shadow_compute(binding, &row, &value))
        return NAN;
    *distorted = true;
    return value.value;
}

static bool lacks_entries(const struct tally *run, const counter_list *counters)
{
    VEC_EACH (cell, &run->cells)
        if (cell->count && text_equal(counters->items[cell->counter].name, REGION_INCOMPLETE))
            return true;
    return false;
}

/* Without a command of its own to count, a run is meant to end by the timeout. */
static struct run_end end_of(const struct tally *run, const struct perf_stat_config *config)
{
    const struct target *target = &config->target;
    return (struct run_end){
        .elapsed_ns = (double)run->elapsed_ns,
        .user_ns = run->has_usage ? (double)run->usage.user_ns : NAN,
        .system_ns = run->has_usage ? (double)run->usage.system_ns : NAN,
        .status = (uint8_t)(run->exit.timed_out ? 128 + SIGTERM : run->exit.status),
        .failed = run->exit.status || (run->exit.timed_out && target->kind == TARGET_COMMAND),
        .was_cut = run->exit.signal || (run->exit.timed_out && target->command),
        .lacks_entries = lacks_entries(run, &config->counters),
    };
}

void sampler_add_run(struct sampler *sampler, const struct tally *run)
{
    const struct shadow_row row = {
        .config = sampler->config, .tally = run, .accepts_distorted = true};
    sampler_update(sampler);
    struct series *all = sampler->side->series.items;
    *VEC_PUSH(&all[ELAPSED_SERIES].values) = read_elapsed(&row);
    *VEC_PUSH(&all[PEAK_MEMORY_SERIES].values) =
        run->has_usage ? (double)run->usage.max_rss_bytes : NAN;
    VEC_EACH (input, &sampler->inputs) {
        struct series *series = &all[input->series];
        *VEC_PUSH(&series->values) = input->binding == NO_INDEX
                                         ? read_count(&row, input->counter)
                                         : read_metric(row, input, &series->distorted);
    }
    *VEC_PUSH(&sampler->side->ends) = end_of(run, sampler->config);
    sampler->side->runs++;
}

void sampler_free(struct sampler *sampler)
{
    VEC_FREE(&sampler->inputs);
}
