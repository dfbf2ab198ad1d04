#include "stat/sources/tool_source.h"

#include <strings.h>

#include "stat/sources/proc_usage.h"
#include "util/text.h"

enum tool_key {
    TOOL_DURATION,
    TOOL_USER_TIME,
    TOOL_SYSTEM_TIME,
    TOOL_MAX_RSS,
    TOOL_READ_BYTES,
    TOOL_WRITE_BYTES,
    TOOL_STAND_IN,
};

static const struct tool_counter {
    const char *name, *unit;
    size_t offset; /* in struct usage */
    enum counter_fold fold;
    bool known_for_cpus;
} tool_counters[] = {
    [TOOL_DURATION] = {"duration_time", "ns", 0, FOLD_SUM, true},
    [TOOL_USER_TIME] = {"user_time", "ns", offsetof(struct usage, user_ns), FOLD_SUM, true},
    [TOOL_SYSTEM_TIME] = {"system_time", "ns", offsetof(struct usage, system_ns), FOLD_SUM, true},
    [TOOL_MAX_RSS] = {"max_rss", "bytes", offsetof(struct usage, max_rss_bytes), FOLD_MAXIMUM},
    [TOOL_READ_BYTES] = {"read_bytes", "bytes", offsetof(struct usage, read_bytes), FOLD_SUM},
    [TOOL_WRITE_BYTES] = {"write_bytes", "bytes", offsetof(struct usage, write_bytes), FOLD_SUM},
};

bool tool_stand_in_value(const struct counter *counter, const struct usage *usage, uint64_t *value)
{
    const struct event_encoding *encoding = &counter->encoding;
    if (encoding_is_clock(encoding)) {
        *value = usage->user_ns + usage->system_ns;
        return true;
    }
    /* The accounting does not tell user from kernel. */
    if (encoding->type != PERF_TYPE_SOFTWARE || counter->modifiers.flags & MODIFIER_LEVELS)
        return false;
    const struct {
        uint64_t config, value;
    } known[] = {
        {PERF_COUNT_SW_CONTEXT_SWITCHES, usage->context_switches},
        {PERF_COUNT_SW_PAGE_FAULTS, usage->minor_faults + usage->major_faults},
        {PERF_COUNT_SW_PAGE_FAULTS_MIN, usage->minor_faults},
        {PERF_COUNT_SW_PAGE_FAULTS_MAJ, usage->major_faults},
    };
    for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
        if (known[i].config == encoding->config[0]) {
            *value = known[i].value;
            return true;
        }
    }
    return false;
}

bool tool_stand_in(struct counter *counter)
{
    uint64_t value = 0;
    if (!tool_stand_in_value(counter, &(struct usage){0}, &value))
        return false;
    counter->source = &tool_source;
    counter->source_key = TOOL_STAND_IN;
    return true;
}

static int tool_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    const size_t length = strcspn(name, ":");
    for (size_t key = 0; key < ARRAY_SIZE(tool_counters); key++) {
        const struct tool_counter *tool = &tool_counters[key];
        if (strlen(tool->name) != length || strncasecmp(name, tool->name, length) != 0)
            continue;
        /* perf takes modifiers here, which change nothing. */
        struct modifiers modifiers;
        size_t fault = 0;
        TRY(modifiers_parse(name + length + (name[length] == ':'), &modifiers, &fault, err));
        struct counter *counter = counter_add(&config->counters, name, &tool_source);
        counter->source_key = key;
        counter->fold = tool->fold;
        counter_set_unit(counter, tool->unit);
        return 1;
    }
    return 0;
}

static void tool_list_names(string_list *names)
{
    for (size_t key = 0; key < ARRAY_SIZE(tool_counters); key++)
        string_list_add(names, tool_counters[key].name);
}

/* Why the counter cannot be had for this target, or NULL. */
static const char *obstacle(const struct perf_stat_config *config, const struct counter *counter)
{
    const enum target_kind kind = config->target.kind;
    if (kind == TARGET_COMMAND)
        return config_counts_whole_runs(config)
                   ? NULL
                   : "resource accounting covers a command's whole run, so not -I, -D, -i or "
                     "--control";
    if (config->options.control || counter->cgroup || kind == TARGET_ALL_THREADS)
        return "resource accounting cannot follow --control, cgroups or -a --per-thread";
    if (kind == TARGET_CPUS && !tool_counters[counter->source_key].known_for_cpus)
        return "peak memory and storage bytes are kept for processes, not for CPUs";
    return NULL;
}

