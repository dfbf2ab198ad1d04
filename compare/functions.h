/* functions.h - the simulated counts of each function, over the runs of one side. */
#pragma once

#include "stat/config.h"
#include "stat/round.h"

/* One counter in one function. */
struct function_count {
    char *counter, *name, *object;
    double in_run; /* of the run that is being added */
    double sum, least, most;
};

struct function_counts {
    struct key_index keys;
    VEC(struct function_count) all; /* by number in `keys` */
    uint32_t runs;
};

/* A round without functions is ignored. */
void function_counts_add_run(struct function_counts *counts, const struct perf_stat_config *config,
                             const struct round *round);
void function_counts_free(struct function_counts *counts);

/* The means of a function on two sides. The strings are borrowed. */
struct function_change {
    const char *name, *object;
    double before, after;
};

typedef VEC(struct function_change) function_change_list;

/* Append every function of either side, the one that moved most first. */
void function_counts_compare(const struct function_counts *before,
                             const struct function_counts *after, const char *counter,
                             function_change_list *changes);
