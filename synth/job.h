/* job.h - read the recordings of a job's ranks, or of a fleet's hosts, as one.
 *
 *     job_open  job_next*  job_check  job_close
 *
 * Each recording becomes a rank's scope within its host's, and its own scopes lie within that.
 * A recording that cannot be used is left out with a note, and job_check() then fails. */
#pragma once

#include "stat/config.h"
#include "stat/round.h"
#include "synth/settings.h"

struct job;

/* One rank's part in a round. */
struct job_share {
    uint32_t scope;
    uint64_t elapsed_ns;
    bool has_usage;
    struct usage usage;
};
typedef VEC(struct job_share) job_share_list;

/* Append the path, or the recordings in it if it is a directory. */
int job_list_recordings(const char *path, string_list *paths, struct error *err);

/* As recording_open(). `name` is for messages. Rows by rank or host must be known now: `rows_by` is
 * the kind that was asked for, or SCOPE_NONE. Close the result even after a failure. */
int job_open(struct job **result, const string_list *paths, const char *name,
             enum scope_kind rows_by, struct perf_stat_config *config, struct error *err);
void job_close(struct job *job);

/* Returns true and a round, which lasts until the next call; false at the end. */
bool job_next(struct job *job, const struct round **round);
/* Of that round. */
const job_share_list *job_shares(const struct job *job);

/* After the last round: fail if the rounds were not those of the whole job. */
int job_check(const struct job *job, struct error *err);

struct job_facts {
    uint64_t started_at_ns; /* the earliest */
    struct recorded_settings settings;
    bool has_several_hosts; /* or may yet have */
    bool has_ranks;         /* a launcher's; else the recordings are numbered in their order */
    bool is_fleet;          /* no ranks, and each host has one recording */
    bool is_live;           /* some recording comes through a pipe */
    bool is_partial;
};
struct job_facts job_facts(const struct job *job);
