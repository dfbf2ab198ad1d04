/* source.c - counters that cstat keeps itself, from clocks and resource accounting. */
#include "sources/sources.h"

#include <strings.h>
#include <sys/param.h>

#include "stat/usage.h"
#include "util/text.h"

#define TOOL_PMU "tool/"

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
    const char *name, *unit, *description;
    size_t offset; /* in struct usage */
    enum counter_fold fold;
    bool known_for_cpus;
} tool_counters[] = {
    [TOOL_DURATION] = {"duration_time", "ns", "Elapsed time, in ns", 0, FOLD_SUM, true},
    [TOOL_USER_TIME] = {"user_time", "ns", "CPU time in user space, in ns",
                        offsetof(struct usage, user_ns), FOLD_SUM, true},
    [TOOL_SYSTEM_TIME] = {"system_time", "ns", "CPU time in the kernel, in ns",
                          offsetof(struct usage, system_ns), FOLD_SUM, true},
    [TOOL_MAX_RSS] = {"max_rss", "bytes", "Peak resident memory of the largest process, in bytes",
                      offsetof(struct usage, max_rss_bytes), FOLD_MAXIMUM},
    [TOOL_READ_BYTES] = {"read_bytes", "bytes", "Bytes fetched from storage",
                         offsetof(struct usage, read_bytes), FOLD_SUM},
    [TOOL_WRITE_BYTES] = {"write_bytes", "bytes", "Bytes sent to storage",
                          offsetof(struct usage, write_bytes), FOLD_SUM},
};

struct tool_state {
    struct proc_usage attached; /* for a target that cstat did not launch */
    bool reads_proc;
    VEC(uint64_t) handed_on; /* by counter: what earlier intervals of a command's run have had */
};

static bool tool_take_over(struct counter *counter)
{
    uint64_t value = 0;
    if (!usage_value_of(counter, &(struct usage){0}, &value))
        return false;
    counter->source = &tool_source;
    counter->source_key = TOOL_STAND_IN;
    counter->is_accounted = true;
    return true;
}

int tool_match(const char *text, const char *name, struct error *err)
{
    const bool names_pmu = text_starts_with(text, TOOL_PMU);
    text += names_pmu ? strlen(TOOL_PMU) : 0;
    const size_t length = strcspn(text, ":/");
    if (strlen(name) != length || strncasecmp(text, name, length) != 0)
        return 0;
    if ((text[length] == '/') != names_pmu)
        return error_set(err, EINVAL, names_pmu ? "no slash closes tool/%s" : "%s takes no terms",
                         name);
    /* perf takes modifiers here, which change nothing. */
    struct modifiers modifiers;
    size_t fault = 0;
    TRY(modifiers_parse(text + length + (text[length] != '\0'), &modifiers, &fault, err));
    return 1;
}

static int tool_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    for (size_t key = 0; key < ARRAY_SIZE(tool_counters); key++) {
        const struct tool_counter *tool = &tool_counters[key];
        const int matches = tool_match(name, tool->name, err);
        TRY(matches);
        if (!matches)
            continue;
        struct counter *counter = counter_add(&config->counters, name, &tool_source);
        counter->source_key = key;
        counter->fold = tool->fold;
        counter->is_accounted = key != TOOL_DURATION;
        counter_set_unit(counter, tool->unit);
        return 1;
    }
    return 0;
}

static void tool_list(struct inventory *inventory)
{
    for (size_t key = 0; key < ARRAY_SIZE(tool_counters); key++) {
        struct listed *item = inventory_add(inventory, LISTED_TOOL, tool_counters[key].name);
        item->topic = tool_source.name;
        item->description = tool_counters[key].description;
    }
}

/* Why the counter cannot be had for this target, or NULL. */
static const char *obstacle(const struct perf_stat_config *config, const struct counter *counter)
{
    const enum target_kind kind = config->target.kind;
    if (kind == TARGET_COMMAND && !config_covers_command(config))
        return "resource accounting covers all of a command and its descendants, so not -D, -i or "
               "--control";
    AUTO(pid_list_free) pid_list children = {0};
    if (kind == TARGET_COMMAND && config->options.interval_ms && !proc_list_own_children(&children))
        return "accounting under -I needs /proc to list the command's processes";
    if (config->options.control || counter->cgroup || kind == TARGET_ALL_THREADS)
        return "resource accounting cannot follow --control, cgroups or -a --per-thread";
    if (kind == TARGET_CPUS && !tool_counters[counter->source_key].known_for_cpus)
        return "peak memory and storage bytes are kept for processes, not for CPUs";
    return NULL;
}

