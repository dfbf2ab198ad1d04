/* places.h - the units that readings are summed into: the whole target, sockets, CPUs, threads. */
#pragma once

#include "stat/config.h"
#include "stat/round.h"
#include "util/key_index.h"

/* What the members of a place have in common; -1 for the rest. */
struct aggr_id {
    int32_t socket, die, cluster, cache_level, cache, core, node, cpu, tid;
    char comm[COMM_SIZE];
};

struct place {
    struct aggr_id id;
    char *label; /* "", "S0-D0-C1", "CPU3", "gzip-4711" */
    uint32_t cpu_count;

    /* Under -A, for `percore` events: this CPU's core, and the place of that core's first CPU. */
    struct aggr_id core_id;
    char *core_label;
    uint32_t core_place;
};

struct place_map {
    const struct perf_stat_config *config;
    VEC(struct place) places;        /* CPUs' in ascending order, threads' in order of appearance */
    VEC(uint32_t) of_cpu, of_thread; /* one more than the index of a place; 0 until asked */
    struct key_index ids;
    int32_t cache_level;
};

/* Needs the machine's topology for every mode but global, thread and CPU. */
int place_map_init(struct place_map *map, const struct perf_stat_config *config, struct error *err);
void place_map_free(struct place_map *map);

/* The index of a reading's place. One that names no CPU or thread goes to the first. */
uint32_t place_of_reading(struct place_map *map, const struct reading *reading);

/* Whether the mode sums CPUs by a level of the topology. */
bool aggr_mode_is_topological(enum aggr_mode mode);
