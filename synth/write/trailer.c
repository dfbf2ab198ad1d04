#include "synth/write/head.h"

#include <string.h>

#include "synth/put.h"

#define STRING_ALIGNMENT 64

static void put_string(struct buffer *out, const char *text)
{
    const size_t length = text ? strlen(text) : 0;
    const size_t padding = STRING_ALIGNMENT - length % STRING_ALIGNMENT;
    put_u32(out, (uint32_t)(length + padding));
    buffer_append(out, text, length);
    put_zeros(out, padding);
}

/* perf shows the command line as the title, between quotes of its own. */
static void put_command_line(struct buffer *out, const struct target *target)
{
    const size_t quoted = *target->title == '\'';
    AUTO_FREE char *title = xstrndup(target->title + quoted, strlen(target->title) - 2 * quoted);
    put_u32(out, 1);
    put_string(out, title);
}

static void put_events(struct buffer *out, const struct perf_view *view)
{
    put_u32(out, (uint32_t)view->events.length);
    put_u32(out, PORTABLE_ATTR_SIZE);
    VEC_EACH (event, &view->events) {
        head_put_attr(out, view, *event);
        put_u32(out, 1);
        put_string(out, head_event_name(view, *event));
        put_u64(out, perf_view_id(*event));
    }
}

/* The list of CPUs of each unit of a level, after the number of units. */
static void put_units(struct buffer *out, const struct machine *machine, enum cpu_level level)
{
    const struct cpu_topology *cpus = machine->topology.items;
    AUTO_FREE bool *is_listed = xcalloc(machine->topology.length, sizeof(bool));
    AUTO_BUFFER struct buffer units = {0};
    uint32_t count = 0;
    VEC_EACH (first, &machine->online) {
        AUTO(cpu_list_free) cpu_list members = {0};
        if (is_listed[*first])
            continue;
        VEC_EACH (cpu, &machine->online)
            if (machine_cpus_share(machine, level, *first, *cpu))
                is_listed[*VEC_PUSH(&members) = *cpu] = true;
        if (level == LEVEL_NODE) {
            put_u32(&units, (uint32_t)cpus[*first].node);
            put_zeros(&units, 2 * sizeof(uint64_t)); /* its total and free memory */
        }
        AUTO_FREE char *text = cpu_list_format(&members);
        put_string(&units, text);
        count++;
    }
    put_u32(out, count);
    buffer_append(out, units.data, units.length);
}

static void put_topology(struct buffer *out, const struct machine *machine)
{
    put_units(out, machine, LEVEL_SOCKET);
    put_units(out, machine, LEVEL_CORE);
    VEC_EACH (cpu, &machine->topology) {
        put_u32(out, (uint32_t)cpu->core);
        put_u32(out, (uint32_t)cpu->socket);
    }
    put_units(out, machine, LEVEL_DIE);
    VEC_EACH (cpu, &machine->topology)
        put_u32(out, (uint32_t)cpu->die);
}

static void put_feature(struct buffer *out, const struct perf_view *view, enum feature feature)
{
    const struct machine *machine = &view->config->machine;
    switch (feature) {
    case FEATURE_HOSTNAME:
        return put_string(out, machine->hostname);
    case FEATURE_OSRELEASE:
        return put_string(out, machine->kernel);
    case FEATURE_ARCH:
        return put_string(out, machine->architecture);
    case FEATURE_NRCPUS:
        put_u32(out, (uint32_t)machine->topology.length);
        return put_u32(out, (uint32_t)machine->online.length);
    case FEATURE_CMDLINE:
        return put_command_line(out, &view->config->target);
    case FEATURE_EVENT_DESC:
        return put_events(out, view);
    case FEATURE_CPU_TOPOLOGY:
        return put_topology(out, machine);
    case FEATURE_NUMA_TOPOLOGY:
        return put_units(out, machine, LEVEL_NODE);
    default:
        return;
    }
}

void trailer_put(struct buffer *out, const struct perf_view *view, struct file_layout *layout)
{
    static const enum feature features[] = {
        FEATURE_HOSTNAME,     FEATURE_OSRELEASE,     FEATURE_ARCH,
        FEATURE_NRCPUS,       FEATURE_CMDLINE,       FEATURE_EVENT_DESC,
        FEATURE_CPU_TOPOLOGY, FEATURE_NUMA_TOPOLOGY, FEATURE_STAT,
    };
    const uint64_t offset =
        head_data_offset(layout) + layout->data_size + ARRAY_SIZE(features) * SECTION_SIZE;
    AUTO_BUFFER struct buffer bodies = {0};
    for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
        const size_t start = bodies.length;
        put_feature(&bodies, view, features[i]);
        put_u64(out, offset + start);
        put_u64(out, bodies.length - start);
        layout->features |= UINT64_C(1) << features[i];
    }
    buffer_append(out, bodies.data, bodies.length);
}