static int tool_open(struct source *source, struct error *err)
{
    struct perf_stat_config *config = source->config;
    struct tool_state *state = source->state = xcalloc(1, sizeof(*state));
    VEC_EACH (counter, &config->counters) {
        if (counter->source != &tool_source || counter->source_key == TOOL_STAND_IN)
            continue;
        counter->whole_target = counter->source_key == TOOL_DURATION;
        if (counter->whole_target)
            continue;
        const char *reason = obstacle(config, counter);
        if (reason)
            counter_set_status(counter, COUNT_NOT_SUPPORTED, "%s", reason);
        else if (config->target.kind == TARGET_COMMAND)
            source->needs_usage_so_far = true;
        else
            state->reads_proc = true;
    }
    return 0;
}

static void tool_close(struct source *source)
{
    struct tool_state *state = source->state;
    proc_usage_free(&state->attached);
    VEC_FREE(&state->handed_on);
    free(state);
}

static int tool_attach(struct source *source, pid_t pid, struct error *err)
{
    struct tool_state *state = source->state;
    VEC_RESIZE(&state->handed_on, source->config->counters.length);
    VEC_EACH (value, &state->handed_on)
        *value = 0;
    return 0;
}

static int tool_enable(struct source *source, uint32_t counter, bool on, struct error *err)
{
    struct tool_state *state = source->state;
    if (state->reads_proc && on)
        proc_usage_update(&state->attached, &source->config->target);
    return 0;
}

static uint64_t usage_field(const struct usage *usage, const struct counter *counter)
{
    uint64_t value = 0;
    if (counter->source_key == TOOL_STAND_IN)
        usage_value_of(counter, usage, &value);
    else
        memcpy(&value, (const char *)usage + tool_counters[counter->source_key].offset,
               sizeof(value));
    return value;
}

static void read_from_proc(struct source *source, uint32_t index, struct round *round)
{
    struct target *target = &source->config->target;
    const struct counter *counter = &source->config->counters.items[index];
    const struct proc_usage *usage = &((struct tool_state *)source->state)->attached;
    VEC_EACH (sample, &usage->samples) {
        const uint64_t now = usage_field(&sample->now, counter);
        const uint64_t before =
            counter->fold == FOLD_SUM ? usage_field(&sample->before, counter) : 0;
        struct reading *reading = round_add_reading(round, index, now - before);
        reading->not_counted = now == PROC_UNKNOWN || before == PROC_UNKNOWN || now < before;
        if (target->kind == TARGET_CPUS)
            reading->cpu = sample->id;
        else
            reading->scope = scope_of_thread(&source->config->scopes, sample->id, 0, NULL);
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
    uint64_t *handed_on = &((struct tool_state *)source->state)->handed_on.items[index];
    /* A look at running processes can miss one, which the next makes up for. */
    const uint64_t total = MAX(*handed_on, usage_field(&round->usage, counter));
    struct reading *reading =
        round_add_reading(round, index, counter->fold == FOLD_SUM ? total - *handed_on : total);
    *handed_on = total;
    reading->scope = config_main_scope(config);
    /* A kernel counter of a task runs for as long as the task does. */
    if (counter->source_key == TOOL_STAND_IN)
        reading->enabled_ns = reading->running_ns = round->usage.user_ns + round->usage.system_ns;
}

static int tool_read(struct source *source, struct round *round, struct error *err)
{
    struct perf_stat_config *config = source->config;
    struct tool_state *state = source->state;
    if (state->reads_proc)
        proc_usage_update(&state->attached, &config->target);
    for (uint32_t i = 0; i < config->counters.length; i++) {
        const struct counter *counter = &config->counters.items[i];
        if (counter->source != &tool_source || !count_has_value(counter->status))
            continue;
        if (counter->whole_target) {
            round_add_reading(round, i, round->elapsed_ns - round->paused_ns)->scope =
                config_main_scope(config);
        } else if (state->reads_proc) {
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
    .take_over = tool_take_over,
    .listed_as = LISTED_TOOL,
    .list = tool_list,
    .open = tool_open,
    .close = tool_close,
    .attach = tool_attach,
    .enable = tool_enable,
    .read = tool_read,
};
