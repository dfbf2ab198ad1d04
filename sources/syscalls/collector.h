/* collector.h - a way to get samples of the target's syscalls. The operations go with a source's.
 */
#pragma once

#include "sources/sample.h"
#include "sources/syscalls/wants.h"
#include "stat/source.h"

struct collector_ops {
    size_t state_size; /* zeroed bytes */
    bool distorts;

    int (*open)(void *state, struct source *source, const struct syscall_wants *wants,
                struct error *err);
    /* Called even if open() failed. */
    void (*close)(void *state);
    int (*begin_run)(void *state, pid_t pid, struct error *err);
    void (*end_run)(void *state);
    void (*enable)(void *state, bool on);
    /* Append what is new. `round` is NULL between rounds. */
    int (*drain)(void *state, const struct round *round, sample_list *samples, struct error *err);
    /* Whether a sample lies in a cgroup. NULL if it cannot count cgroups. */
    bool (*is_in_cgroup)(const void *state, const struct sample *sample, const char *cgroup);
};

extern const struct collector_ops bpf_collector, ptrace_collector;
