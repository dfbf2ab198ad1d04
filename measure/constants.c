/* constants.c - perf's tool events that are facts about the machine, such as num_cpus. */
#include <math.h>

#include "measure/measure.h"
#include "sources/sources.h"
#include "util/text.h"

static const struct {
    char name[16], description[64];
} constants[] = {
    {"core_wide", "1 if whole cores are counted"},
    {"has_pmem", "1 if the machine has persistent memory"},
    {"num_cores", "The number of cores"},
    {"num_cpus", "The number of CPUs, online or not"},
    {"num_cpus_online", "The number of CPUs that are online"},
    {"num_dies", "The number of dies"},
    {"num_packages", "The number of sockets"},
    {"smt_on", "1 if cores run several threads"},
    {"system_tsc_freq", "The frequency of Intel's time stamp counter, in Hz"},
    {"target_cpu", "1 if CPUs are counted rather than tasks"},
};

static int constants_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    for (size_t key = 0; key < ARRAY_SIZE(constants); key++) {
        const int matches = tool_match(name, constants[key].name, err);
        TRY(matches);
        if (!matches)
            continue;
        struct counter *counter = counter_add(&config->counters, name, &constant_source);
        counter->source_key = key;
        counter->fold = FOLD_MAXIMUM;
        counter->whole_target = true;
        return 1;
    }
    return 0;
}

static void constants_list(struct inventory *inventory)
{
    for (size_t key = 0; key < ARRAY_SIZE(constants); key++) {
        struct listed *item = inventory_add(inventory, LISTED_TOOL, constants[key].name);
        item->topic = tool_source.name;
        item->description = constants[key].description;
    }
}

/* From here on, a counter's key is its value. */
static int constants_open(struct source *source, struct error *err)
{
    struct perf_stat_config *config = source->config;
    VEC_EACH (counter, &config->counters) {
        if (counter->source != &constant_source)
            continue;
        const char *name = constants[counter->source_key].name;
        double value = text_equal(name, "target_cpu")
                           ? config->target.kind == TARGET_CPUS
                           : metrics_literal(config, source->settings, name);
        /* Expressions get 0 for a frequency that is not known. */
        if (isnan(value) || (value == 0 && text_equal(name, "system_tsc_freq")))
            counter_set_status(counter, COUNT_NOT_SUPPORTED, "this machine does not tell its %s",
                               name);
        else
            counter->source_key = (uint64_t)value;
    }
    return 0;
}

static int constants_read(struct source *source, struct round *round, struct error *err)
{
    struct perf_stat_config *config = source->config;
    for (uint32_t i = 0; i < config->counters.length; i++) {
        const struct counter *counter = &config->counters.items[i];
        if (counter->source == &constant_source && count_has_value(counter->status))
            round_add_reading(round, i, counter->source_key)->scope = config_main_scope(config);
    }
    return 0;
}

const struct source_ops constant_source = {
    .name = "constants",
    .claim = constants_claim,
    .list = constants_list,
    .listed_as = LISTED_TOOL,
    .open = constants_open,
    .read = constants_read,
};
