#include "sources/bpf/cells.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "sources/pending.h"

#define LEAST_CELLS 4096
#define CELLS_PER_CPU 1024
#define MOST_CELLS 262144
#define CHUNKS_PER_CELL 2 /* most cells are never used; one that is takes about eight */
#define MOST_CHUNKS 131072

static uint32_t choose_capacity(const struct cells *cells)
{
    if (cells->settings.by_thread)
        return MOST_CELLS;
    const uint64_t cpus = (uint64_t)MAX(cells->loader.api.libbpf_num_possible_cpus(), 1);
    const uint64_t wanted = LEAST_CELLS + CELLS_PER_CPU * cpus * (1 + cells->follow.cgroups.length);
    return (uint32_t)MIN(wanted, MOST_CELLS);
}

int cells_open(struct cells *cells, const struct source *source, const void *image, size_t size,
               const char *purpose, struct error *err)
{
    struct perf_stat_config *config = source->config;
    struct loader *loader = &cells->loader;
    TRY(loader_open(loader, image, size, purpose, config->options.verbosity > 1, err));
    TRY(follow_configure(&cells->follow, loader, config, source->ops, err));
    cells->settings.by_thread = config_names_threads(config);
    cells->settings.capacity = choose_capacity(cells);
    loader_set_constants(loader, ".rodata.cells", &cells->settings, sizeof(cells->settings));
    loader_set_entries(loader, "cells", cells->settings.capacity);
    loader_set_entries(loader, "cell_index", cells->settings.capacity);
    if (!cells->settings.by_thread)
        loader_leave_out(loader, "cell_keep_name");
    return 0;
}

void cells_want_buckets(struct cells *cells)
{
    struct cell_settings *settings = &cells->settings;
    settings->chunks = MIN(CHUNKS_PER_CELL * settings->capacity, MOST_CHUNKS);
    loader_set_constants(&cells->loader, ".rodata.cells", settings, sizeof(*settings));
    loader_set_entries(&cells->loader, "cell_chunks", settings->chunks);
}

int cells_start(struct cells *cells, struct error *err)
{
    TRY(loader_load(&cells->loader, err));
    TRY(loader_share(&cells->loader, ".data.cells", (void **)&cells->control, err));
    TRY(loader_share(&cells->loader, "cells", (void **)&cells->items, err));
    if (cells->settings.chunks)
        TRY(loader_share(&cells->loader, "cell_chunks", (void **)&cells->chunks, err));
    return follow_start(&cells->follow, err);
}

void cells_close(struct cells *cells)
{
    follow_free(&cells->follow);
    loader_close(&cells->loader);
    VEC_FREE(&cells->drained);
    lives_free(&cells->lives);
}

static size_t cells_in_use(const struct cells *cells)
{
    const uint64_t used = __atomic_load_n(&cells->control->used, __ATOMIC_ACQUIRE);
    return MIN(used, cells->settings.capacity);
}

/* No task of an earlier run of a command writes to the cells any more. */
static void clear(struct cells *cells)
{
    const int index = loader_map_fd(&cells->loader, "cell_index");
    const size_t used = cells_in_use(cells);
    for (size_t i = 0; i < used; i++)
        cells->loader.api.bpf_map_delete_elem(index, &cells->items[i].key);
    memset(cells->items, 0, used * sizeof(*cells->items));
    if (cells->chunks)
        memset(cells->chunks, 0,
               MIN(cells->control->chunks_used + 1, cells->settings.chunks) *
                   sizeof(*cells->chunks));
    cells->control->used = cells->control->chunks_used = cells->drained.length = 0;
    lives_free(&cells->lives);
}

int cells_begin_run(struct cells *cells, pid_t pid, struct error *err)
{
    AUTO(sample_list_free) sample_list earlier = {0};
    if (cells->follow.config->target.kind == TARGET_COMMAND)
        clear(cells);
    cells_drain(cells, false, &earlier);
    cells->control->dropped = cells->control->unbinned = 0;
    return follow_begin_run(&cells->follow, pid, err);
}

/* A copy from between two updates, if one can be had. The ended calls are read first, so that
 * they never outnumber those that began. */
static struct cell_sums read_sums(const struct cell_sums *shared)
{
    struct cell_sums sums = {0}, before;
    int tries = 0;
    do {
        before = sums;
        sums.timed = __atomic_load_n(&shared->timed, __ATOMIC_ACQUIRE);
        sums.untimed = __atomic_load_n(&shared->untimed, __ATOMIC_ACQUIRE);
        sums.total_ns = __atomic_load_n(&shared->total_ns, __ATOMIC_ACQUIRE);
        sums.spent_ns = __atomic_load_n(&shared->spent_ns, __ATOMIC_ACQUIRE);
        sums.squares_low = __atomic_load_n(&shared->squares_low, __ATOMIC_ACQUIRE);
        sums.squares_high = __atomic_load_n(&shared->squares_high, __ATOMIC_ACQUIRE);
        sums.count = __atomic_load_n(&shared->count, __ATOMIC_ACQUIRE);
    } while (memcmp(&sums, &before, sizeof(sums)) != 0 && ++tries < 8);
    return sums;
}

void cells_recount_unended(struct cells *cells, size_t index)
{
    const struct cell_sums now = read_sums(&cells->items[index].sums);
    struct cell_sums *drained = &cells->drained.items[index];
    drained->count = MIN(drained->count, now.timed + now.untimed);
}

static uint128_t squares_of(const struct cell_sums *sums)
{
    return (uint128_t)sums->squares_high << 64 | sums->squares_low;
}

