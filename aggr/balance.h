/* balance.h - each rank's or host's own total of every counter, in the whole job and in each
 * region. It is kept beside the aggregation, whose rows may stand for something else. */
#pragma once

#include "stat/config.h"
#include "stat/round.h"

/* The sum of one series in one scope of a rank or host. */
struct balance_cell {
    uint64_t count;                 /* corrected for multiplexing */
    uint64_t enabled_ns, unseen_ns; /* the latter in rounds in which it never got to run */
    uint64_t level, round;          /* of a level: its sum in the latest round, and which that is */
    bool is_counted, is_uncounted;  /* some reading was; neither if there was none */
};

struct balance_series {
    uint32_t counter;
    uint32_t region;                        /* a number in balance.regions, or NO_INDEX */
    VEC(struct balance_cell) cells;         /* by number in balance.units */
    VEC(struct distribution) distributions; /* the same, for a percentile */
};

struct balance {
    const struct perf_stat_config *config;
    VEC(uint32_t) units;         /* the scopes of ranks and hosts */
    VEC(uint32_t) unit_of_scope; /* the nearest of those around each scope, or NO_INDEX */
    uint64_t rounds;
    struct key_index regions, series_keys;
    VEC(struct balance_series) series;
};

void balance_add_round(struct balance *balance, const struct round *round);
void balance_free(struct balance *balance);

/* A cell's count, with the time in which it was not seen made up for. */
uint64_t balance_count(const struct balance *balance, const struct balance_cell *cell);
