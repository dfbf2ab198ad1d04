/* modes.h - the aggregation modes: each maps a scope and a CPU to the id of a place. */
#pragma once

#include "stat/config.h"

enum place_part {
    PART_SOCKET,
    PART_DIE,
    PART_CLUSTER,
    PART_CACHE_LEVEL,
    PART_CACHE,
    PART_CORE,
    PART_NODE,
    PART_CPU,
    PLACE_PARTS
};

/* What the members of a place have in common. */
struct aggr_id {
    int32_t parts[PLACE_PARTS]; /* -1 where one does not apply */
    uint32_t scope;             /* the scope that it stands for, or NO_INDEX */
    enum {
        SAME_SCOPE,
        SAME_NAME,        /* all scopes of that name */
        SAME_NAME_IN_RUNS /* the same, but only because each run has new ids */
    } members;
};

struct aggr_mode_info;
typedef struct aggr_id aggr_get_id_fn(const struct aggr_mode_info *mode,
                                      const struct perf_stat_config *config, uint32_t scope,
                                      int32_t cpu);

struct aggr_mode_info {
    const char *key; /* the X of --per-X, in JSON and in recordings; NULL for the global mode */
    aggr_get_id_fn *aggr_get_id;
    enum scope_kind rows_by; /* or SCOPE_NONE. If that kind overlaps, the rows do not add up. */
    uint8_t parts;           /* a bit for each part of a CPU's topology that sets rows apart */
    uint8_t precedence;      /* of two of perf's modes the higher wins, as in perf */
};
extern const struct aggr_mode_info aggr_modes[];

/* NO_INDEX if no mode has that key. */
uint32_t aggr_mode_named(const char *key);
void aggr_mode_choose(struct stat_options *options, enum aggr_mode mode);

/* Whether the mode sums CPUs by a level of the topology. */
static inline bool aggr_mode_is_topological(enum aggr_mode mode)
{
    return aggr_modes[mode].parts && mode != AGGR_CPU;
}

/* The level of --per-cache; 0 if the machine describes no caches. */
int32_t aggr_cache_level(const struct perf_stat_config *config);

/* "", "S0-D0-C1", "CPU3", "gzip-4711". The caller frees it. */
NEVER_NULL char *aggr_id_label(const struct aggr_mode_info *mode, const struct aggr_id *id,
                               const struct scope_table *scopes);

/* The scope of the rank that a place of one thread or process lies in; NO_INDEX outside a job. */
uint32_t aggr_id_rank(const struct aggr_id *id, const struct scope_table *scopes);
