/* perf_config.c - the config of a measurement that perf recorded. */
#include <inttypes.h>

#include "aggr/modes.h"
#include "pmu-events/generic.h"
#include "synth/read/perf_head.h"
#include "util/text.h"

#define TOOL_DURATION_TIME 1

static uint16_t levels_of(const struct attr_record *attr)
{
    const uint16_t levels = (attr->flags & ATTR_EXCLUDE_USER ? 0 : MODIFIER_USER) |
                            (attr->flags & ATTR_EXCLUDE_KERNEL ? 0 : MODIFIER_KERNEL) |
                            (attr->flags & ATTR_EXCLUDE_HV ? 0 : MODIFIER_HYPERVISOR);
    return levels == MODIFIER_LEVELS ? 0 : levels;
}

static char *name_of_encoding(uint32_t type, uint64_t config)
{
    AUTO(string_list_free) string_list names = {0};
    for (const struct generic_event *event = generic_events; event->name; event++) {
        const bool alias_is_usual =
            event->alias && type == PERF_TYPE_HARDWARE && !text_starts_with(event->name, "stalled");
        string_list_add(&names, alias_is_usual ? event->alias : event->name);
    }
    generic_list_cache_events(&names);
    VEC_EACH (name, &names) {
        uint32_t its_type = 0;
        uint64_t its_config = 0;
        if (generic_event_find(*name, &its_type, &its_config) && its_type == type &&
            its_config == config)
            return xstrdup(*name);
    }
    return type == PERF_TYPE_RAW ? xasprintf("r%" PRIx64, config)
                                 : xasprintf("type%u/config=%#" PRIx64 "/", type, config);
}

/* A stream has no name for an event that perf could not open. */
static char *name_of(const struct perf_head *head, size_t index)
{
    const struct perf_event *event = &head->events.items[index];
    const string_list *described = &head->features.event_names;
    if (event->name || index < described->length)
        return xstrdup(event->name ? event->name : described->items[index]);
    AUTO_FREE char *name = name_of_encoding(event->attr.type, event->attr.config);
    const uint16_t levels = levels_of(&event->attr);
    return xasprintf("%s%s%s%s%s", name, levels ? ":" : "", levels & MODIFIER_KERNEL ? "k" : "",
                     levels & MODIFIER_USER ? "u" : "", levels & MODIFIER_HYPERVISOR ? "h" : "");
}

static void add_counter(const struct perf_head *head, size_t index, bool was_read,
                        counter_list *counters)
{
    const struct perf_event *event = &head->events.items[index];
    AUTO_FREE char *name = name_of(head, index);
    struct counter *counter = counter_add(counters, name, NULL);
    counter->encoding.type = event->attr.type;
    counter->encoding.config[0] = event->attr.config;
    /* Those that the name lacks came from --all-user or --all-kernel. */
    counter->modifiers.flags = counter->modifiers.forced = levels_of(&event->attr);
    const bool is_tool = event->attr.type == PERF_TOOL_TYPE;
    counter->whole_target = text_starts_with(name, "duration_time") ||
                            (is_tool && event->attr.config == TOOL_DURATION_TIME);
    if (event->unit)
        counter_set_unit(counter, event->unit);
    if (event->scale > 0)
        counter->encoding.scale = event->scale;
    if (is_tool && counter->whole_target) {
        counter_set_unit(counter, "ns");
        /* perf adds one for each of its default metrics. */
        for (const struct counter *other = counters->items; other < counter; other++)
            counter->hidden |= other->whole_target;
    } else if (is_tool)
        counter_set_status(counter, COUNT_NOT_COUNTED, "perf recorded its tool events without ids");
    else if (!was_read && event->was_opened)
        counter_set_status(counter, COUNT_NOT_COUNTED,
                           "perf opened some events but never read them");
    else if (!was_read)
        counter_set_status(counter, COUNT_NOT_SUPPORTED, "perf could not open some events");
}

