/* describe.h - tell a recording about the measurement, and then about whatever has changed. */
#pragma once

#include "stat/config.h"
#include "stat/round.h"
#include "synth/settings.h"
#include "util/buffer.h"

/* What the recording knows so far. */
struct described {
    VEC(struct buffer) counters; /* as items */
    uint32_t scopes;
    size_t renames, notes;
};

/* Each appends items to a message. */
void describe_session(struct buffer *message, const struct perf_stat_config *config,
                      const struct recorded_settings *settings, uint64_t started_at_ns);
void describe_changes(struct buffer *message, const struct perf_stat_config *config,
                      struct described *described);
/* `in_stats` tells for each reading whether a STAT record holds it. */
void describe_round(struct buffer *message, const struct round *round, const bool *in_stats);

void described_free(struct described *described);
