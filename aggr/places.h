/* places.h - the units that readings are summed into: the whole target, sockets, CPUs, threads. */
#pragma once

#include "aggr/modes.h"
#include "stat/round.h"

struct place {
    struct aggr_id id;
    char *label;
    char *name;         /* of its scope, or NULL */
    uint32_t cpu_count; /* or the number of its scopes */

    /* Under -A, for `percore` events: this CPU's core, and the place of that core's first CPU. */
    struct aggr_id core_id;
    char *core_label;
    uint32_t core_place;
};

typedef VEC(struct place) place_list;

struct place_map {
    const struct perf_stat_config *config;
    place_list places;       /* CPUs' in ascending order, scopes' in order of appearance */
    VEC(uint32_t) of_member; /* by CPU or scope: one more than its place's index, or 0 */
    struct key_index ids;
    size_t renames_seen;
    const struct aggr_mode_info *mode;
};

/* Needs the machine's topology for a topological mode. */
int place_map_init(struct place_map *map, const struct perf_stat_config *config, struct error *err);
void place_map_free(struct place_map *map);

/* The index of a reading's place. One that names no CPU or scope goes to the first. NO_INDEX if
 * it is of a scope that overlaps others, and the rows are of another kind. */
uint32_t place_of_reading(struct place_map *map, const struct reading *reading);

/* Follow the scopes that were renamed since the last call. */
void place_map_follow_renames(struct place_map *map);
