/* tracepoints.h - collect tracepoints, through a perf ring buffer for each CPU. */
#pragma once

#include "stat/config.h"
#include "trace/events/queue.h"
#include "trace/events/ring.h"
#include "trace/events/settings.h"

/* All zeros collects nothing. */
struct tracepoints {
    const struct trace_settings *settings;
    struct perf_stat_config *config;
    VEC(struct ring) rings;
    VEC(int) fds;
    VEC(int) sampling_fds;     /* those among them that are tracepoints */
    bool follows_tasks;        /* not whole CPUs */
    bool counts_losses;        /* the kernel tells them on a read, from Linux 6.0 */
    VEC(uint32_t) index_by_id; /* in the selection */

    /* On whole CPUs cstat's own processes are left out, and the command is one until its exec. */
    pid_t own_pid, held_pid;
    struct ring exec_watch;
    uint64_t exec_ns;

    struct queue *queue;
    uint64_t lost;
};

/* tracepoints_open.c. `pid` is the held command, or 0. As counters do, the events start at its exec
 * or wait to be enabled. */
int tracepoints_open(struct tracepoints *tracepoints, const struct trace_settings *settings,
                     struct perf_stat_config *config, pid_t pid, struct error *err);
void tracepoints_enable(const struct tracepoints *tracepoints, bool on);
void tracepoints_close(struct tracepoints *tracepoints);

/* tracepoints_read.c */
#define TRACEPOINT_SAMPLE_TYPE                                                                     \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW)
void tracepoints_drain(struct tracepoints *tracepoints, struct queue *queue);
/* After the last drain: add the losses that no later record has told of. */
void tracepoints_add_last_losses(struct tracepoints *tracepoints, struct queue *queue);