/* A call that ends just now may have its extremes in one round and its duration in the next. */
static void take_durations(struct bpf_cell *cell, const struct cell_sums *now,
                           struct cell_sums *drained, struct sample *sample)
{
    const uint64_t count = now->timed - drained->timed;
    if (!count)
        return;
    const uint64_t sum = now->total_ns - drained->total_ns;
    const uint64_t minimum = ~__atomic_exchange_n(&cell->inverse_minimum, 0, __ATOMIC_ACQ_REL);
    const uint64_t maximum = __atomic_exchange_n(&cell->maximum, 0, __ATOMIC_ACQ_REL);
    sample->durations = (struct distribution){
        .count = count,
        .minimum = MIN(minimum, sum / count),
        .maximum = MAX(maximum, sum / count),
        .sum_of_squares = squares_of(now) - squares_of(drained),
        .sum = sum,
    };
    *drained = *now;
}

static void take_buckets(struct cells *cells, const struct bpf_cell *cell,
                         struct distribution *durations)
{
    const uint32_t links = __atomic_load_n(&cell->octaves, __ATOMIC_ACQUIRE);
    for (uint32_t octave = 0; links && durations->count && octave < OCTAVES; octave++) {
        const uint32_t chunk =
            __atomic_load_n(&cells->chunks[links].octaves[octave], __ATOMIC_ACQUIRE);
        for (uint32_t i = 0; chunk && i < OCTAVE_BUCKETS; i++)
            distribution_add_to_bucket(
                durations, octave * OCTAVE_BUCKETS + i,
                __atomic_exchange_n(&cells->chunks[chunk].counts[i], 0, __ATOMIC_RELAXED));
    }
}

/* A thread goes by the name that it ended with, or else by the one that it has now. */
static uint32_t scope_of_cell(struct cells *cells, const struct bpf_cell *cell)
{
    struct perf_stat_config *config = cells->follow.config;
    const bool has_ended = cell->key.kind == CELL_NAME && cell->comm[0];
    const uint32_t scope = lives_scope(&cells->lives, config, (pid_t)cell->tid, cell->key.owner,
                                       has_ended ? cell->comm : NULL);
    if (!config->scopes.all.items[scope].name[0])
        scope_rename(&config->scopes, scope, cell->comm);
    return scope;
}

static int compare_by_thread(const void *first, const void *second)
{
    const struct bpf_cell *a = *(struct bpf_cell *const *)first;
    const struct bpf_cell *b = *(struct bpf_cell *const *)second;
    if (a->tid != b->tid)
        return a->tid < b->tid ? -1 : 1;
    if (a->key.owner != b->key.owner)
        return a->key.owner < b->key.owner ? -1 : 1;
    return b->key.kind - a->key.kind;
}

/* In order of their ids and births, and each through its CELL_NAME if it has one. */
static void add_new_threads(struct cells *cells, size_t first, size_t used)
{
    AUTO_FREE const struct bpf_cell **sorted = xcalloc(used - first, sizeof(*sorted));
    size_t count = 0;
    for (size_t i = first; i < used; i++)
        if (cells->items[i].comm[0])
            sorted[count++] = &cells->items[i];
    qsort(sorted, count, sizeof(*sorted), compare_by_thread);
    for (size_t i = 0; i < count; i++)
        scope_of_cell(cells, sorted[i]);
}

static void drain_cell(struct cells *cells, size_t index, bool at_end, sample_list *samples)
{
    struct target *target = &cells->follow.config->target;
    struct bpf_cell *cell = &cells->items[index];
    struct cell_sums *drained = &cells->drained.items[index];
    const struct cell_sums now = read_sums(&cell->sums);
    const bool by_cpu = target->kind == TARGET_CPUS && !cells->settings.by_thread;
    struct sample sample = {
        .cpu = by_cpu ? (int32_t)cell->key.owner - 1 : ANY_CPU,
        .cgroup = cell->key.cgroup,
        .abi = (enum syscall_abi)cell->key.kind,
        .number = cell->key.number,
        .error = cell->key.error,
        .count = now.count - drained->count,
        .in_progress = at_end && !cell->key.error ? now.count - now.timed - now.untimed : 0,
        .total_ns = now.spent_ns - drained->spent_ns,
    };
    drained->count = now.count;
    drained->spent_ns = now.spent_ns;
    take_durations(cell, &now, drained, &sample);
    take_buckets(cells, cell, &sample.durations);
    if (!sample.count && !sample.in_progress && !sample.total_ns && !sample.durations.count)
        return;
    sample.scope = cells->settings.by_thread ? scope_of_cell(cells, cell) : NO_INDEX;
    *VEC_PUSH(samples) = sample;
}

void cells_drain(struct cells *cells, bool at_end, sample_list *samples)
{
    const size_t used = cells_in_use(cells);
    if (cells->settings.by_thread)
        add_new_threads(cells, cells->drained.length, used);
    VEC_RESIZE(&cells->drained, used);
    for (size_t i = 0; i < used; i++)
        drain_cell(cells, i, at_end, samples);
}

void cells_note_losses(struct cells *cells, const struct round *round)
{
    const uint64_t dropped = __atomic_exchange_n(&cells->control->dropped, 0, __ATOMIC_RELAXED);
    note_list *notes = &cells->follow.config->notes;
    if (dropped)
        note_add(notes, NOTE_LOST, round->time_ns,
                 "%s: %" PRIu64 " calls and errors were dropped up to %.6f s, as all %u sums in "
                 "the kernel are in use",
                 cells->loader.purpose, dropped, (double)round->time_ns / 1e9,
                 cells->settings.capacity);
    if (__atomic_exchange_n(&cells->control->unbinned, 0, __ATOMIC_RELAXED))
        note_add(notes, NOTE_LOST, round->time_ns,
                 "%s: percentiles and histograms leave out some calls, as all buckets in the "
                 "kernel are in use",
                 cells->loader.purpose);
    follow_note_losses(&cells->follow, round->time_ns);
}