static int tool_open(struct source *source, struct error *err)
{
    struct perf_stat_config *config = source->config;
    VEC_EACH (counter, &config->counters) {
        if (counter->source != &tool_source || counter->source_key == TOOL_STAND_IN)
            continue;
        counter->whole_target = counter->source_key == TOOL_DURATION;
        const char *reason = counter->whole_target ? NULL : obstacle(config, counter);
        if (reason)
            counter_set_status(counter, COUNT_NOT_SUPPORTED, "%s", reason);
        else if (!counter->whole_target && config->target.kind != TARGET_COMMAND && !source->state)
            source->state = xcalloc(1, sizeof(struct proc_usage));
    }
    return 0;
}

static void tool_close(struct source *source)
{
    if (source->state)
        proc_usage_free(source->state);
    free(source->state);
}

static int tool_enable(struct source *source, uint32_t counter, bool on, struct error *err)
{
    if (source->state && on)
        proc_usage_update(source->state, &source->config->target);
    return 0;
}

static uint64_t usage_field(const struct usage *usage, const struct counter *counter)
{
    uint64_t value = 0;
    if (counter->source_key == TOOL_STAND_IN)
        tool_stand_in_value(counter, usage, &value);
    else
        memcpy(&value, (const char *)usage + tool_counters[counter->source_key].offset,
               sizeof(value));
    return value;
}

static void read_from_proc(struct source *source, uint32_t index, struct round *round)
{
    struct target *target = &source->config->target;
    const struct counter *counter = &source->config->counters.items[index];
    const struct proc_usage *usage = source->state;
    VEC_EACH (sample, &usage->samples) {
        const uint64_t now = usage_field(&sample->now, counter);
        const uint64_t before =
            counter->fold == FOLD_SUM ? usage_field(&sample->before, counter) : 0;
        struct reading *reading = round_add_reading(round, index, now - before);
        reading->not_counted = now == PROC_UNKNOWN || before == PROC_UNKNOWN || now < before;
        if (target->kind == TARGET_CPUS)
            reading->cpu = sample->id;
        else
            reading->thread = target_thread(target, sample->id, NULL);
        if (reading->not_counted && usage->samples.length > 1)
            note_add(&source->config->notes, NOTE_LOST, round->time_ns,
                     "%s leaves out %d, whose accounting could not be read", counter->name,
                     sample->id);
    }
}

static void read_from_command(struct source *source, uint32_t index, struct round *round)
{
    struct perf_stat_config *config = source->config;
    const struct counter *counter = &config->counters.items[index];
    struct reading *reading = round_add_reading(round, index, usage_field(&round->usage, counter));
    if (config->options.aggregation == AGGR_THREAD || config->options.name_threads)
        reading->thread = target_main_thread(&config->target);
    /* A kernel counter of a task runs for as long as the task does. */
    if (counter->source_key == TOOL_STAND_IN)
        reading->enabled_ns = reading->running_ns = round->usage.user_ns + round->usage.system_ns;
}

static int tool_read(struct source *source, struct round *round, struct error *err)
{
    struct perf_stat_config *config = source->config;
    if (source->state)
        proc_usage_update(source->state, &config->target);
    for (uint32_t i = 0; i < config->counters.length; i++) {
        const struct counter *counter = &config->counters.items[i];
        if (counter->source != &tool_source || !count_has_value(counter->status))
            continue;
        if (counter->whole_target) {
            struct reading *reading = round_add_reading(round, i, round->elapsed_ns);
            if (config->options.aggregation == AGGR_THREAD || config->options.name_threads)
                reading->thread = target_main_thread(&config->target);
        } else if (source->state) {
            read_from_proc(source, i, round);
        } else {
            read_from_command(source, i, round);
        }
    }
    return 0;
}

const struct source_ops tool_source = {
    .name = "tool",
    .claim = tool_claim,
    .list_names = tool_list_names,
    .open = tool_open,
    .close = tool_close,
    .enable = tool_enable,
    .read = tool_read,
};
