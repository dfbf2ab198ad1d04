/* internal.h - the state that the parts of the reader share. */
#pragma once

#include "synth/read/perf_head.h"
#include "synth/read/restore.h"
#include "synth/recording.h"
#include "synth/totals.h"

struct recording {
    struct container container;
    struct aux_files *aux;
    struct perf_stat_config *config;
    struct perf_head head;

    struct totals totals;
    struct round stats; /* the changes that STAT records have brought since the last round */
    struct buffer message;
    struct restorer restorer; /* has a session if cstat wrote the recording */

    struct round round;
    bool round_is_waiting; /* recording_open() has read it */
    bool is_within_round;  /* the last read stopped for lack of bytes */
    uint64_t last_ns;      /* the end of the round before this one */
    uint64_t rounds;
    bool run_has_ended; /* in a recording of perf's */
    uint64_t trace_errors;
};

static inline bool recording_is_cstats(const struct recording *recording)
{
    return recording->restorer.has_session;
}

/* stats.c. Each takes a record's body; the second returns whether there is a round now. */
void stats_take_total(struct recording *recording, struct cursor *body);
bool stats_take_perf_round(struct recording *recording, struct cursor *body, uint64_t last_ns);
