/* remainder.h - the software events of a traced command that no thread's own counter has. */
#pragma once

#include "sources/tasks/internal.h"

struct remainder {
    struct perf_handles handles;
    VEC(uint64_t) totals; /* of this run, by index among a report's counts */
};

int remainder_begin_run(struct remainder *remainder, struct tasks *tasks, pid_t command,
                        struct error *err);
/* Read before the threads are reported, so that no total is ahead of them, and make up after. */
int remainder_read(struct remainder *remainder, const struct tasks *tasks, struct error *err);
void remainder_make_up(const struct remainder *remainder, struct tasks *tasks);
void remainder_end_run(struct remainder *remainder);
