/* ptrace_calls.h - collect syscalls through the ptrace stepper, as the same records as BPF's. */
#pragma once

#include "stat/config.h"
#include "trace/events/calls.h"
#include "trace/events/queue.h"

/* It must not move. All zeros may be closed. */
struct ptrace_calls {
    const struct calls *calls;
    struct queue *queue;
    struct buffer rest; /* of the record that is being made */
};

int ptrace_calls_open(struct ptrace_calls *ptrace, struct perf_stat_config *config,
                      const struct calls *calls, struct queue *queue, bool is_filtered,
                      struct error *err);
void ptrace_calls_close(struct ptrace_calls *ptrace);
