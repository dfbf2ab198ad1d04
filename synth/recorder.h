/* recorder.h - write a measurement as perf.data, one whole round at a time.
 *
 *     recorder_new  recorder_add_round*  recorder_finish  recorder_free
 *
 * Nothing is ever rewritten but the header, at the very end, so a crash loses no finished round. */
#pragma once

#include "stat/config.h"
#include "stat/round.h"
#include "synth/settings.h"
#include "synth/write/record_file.h"

struct recorder;

/* All is borrowed; the out_file must have started. `started_at_ns` counts from 1970. */
NEVER_NULL struct recorder *recorder_new(struct record_file *out_file,
                                         const struct perf_stat_config *config,
                                         struct recorded_settings settings, uint64_t started_at_ns);
void recorder_free(struct recorder *recorder);

/* After a failure of either, only recorder_free() may follow. */
int recorder_add_round(struct recorder *recorder, const struct round *round, struct error *err);
/* `failure` is why the measurement broke off, or NULL. */
int recorder_finish(struct recorder *recorder, const char *failure, struct error *err);
