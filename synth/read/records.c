#include "synth/read/records.h"

#include <linux/perf_event.h>

#include "synth/perf_format.h"

#define ANY_CPU_16 0xffff

/* A big-endian machine fills each byte of a bit-field from the top. */
static uint8_t reverse_bits(uint8_t byte)
{
    uint8_t reversed = 0;
    for (int bit = 0; bit < 8; bit++)
        reversed |= (byte >> bit & 1) << (7 - bit);
    return reversed;
}

struct attr_record records_take_attr(struct cursor *body)
{
    struct attr_record attr;
    struct cursor end = *body;
    cursor_take(&end, offsetof(struct perf_event_attr, sig_data));
    attr.is_cstats = cursor_u64(&end) == CSTAT_ATTR_MARK;
    attr.type = cursor_u32(body);
    attr.size = cursor_u32(body);
    attr.config = cursor_u64(body);
    attr.sample_period = cursor_u64(body);
    attr.sample_type = cursor_u64(body);
    attr.read_format = cursor_u64(body);
    attr.flags = body->big_endian ? reverse_bits(cursor_u8(body)) : cursor_u8(body);
    return attr;
}

struct stat_record records_take_stat(struct cursor *body)
{
    struct stat_record stat;
    stat.id = cursor_u64(body);
    stat.cpu = (int32_t)cursor_u32(body);
    stat.thread = cursor_u32(body);
    stat.value = cursor_u64(body);
    stat.enabled_ns = cursor_u64(body);
    stat.running_ns = cursor_u64(body);
    return stat;
}

struct thread records_take_thread(struct cursor *body)
{
    struct thread thread = {.tid = (pid_t)cursor_u64(body)};
    const struct cursor comm = cursor_take(body, COMM_SIZE);
    if (comm.left)
        memcpy(thread.comm, comm.at, COMM_SIZE - 1);
    return thread;
}

static void add_cpu(struct cursor *body, struct cpu_map *map, uint64_t cpu)
{
    const cpu_list *cpus = &map->cpus;
    if (cursor_require(body, cpu < CPU_LIMIT &&
                                 (!cpus->length || (int32_t)cpu > cpus->items[cpus->length - 1])))
        *VEC_PUSH(&map->cpus) = (int32_t)cpu;
}

static void take_list(struct cursor *body, struct cpu_map *map)
{
    for (size_t count = cursor_count(body, cursor_u16(body), sizeof(uint16_t)); count--;) {
        const uint16_t cpu = cursor_u16(body);
        if (cpu == ANY_CPU_16)
            map->has_any = true;
        else
            add_cpu(body, map, cpu);
    }
}

static void take_mask(struct cursor *body, struct cpu_map *map)
{
    const uint16_t words = cursor_u16(body), word_size = cursor_u16(body);
    if (!cursor_require(body, word_size == sizeof(uint32_t) || word_size == sizeof(uint64_t)))
        return;
    cursor_take(body, word_size - sizeof(uint32_t));
    for (uint64_t i = 0; i < words && !body->failed; i++)
        for (uint64_t word = cursor_integer(body, word_size); word; word &= word - 1)
            add_cpu(body, map, i * 8 * word_size + (uint64_t)__builtin_ctzll(word));
}

static void take_range(struct cursor *body, struct cpu_map *map)
{
    map->has_any = cursor_u8(body);
    cursor_take(body, 1);
    const uint16_t first = cursor_u16(body), last = cursor_u16(body);
    for (uint32_t cpu = first; cpu <= last && !body->failed; cpu++)
        add_cpu(body, map, cpu);
}

struct cpu_map records_take_cpu_map(struct cursor *body)
{
    struct cpu_map map = {0};
    const uint16_t encoding = cursor_u16(body);
    if (encoding == CPU_MAP_LIST)
        take_list(body, &map);
    else if (encoding == CPU_MAP_MASK)
        take_mask(body, &map);
    else if (cursor_require(body, encoding == CPU_MAP_RANGE))
        take_range(body, &map);
    return map;
}

char *records_take_string(struct cursor *body)
{
    return cursor_text(body, cursor_u32(body));
}

void records_take_strings(struct cursor *body, string_list *strings)
{
    for (size_t count = cursor_count(body, cursor_u32(body), sizeof(uint32_t));
         count-- && !body->failed;)
        *VEC_PUSH(strings) = records_take_string(body);
}
