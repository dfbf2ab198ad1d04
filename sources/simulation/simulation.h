/* simulation.h - the counters sim.*, which come from running the command under valgrind. */
#pragma once

#include "stat/source.h"

struct simulation_settings {
    bool is_asked;        /* --simulate */
    const char *annotate; /* the function of --annotate, or NULL */
    bool is_compared;     /* read functions and conditions, though no row or recording needs them */
    struct annotation *annotation; /* with `annotate`: where the source adds each run's counts */
};

/* The offer's settings are a struct simulation_settings. It must open after the other sources,
 * whose counters it marks as distorted. */
extern const struct source_ops simulation_source;

/* The source_key of a counter of processes. Any other has a bit for each event that it sums. */
#define SIMULATED_PROCESSES 0

/* The event lists of --simulate, and of -d with it. */
#define SIMULATED_DEFAULTS "sim.instructions,sim.branches,sim.branch-misses"
#define SIMULATED_DETAILS                                                                          \
    "sim.L1-dcache-loads,sim.L1-dcache-load-misses,sim.LLC-loads,sim.LLC-load-misses"
#define SIMULATED_MORE_DETAILS                                                                     \
    "sim.L1-icache-load-misses,sim.L1-dcache-stores,sim.L1-dcache-store-misses"

/* A function's scope is named "FUNCTION [OBJECT]". Returns the length of the FUNCTION in it. */
size_t simulation_function_length(const char *scope_name);
