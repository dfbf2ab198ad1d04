/* usage.h - resource accounting from /proc, for what wait4() cannot tell: tasks that still
 * run. */
#pragma once

#include "stat/round.h"
#include "stat/target/target.h"

/* A field that could not be read, as when the process is gone. */
#define PROC_UNKNOWN UINT64_MAX

struct proc_sample {
    int32_t id; /* a CPU, process or thread */
    struct usage before, now;
};

struct proc_usage {
    VEC(struct proc_sample) samples;
};

/* Make `now` the new `before`, and read `now` again. Times come in ticks of 10 ms. */
void proc_usage_update(struct proc_usage *usage, const struct target *target);
void proc_usage_free(struct proc_usage *usage);

/* Append cstat's own. False if the kernel does not say, or /proc is another PID namespace's. */
bool proc_list_own_children(pid_list *children);
/* Add what these processes and all their descendants have used so far. They join the list. */
void proc_add_family_usage(struct usage *total, pid_list *family);

/* Sums, but for the peak memory. A field that is PROC_UNKNOWN adds nothing. */
void usage_add(struct usage *total, const struct usage *part);

/* What resource accounting has for a kernel counter. Returns false if it has nothing. */
bool usage_value_of(const struct counter *counter, const struct usage *usage, uint64_t *value);
