
#include "synth/read/records.h"

#define CACHE_FEATURE_VERSION 1

static void take_text(struct cursor *body, char **text)
{
    free(*text);
    *text = records_take_string(body);
}

static void skip_strings(struct cursor *body)
{
    AUTO(string_list_free) string_list strings = {0};
    records_take_strings(body, &strings);
}

/* Only the CPUs that the topology describes are kept. */
static void take_cpu_list(struct cursor *body, const struct machine *machine, cpu_list *cpus)
{
    struct error ignored;
    AUTO_FREE char *text = records_take_string(body);
    cursor_require(body, !*text || cpu_list_parse(text, cpus, &ignored) == 0);
    while (cpus->length && (size_t)cpus->items[cpus->length - 1] >= machine->topology.length)
        cpus->length--;
}

static void take_event_names(struct cursor *body, string_list *names)
{
    size_t count = cursor_count(body, cursor_u32(body), sizeof(uint64_t));
    const uint32_t attr_size = cursor_u32(body);
    while (count-- && !body->failed) {
        cursor_take(body, attr_size);
        const uint64_t ids = cursor_u32(body);
        *VEC_PUSH(names) = records_take_string(body);
        cursor_take(body, ids * sizeof(uint64_t));
    }
}

/* As for a live machine, a level that the kernel gives as -1 has the one member 0. */
static int32_t take_id(struct cursor *body)
{
    const int32_t id = (int32_t)cursor_u32(body);
    return id < 0 ? 0 : id;
}

static void take_topology(struct cursor *body, struct features *features)
{
    struct machine *machine = &features->machine;
    skip_strings(body);
    skip_strings(body);
    if (!body->left || machine->topology.length)
        return;
    const size_t count = cursor_count(body, features->cpus_present, 2 * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        struct cpu_topology cpu = machine_cpu(machine, -1);
        const int32_t core = (int32_t)cursor_u32(body);
        cpu.core = core < 0 ? 0 : core;
        cpu.socket = take_id(body);
        cpu.die = 0;
        *VEC_PUSH(&machine->topology) = cpu;
        if (core >= 0)
            *VEC_PUSH(&machine->online) = (int32_t)i;
    }
    if (body->left < (count + 1) * sizeof(uint32_t))
        return;
    skip_strings(body);
    VEC_EACH (cpu, &machine->topology)
        cpu->die = take_id(body);
}

static void take_nodes(struct cursor *body, struct machine *machine)
{
    for (uint32_t count = cursor_u32(body); count-- && !body->failed;) {
        AUTO(cpu_list_free) cpu_list cpus = {0};
        const int32_t node = take_id(body);
        cursor_take(body, 2 * sizeof(uint64_t)); /* its total and free memory */
        take_cpu_list(body, machine, &cpus);
        VEC_EACH (cpu, &cpus)
            machine->topology.items[*cpu].node = node;
    }
}

static void take_caches(struct cursor *body, struct machine *machine)
{
    if (cursor_u32(body) != CACHE_FEATURE_VERSION)
        return;
    for (uint32_t count = cursor_u32(body); count-- && !body->failed;) {
        AUTO(cpu_list_free) cpu_list cpus = {0};
        const uint32_t level = cursor_u32(body);
        cursor_take(body, 3 * sizeof(uint32_t)); /* line size, sets, ways */
        free(records_take_string(body));         /* type */
        free(records_take_string(body));         /* size */
        take_cpu_list(body, machine, &cpus);
        for (size_t i = 0; i < cpus.length && level >= 1 && level <= CACHE_LEVELS; i++)
            machine->topology.items[cpus.items[i]].cache[level - 1] = cpus.items[0];
    }
}

void features_take(struct features *features, struct record *record)
{
    struct cursor *body = &record->body;
    struct machine *machine = &features->machine;
    switch (record->feature) {
    case FEATURE_HOSTNAME:
        return take_text(body, &machine->hostname);
    case FEATURE_OSRELEASE:
        return take_text(body, &machine->kernel);
    case FEATURE_ARCH:
        return take_text(body, &machine->architecture);
    case FEATURE_CPUDESC:
        return take_text(body, &machine->cpu_model);
    case FEATURE_NRCPUS:
        features->cpus_present = cursor_u32(body);
        cursor_require(body, features->cpus_present <= CPU_LIMIT);
        return;
    case FEATURE_CMDLINE:
        return records_take_strings(body, &features->command_line);
    case FEATURE_EVENT_DESC:
        return take_event_names(body, &features->event_names);
    case FEATURE_CPU_TOPOLOGY:
        return take_topology(body, features);
    case FEATURE_NUMA_TOPOLOGY:
        return take_nodes(body, machine);
    case FEATURE_CACHE:
        return take_caches(body, machine);
    default:
        return;
    }
}

void features_free(struct features *features)
{
    machine_free(&features->machine);
    string_list_free(&features->command_line);
    string_list_free(&features->event_names);
}