static void fill_counters(const struct perf_head *head, const struct round *first,
                          counter_list *counters)
{
    AUTO_FREE bool *was_read = xcalloc(head->events.length, sizeof(bool));
    VEC_EACH (reading, &first->readings)
        was_read[reading->counter] = true;
    for (size_t i = 0; i < head->events.length; i++)
        add_counter(head, i, was_read[i], counters);
}

static enum target_kind kind_of(const struct perf_head *head, const struct perf_command *command)
{
    if (head->cpu_map.cpus.length && !head->cpu_map.has_any)
        return TARGET_CPUS;
    if (command->pids || command->tids)
        return command->pids ? TARGET_PROCESSES : TARGET_THREADS;
    return command->all_cpus ? TARGET_ALL_THREADS : TARGET_COMMAND;
}

static char *title_of(const struct target *target, const struct perf_command *command,
                      bool has_command_line)
{
    if (target->kind == TARGET_COMMAND)
        return xasprintf("'%s'", target->command ? target->command : "pipe");
    if (target->kind == TARGET_PROCESSES)
        return xasprintf("process id '%s'", command->pids);
    if (target->kind == TARGET_THREADS)
        return xasprintf("thread id '%s'", command->tids);
    if (has_command_line && (command->all_cpus || !command->cpus))
        return xstrdup("'system wide'");
    AUTO_FREE char *cpus = cpu_list_format(&target->cpus);
    return xasprintf("'CPU(s) %s'", command->cpus ? command->cpus : cpus);
}

static void fill_target(struct perf_head *head, struct target *target)
{
    string_list *words = &head->features.command_line;
    const struct perf_command command = perf_command_parse(words);
    const size_t count = words->length;
    *VEC_PUSH(words) = NULL;
    if (command.workload < count)
        target->command = text_join_words(words->items + command.workload);
    target->kind = kind_of(head, &command);
    if (target->kind == TARGET_CPUS)
        cpu_list_copy(&target->cpus, &head->cpu_map.cpus);
    target->title = title_of(target, &command, count > 0);
}

/* Nothing in a file says which numbering it uses, but the cache level came with the new one. */
static enum aggr_mode mode_of(const struct perf_head *head)
{
    static const enum aggr_mode numberings[2][10] = {
        {AGGR_CPU, AGGR_GLOBAL, AGGR_SOCKET, AGGR_DIE, AGGR_CORE, AGGR_THREAD, [7] = AGGR_NODE},
        {AGGR_CPU, AGGR_GLOBAL, AGGR_SOCKET, AGGR_DIE, AGGR_CLUSTER, AGGR_CACHE, AGGR_CORE,
         AGGR_THREAD, [9] = AGGR_NODE},
    };
    return head->mode < ARRAY_SIZE(numberings[0]) ? numberings[head->has_new_modes][head->mode]
                                                  : AGGR_GLOBAL;
}

void perf_head_fill_config(struct perf_head *head, const struct round *first,
                           struct perf_stat_config *config)
{
    struct stat_options *options = &config->options;
    fill_counters(head, first, &config->counters);
    fill_target(head, &config->target);
    VEC_EACH (thread, &head->threads)
        scope_add(&config->scopes,
                  (struct scope){SCOPE_THREAD, thread->comm, thread->tid, .parent = NO_INDEX});
    config->machine = head->features.machine;
    config->machine.is_recorded = true;
    head->features.machine = (struct machine){0};
    *options = STAT_OPTIONS_DEFAULT;
    aggr_mode_choose(options, mode_of(head));
    options->cache_level = head->cache_level <= CACHE_LEVELS ? (int32_t)head->cache_level : 0;
    options->interval_ms = (int32_t)head->interval_ms;
    options->scale = head->scale;
    options->inherit = head->events.length && head->events.items[0].attr.flags & ATTR_INHERIT;
}
