/* syscall_summary.h - gather a tally's summary counters by syscall, and rank them by time.
 * It goes by names and flags alone, so that a replayed recording gives the same. */
#pragma once

#include "aggr/tally.h"
#include "sources/syscalls/counter_name.h"
#include "stat/config.h"

struct summary_counter {
    const struct counter *counter;
    const struct cell *cell;
    const struct syscall_counter_name *name;
};

/* One syscall in one place and cgroup. */
struct summary_line {
    uint32_t place;
    const char *cgroup, *syscall;
    const struct summary_counter *first, *end; /* by aspect, and errnos by falling count */
    double values[ASPECT_OTHER];
    const struct summary_counter *time; /* NULL if no call was timed */
    uint32_t rank;                      /* in its place and cgroup, from 0 */
};

struct syscall_summary {
    struct syscall_counter_name *names; /* by counter */
    VEC(struct summary_counter) counters;
    VEC(struct summary_line) lines; /* by cgroup, place and rank */
};

struct syscall_summary syscall_summary_of(const struct perf_stat_config *config,
                                          const struct tally *tally);
void syscall_summary_free(struct syscall_summary *summary);
