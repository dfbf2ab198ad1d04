/* round.h - what the sources read for one interval or one run. */
#pragma once

#include "stat/counter.h"
#include "util/distribution.h"

#define ANY_CPU (-1)

/* One counter's change during the round, on one CPU or in one scope. Nothing is scaled yet. */
struct reading {
    uint32_t counter;
    int32_t cpu;           /* or ANY_CPU */
    uint32_t scope;        /* an index of config.scopes, or NO_INDEX */
    uint32_t distribution; /* an index of round.distributions, or NO_INDEX */
    uint32_t instance;     /* 0, or which of the counter's further PMUs */
    bool not_counted;      /* the counter was not read, so the value is unknown rather than 0 */
    uint64_t value;
    uint64_t enabled_ns, running_ns; /* both 0 for a task that never ran, whose count is 0 */
    uint64_t own_paused_ns;          /* in which this counter was off while others were on */
};

/* The kernel's resource accounting of a command and the descendants that were waited for. */
struct usage {
    uint64_t user_ns, system_ns;
    uint64_t max_rss_bytes;
    uint64_t minor_faults, major_faults, context_switches;
    uint64_t read_bytes, write_bytes;
};

struct run_exit {
    int32_t status; /* as a shell shows it; 0 if cstat itself ended the command */
    int32_t signal; /* 0 unless killed */
    bool timed_out;
    bool was_interrupted; /* cstat passed a signal on to it, which it may have handled */
};

enum round_kind { ROUND_INTERVAL, ROUND_RUN };

struct round {
    enum round_kind kind;
    uint32_t command;    /* which one ran, where several are compared */
    uint64_t time_ns;    /* of its end, since the start of the run */
    uint64_t elapsed_ns; /* its length */
    uint64_t paused_ns;  /* of that, the time in which all counters were off */
    bool ends_run;       /* a whole run, or the last interval of one */
    bool hidden;         /* what follows --interval-count: it only adds to the totals */

    bool has_usage, has_exit; /* at the end of a run */
    struct usage usage;
    struct run_exit exit;

    VEC(struct reading) readings;
    VEC(struct distribution) distributions;
};

/* Append a reading that belongs to no CPU or scope and ran whenever counting was on. */
struct reading *round_add_reading(struct round *round, uint32_t counter, uint64_t value);
/* The round keeps a copy. */
void round_attach_distribution(struct round *round, struct reading *reading,
                               const struct distribution *distribution);

/* Empty a round for the next use, keeping its memory. */
void round_reset(struct round *round);
void round_free(struct round *round);
