/* recording.h - read a stat recording, cstat's or perf's, round by round.
 *
 *     recording_open  recording_next*  recording_close */
#pragma once

#include <stdio.h>

#include "stat/config.h"
#include "stat/round.h"
#include "synth/settings.h"

/* The code of the error for a perf.data that holds samples. */
#define NOT_A_STAT_RECORDING ENOMSG

struct recording;
struct aux_files;

/* Open a file, or with "-" stdin, and wait for its first round. This fills in the config, which
 * must be empty but for its options: machine, target, counters, notes, and the options that shaped
 * the measurement and its rows. The config is borrowed, and stays valid after recording_close().
 * `aux`, unless NULL, gets all AUXTRACE payloads, even of what is no stat recording. Close the
 * result even after a failure. */
int recording_open(struct recording **result, const char *path, struct aux_files *aux,
                   struct perf_stat_config *config, struct error *err);
void recording_close(struct recording *recording);

/* Returns 1 and a round, which lasts until the next call; 0 at the proper end; or an error if the
 * recording is damaged or cut short, or its measurement failed. Counters, threads and notes may be
 * added to the config. */
int recording_next(struct recording *recording, const struct round **round, struct error *err);

/* For reading many at once. The config is filled in by the first recording_next(), and that returns
 * -EAGAIN rather than wait for a pipe: call it again once the descriptor is readable. */
int recording_open_nonblocking(struct recording **result, const char *path,
                               struct perf_stat_config *config, struct error *err);
int recording_descriptor(const struct recording *recording);
/* Free the last round, the metrics' definitions and all that can be read again. */
void recording_rest(struct recording *recording, bool keeps_descriptor);

bool recording_knows_its_start(const struct recording *recording);
/* Since 1970. perf does not record it, so there it is when the file was last written. */
uint64_t recording_started_at_ns(const struct recording *recording);
/* For messages: the path between quotes, or "stdin". */
const char *recording_name(const struct recording *recording);
struct recorded_settings recording_settings(const struct recording *recording);

/* dump.c: list the records of any perf.data: stat records in full, others by type and size. */
/* `path` is "-" for stdin. `aux`, which may be NULL, gets the AUXTRACE payloads. */
int dump_recording(const char *path, FILE *out, struct aux_files *aux, struct error *err);
