/* cells.bpf.h - find or make the cell for a key. cells.h is the other half.
 * The cells lie densely in one array; a hash map and a smaller, quicker cache lead to them. */
#pragma once

#include "sources/bpf/cells_shared.h"
#include "sources/bpf/follow.bpf.h"

#define NO_CELL UINT32_MAX
#define HINT_BITS 12

const volatile struct cell_settings cell_settings SEC(".rodata.cells");
volatile struct cell_control cell_control SEC(".data.cells");
uint32_t cell_hints[1 << HINT_BITS];

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __type(key, uint32_t);
    __type(value, struct bpf_cell);
} cells SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, union cell_key);
    __type(value, uint32_t);
} cell_index SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __uint(max_entries, 1);
    __type(key, uint32_t);
    __type(value, union bucket_chunk);
} cell_chunks SEC(".maps");

static __always_inline struct bpf_cell *cell_at(uint32_t index)
{
    return bpf_map_lookup_elem(&cells, &index);
}

/* Global, so that the verifier walks it once. */
__noinline uint32_t cell_find_slowly(uint64_t first, uint64_t second, uint32_t tid)
{
    const union cell_key key = {.words = {first, second}};
    const uint32_t *found = bpf_map_lookup_elem(&cell_index, &key);
    if (found)
        return *found;
    const uint64_t next = __sync_fetch_and_add(&cell_control.used, 1);
    const uint32_t index = next < cell_settings.capacity ? (uint32_t)next : NO_CELL;
    struct bpf_cell *cell = cell_at(index);
    if (!cell) {
        __sync_fetch_and_add(&cell_control.dropped, key.kind != CELL_NAME);
        return NO_CELL;
    }
    cell->key = key;
    cell->tid = tid;
    bpf_get_current_comm(cell->comm, sizeof(cell->comm));
    /* Should this fail, the key gets a second cell, and nothing is lost. */
    bpf_map_update_elem(&cell_index, &key, &index, BPF_NOEXIST);
    return index;
}

/* NULL if the cells have run out. No key is all zeros, as an unused cell's is: see cell_key_of().
 */
static __always_inline struct bpf_cell *cell_find(union cell_key key, uint32_t tid, uint32_t *index)
{
    const uint64_t mixed = (key.words[0] ^ key.words[1] * 31) * UINT64_C(0x9e3779b97f4a7c15);
    uint32_t *hint = &cell_hints[mixed >> (64 - HINT_BITS)];
    struct bpf_cell *cell = cell_at(*index = *hint);
    if (cell && cell->key.words[0] == key.words[0] && cell->key.words[1] == key.words[1])
        return cell;
    return cell_at(*hint = *index = cell_find_slowly(key.words[0], key.words[1], tid));
}

static __always_inline union cell_key cell_key_on(const struct followed *self, uint16_t kind,
                                                  int32_t number, uint32_t cpu)
{
    const uint32_t owner = cell_settings.by_thread ? self->mark.serial : cpu + 1;
    return (union cell_key){
        .owner = owner, .number = number, .cgroup = self->mark.cgroup, .kind = kind};
}

static __always_inline union cell_key cell_key_of(const struct followed *self, uint16_t kind,
                                                  int32_t number)
{
    return cell_key_on(self, kind, number, bpf_get_smp_processor_id());
}

static __always_inline struct bpf_cell *cell_count(union cell_key key, uint32_t tid,
                                                   uint32_t *index)
{
    struct bpf_cell *cell = cell_find(key, tid, index);
    if (cell)
        __sync_fetch_and_add(&cell->sums.count, 1);
    return cell;
}

static __always_inline void cell_raise(uint64_t *extreme, uint64_t value)
{
    for (int tries = 0; tries < 3; tries++) {
        const uint64_t old = *(volatile uint64_t *)extreme;
        if (value <= old || __sync_val_compare_and_swap(extreme, old, value) == old)
            return;
    }
}

/* The square of five seconds does not fit in 64 bits. */
static __always_inline void cell_add_square(struct cell_sums *sums, uint64_t ns)
{
    const uint64_t upper = ns >> 32, lower = (uint32_t)ns, middle = upper * lower;
    const uint64_t low = ns * ns;
    uint64_t high = upper * upper + (middle >> 31) + (low < lower * lower);
    high += __sync_fetch_and_add(&sums->squares_low, low) + low < low;
    if (high)
        __sync_fetch_and_add(&sums->squares_high, high);
}

/* Global, so that its many branches do not multiply the caller's for the verifier. */
__noinline int cell_add_duration(uint32_t index, uint64_t ns)
{
    struct bpf_cell *cell = cell_at(index);
    if (!cell)
        return 0;
    cell_raise(&cell->inverse_minimum, ~ns);
    cell_raise(&cell->maximum, ns);
    cell_add_square(&cell->sums, ns);
    __sync_fetch_and_add(&cell->sums.total_ns, ns);
    __sync_fetch_and_add(&cell->sums.timed, 1);
    return 0;
}

/* The chunk that `link` names, which gets a new one if it is 0. NULL if they have run out. */
static __always_inline union bucket_chunk *cell_chunk(uint32_t *link)
{
    uint32_t index = *(volatile uint32_t *)link;
    if (!index) {
        const uint64_t next = __sync_fetch_and_add(&cell_control.chunks_used, 1) + 1;
        if (next >= cell_settings.chunks)
            return NULL;
        index = __sync_val_compare_and_swap(link, 0, (uint32_t)next);
        index = index ? index : (uint32_t)next;
    }
    return bpf_map_lookup_elem(&cell_chunks, &index);
}

/* Before cell_add_duration(), so that cstat finds a bucket for each duration. */
__noinline int cell_add_to_bucket(uint32_t index, uint64_t ns)
{
    struct bpf_cell *cell = cell_settings.chunks ? cell_at(index) : NULL;
    if (!cell)
        return 0;
    const uint32_t bucket = bucket_of(ns);
    uint64_t octave = bucket / OCTAVE_BUCKETS;
    asm volatile("" : "+r"(octave)); /* or the compiler drops the check that the verifier needs */
    union bucket_chunk *chunk = octave < OCTAVES ? cell_chunk(&cell->octaves) : NULL;
    chunk = chunk ? cell_chunk(&chunk->octaves[octave]) : NULL;
    if (chunk)
        __sync_fetch_and_add(&chunk->counts[bucket % OCTAVE_BUCKETS], 1);
    else
        __sync_fetch_and_add(&cell_control.unbinned, 1);
    return 0;
}

/* Loaded only where the owners are threads. */
SEC("tp_btf/sched_process_exit")
int cell_keep_name(const uint64_t *arguments)
{
    const struct followed *self = follow_task((struct task_struct *)arguments[0]);
    if (self && self->mark.state == FOLLOW_IN) {
        const union cell_key key = cell_key_of(self, CELL_NAME, 0);
        cell_find_slowly(key.words[0], key.words[1], self->mark.tid);
    }
    return 0;
}
