#include "synth/write/head.h"

#include <string.h>
#include <sys/param.h>

#include "synth/put.h"

#define ATTR_ENTRY_SIZE (PORTABLE_ATTR_SIZE + SECTION_SIZE)
#define NAME_LIMIT 4096

_Static_assert(sizeof(struct perf_event_attr) >= PORTABLE_ATTR_SIZE, "needs Linux 5.13's headers");

const char *head_event_name(const struct perf_view *view, uint32_t event)
{
    return event == NO_INDEX ? "dummy" : view->config->counters.items[event].name;
}

static void set_event(struct perf_event_attr *attr, const struct counter *counter)
{
    const uint16_t levels = counter_levels(counter);
    const uint16_t excluded = levels ? MODIFIER_LEVELS & ~levels : 0;
    attr->type = counter->encoding.type;
    attr->config = counter->encoding.config[0];
    attr->config1 = counter->encoding.config[1];
    attr->config2 = counter->encoding.config[2];
    attr->bp_type = counter->encoding.breakpoint_type;
    attr->exclude_user = (excluded & MODIFIER_USER) != 0;
    attr->exclude_kernel = (excluded & MODIFIER_KERNEL) != 0;
    attr->exclude_hv = (excluded & MODIFIER_HYPERVISOR) != 0;
}

static void put_attr(struct buffer *out, const struct perf_view *view, uint32_t event,
                     uint64_t sample_type)
{
    const struct counter *counters = view->config->counters.items;
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = PORTABLE_ATTR_SIZE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = sample_type,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .inherit = view->config->options.inherit,
        .sig_data = CSTAT_ATTR_MARK,
    };
    /* perf rejects a file that has a tracepoint without the kernel's description of it. */
    if (event != NO_INDEX && counters[event].encoding.type != PERF_TYPE_TRACEPOINT)
        set_event(&attr, &counters[event]);
    buffer_append(out, &attr, PORTABLE_ATTR_SIZE);
}

void head_put_attr(struct buffer *out, const struct perf_view *view, uint32_t event)
{
    put_attr(out, view, event, PERF_SAMPLE_IDENTIFIER);
}

uint64_t head_data_offset(const struct file_layout *layout)
{
    return FILE_HEADER_SIZE + layout->event_count * (sizeof(uint64_t) + ATTR_ENTRY_SIZE);
}

void head_put_file_header(struct buffer *out, const struct file_layout *layout)
{
    const uint64_t words[FILE_HEADER_SIZE / sizeof(uint64_t)] = {
        PERF_MAGIC,
        FILE_HEADER_SIZE,
        ATTR_ENTRY_SIZE,
        FILE_HEADER_SIZE + layout->event_count * sizeof(uint64_t),
        layout->event_count * ATTR_ENTRY_SIZE,
        head_data_offset(layout),
        layout->data_size,
        0,
        0,
        layout->features,
    };
    buffer_append(out, words, sizeof(words));
}

void head_put_file_start(struct buffer *out, const struct perf_view *view)
{
    head_put_file_header(out, &(struct file_layout){.event_count = view->events.length});
    VEC_EACH (event, &view->events)
        put_u64(out, perf_view_id(*event));
    for (size_t i = 0; i < view->events.length; i++) {
        head_put_attr(out, view, view->events.items[i]);
        put_u64(out, FILE_HEADER_SIZE + i * sizeof(uint64_t));
        put_u64(out, sizeof(uint64_t));
    }
}

void head_put_stream_start(struct buffer *out, const struct perf_view *view)
{
    put_u64(out, PERF_MAGIC);
    put_u64(out, STREAM_HEADER_SIZE);
    VEC_EACH (event, &view->events) {
        const size_t start = put_record_begin(out, RECORD_ATTR);
        put_attr(out, view, *event, 0); /* with any sample type, perf script wants samples */
        put_u64(out, perf_view_id(*event));
        put_record_end(out, start);
    }
}

static void put_update(struct buffer *out, enum update_kind kind, uint32_t event, const void *bytes,
                       size_t length)
{
    const size_t start = put_update_begin(out, kind, perf_view_id(event));
    buffer_append(out, bytes, length);
    put_zeros(out, kind != UPDATE_SCALE);
    put_record_end(out, start);
}

static void put_updates(struct buffer *out, const struct perf_view *view, uint32_t event)
{
    const char *name = head_event_name(view, event);
    put_update(out, UPDATE_NAME, event, name, strnlen(name, NAME_LIMIT));
    if (event == NO_INDEX)
        return;
    const struct event_encoding *encoding = &view->config->counters.items[event].encoding;
    if (*encoding->unit)
        put_update(out, UPDATE_UNIT, event, encoding->unit, strlen(encoding->unit));
    if (encoding->scale != 1)
        put_update(out, UPDATE_SCALE, event, &encoding->scale, sizeof(encoding->scale));
}

static void put_thread_map(struct buffer *out, const struct perf_view *view)
{
    const struct scope any = {.name = (char *)"", .id = -1};
    const struct scope *threads = view->thread_count ? view->config->scopes.all.items : &any;
    const size_t start = put_record_begin(out, RECORD_THREAD_MAP);
    put_u64(out, MAX(view->thread_count, 1));
    for (size_t i = 0; i < MAX(view->thread_count, 1); i++) {
        put_u64(out, (uint64_t)(int64_t)threads[i].id);
        const size_t length = strnlen(threads[i].name, COMM_SIZE - 1);
        buffer_append(out, threads[i].name, length);
        put_zeros(out, COMM_SIZE - length);
    }
    put_record_end(out, start);
}

static void put_cpu_map(struct buffer *out, const struct target *target)
{
    const int32_t any = ANY_CPU;
    const bool has_cpus = target->kind == TARGET_CPUS;
    const int32_t *cpus = has_cpus ? target->cpus.items : &any;
    const size_t count = has_cpus ? target->cpus.length : 1;
    const size_t start = put_record_begin(out, RECORD_CPU_MAP);
    put_u16(out, CPU_MAP_LIST);
    put_u16(out, (uint16_t)count);
    for (size_t i = 0; i < count; i++)
        put_u16(out, (uint16_t)cpus[i]);
    put_record_end(out, start);
}

static enum portable_mode portable_mode_of(enum aggr_mode mode)
{
    switch (mode) {
    case AGGR_CPU:
        return PERF_PER_CPU;
    case AGGR_SOCKET:
        return PERF_PER_SOCKET;
    case AGGR_DIE:
        return PERF_PER_DIE;
    default:
        return PERF_GLOBAL;
    }
}

static void put_config(struct buffer *out, const struct stat_options *options)
{
    const uint64_t terms[][2] = {
        {CONFIG_AGGREGATION, portable_mode_of(options->aggregation)},
        {CONFIG_INTERVAL, (uint64_t)options->interval_ms},
        {CONFIG_SCALE, options->scale},
    };
    const size_t start = put_record_begin(out, RECORD_STAT_CONFIG);
    put_u64(out, ARRAY_SIZE(terms));
    buffer_append(out, terms, sizeof(terms));
    put_record_end(out, start);
}

void head_put_records(struct buffer *out, const struct perf_view *view)
{
    VEC_EACH (event, &view->events)
        put_updates(out, view, *event);
    put_thread_map(out, view);
    put_cpu_map(out, &view->config->target);
    put_config(out, &view->config->options);
}
