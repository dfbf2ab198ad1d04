/* options.h - what the user asked of a measurement.  */
#pragma once

#include "stat/scope.h"

/* An index of aggr_modes[]. Only perf's modes, which come first, have names here. */
enum aggr_mode {
    AGGR_GLOBAL,
    AGGR_SOCKET,
    AGGR_DIE,
    AGGR_CLUSTER,
    AGGR_CACHE,
    AGGR_CORE,
    AGGR_NODE,
    AGGR_THREAD,
    AGGR_CPU,
    AGGR_PERF_MODES
};

#define REPEAT_FOREVER 0
#define DELAY_UNTIL_ENABLED (-1)

struct stat_options {
    /* Runs */
    int32_t repeat, warmup;
    const char *pre, *post;
    const char *pin; /* the list of CPUs that the command may run on, or NULL */
    bool sync;
    bool wait_descendants;
    bool relays_signals; /* SIGUSR1 and SIGUSR2 are for the command, which is a job's rank */

    /* Time */
    int32_t delay_ms, timeout_ms, interval_ms, interval_count;
    const char *control;

    /* Counting */
    bool inherit;
    bool all_user, all_kernel;
    bool in_passes;      /* rerun the command until each event has had a counter to itself */
    bool drilldown;      /* add passes for the children of each topdown bottleneck */
    bool hybrid_merge;   /* one counter for an event on all kinds of core */
    bool name_threads;   /* read threads' names even when no row shows them */
    bool counts_by_task; /* a source follows each thread, and counts the perf events too */
    bool may_keep_sums;  /* but only if it can have BPF */
    int32_t verbosity;

    /* Results */
    enum aggr_mode aggregation; /* set with aggr_mode_choose() */
    enum scope_kind rows_by;    /* the kind of scope that its rows stand for, or SCOPE_NONE */
    bool rows_by_name;          /* a row stands for all of them that have one name */
    int32_t cache_level;        /* for AGGR_CACHE; 0 is the last level */
    bool scale;                 /* correct for multiplexing */
    bool summary, table;

    bool percore_show_thread, hide_zero;
    const char *sort; /* the counter or metric that orders rows of scopes, or NULL */
    int32_t top;      /* how many of them are shown; 0 for all */

    bool histogram;     /* keep and show the buckets of every distribution */
    bool in_regions;    /* the counts are of the program's marked regions, not of all of it */
    const char *region; /* the only one that counts, or NULL */
};

#define STAT_OPTIONS_DEFAULT ((struct stat_options){.repeat = 1, .inherit = true, .scale = true})
