/* source.h - the interface between the run loop and whatever produces readings.
 *
 *     claim*  open  { attach  (enable | read | on_readable | wait | on_wait)*  detach }*  close
 *
 * The braces are one run. Only `read` is required. A source is opened if a counter names it. */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "pmu-events/inventory.h"
#include "stat/config.h"
#include "stat/round.h"
#include "util/buffer.h"

struct source {
    const struct source_ops *ops;
    const void *settings; /* from the offer */
    struct perf_stat_config *config;
    void *state; /* the source's own */

    /* open() may set these. */
    bool needs_held_child;   /* attach() must get the command's own process, before its exec */
    bool needs_usage_so_far; /* in each interval's round, not just at the end of a run */
    bool waits_for_children; /* through wait() */
    struct buffer filter;    /* a seccomp program for the held command; the run loop frees it */
    int poll_fd;             /* for on_readable(), or -1 */
    bool wants_to_stop;      /* set at any time to end the run, as a timeout would */

    /* From attach() to detach(): words that go before the command, each ended by a NUL. */
    struct buffer wrapper;
};

struct source_ops {
    const char *name;
    bool needs_no_counter; /* it is opened whenever it is on offer */

    /* If `name` is one of this source's events, append its counters and return 1; else 0.
     * The name reaches to the next comma or brace. */
    int (*claim)(struct perf_stat_config *config, const char *name, struct error *err);
    /* Append the names that it would claim, for suggestions and lists. */
    void (*list)(struct inventory *inventory);
    enum listed_kind listed_as;
    /* Count an event that perf_event_open refuses. Returns false if it cannot. */
    bool (*take_over)(struct counter *counter);

    /* Prepare, and give each counter its status. A counter may be handed to a later source. */
    int (*open)(struct source *source, struct error *err);
    /* Called even if open() failed. */
    void (*close)(struct source *source);

    /* Begin a run. `pid` is the held command; or, if no source needs that, the process that is
     * about to spawn it; or 0 without a command. Counting starts at the command's exec if
     * config_starts_at_exec(), and otherwise waits for enable(). */
    int (*attach)(struct source *source, pid_t pid, struct error *err);
    void (*detach)(struct source *source);

    /* Switch one counter, or with NO_INDEX all, on or off. */
    int (*enable)(struct source *source, uint32_t counter, bool on, struct error *err);

    /* Append what happened since the last read of this run. The round's other fields are set. */
    int (*read)(struct source *source, struct round *round, struct error *err);

    int (*on_readable)(struct source *source, struct error *err);
    /* Stands in for wait4(-1, WNOHANG), and may take some milliseconds over its own children. */
    pid_t (*wait)(struct source *source, int *status, struct rusage *usage);
    /* Look at a wait status. Returns true if the process is the source's own business. */
    bool (*on_wait)(struct source *source, pid_t pid, int status);
};
