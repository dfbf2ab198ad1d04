/* tasks.h - follow each thread of the target: rows by thread, process and program, and waits.
 *
 * A collector reports on threads: BPF where that is allowed; otherwise ptrace for a command, and
 * /proc for tasks that were already running. With options.counts_by_task, this source also counts
 * the perf events and the resource accounting, which would otherwise be sums over the target. */
#pragma once

#include "sources/tasks/profile.h"
#include "stat/source.h"

#define WAIT_CPU "wait.cpu"
#define WAIT_BLOCKED "wait.blocked"
#define WAIT_IO "wait.io"
#define PROCESS_COUNT "processes"
/* Hidden counters: the blocked time in each syscall, such as wait.blocked.futex. */
#define BLOCKED_IN_PREFIX WAIT_BLOCKED "."

struct task_settings {
    struct profile *profile; /* to be filled in during each run, or NULL */
};

/* Offer it after perf_source, and before the tool source and any that names threads. */
extern const struct source_ops task_source;

/* max_tree_rss */
extern const struct source_ops tree_rss_source;
