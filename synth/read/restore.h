/* restore.h - put the items of cstat's messages back into a config and a round. */
#pragma once

#include "stat/config.h"
#include "stat/round.h"
#include "synth/cursor.h"
#include "synth/settings.h"

struct restorer {
    struct perf_stat_config *config;
    struct round *round;
    const struct round *stats; /* what the STAT records since the last round hold */
    size_t stats_used;

    uint64_t started_at_ns;
    struct recorded_settings settings;
    char *failure; /* from the end item */
    uint64_t instances;
    uint8_t version;
    bool has_session, has_round, has_end;
};

/* Returns what is wrong with the message, or NULL. */
const char *restore_message(struct restorer *restorer, struct cursor message);
