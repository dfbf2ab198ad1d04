/* children.h - tell a command's orphans from cstat's other children.
 * cstat is a subreaper during a run, so descendants that outlive their parents become its own. */
#pragma once

#include <sys/resource.h>

#include "stat/round.h"
#include "stat/target/target.h"

struct children {
    /* Those from before this run: an earlier run's orphans, or left by the shell that exec'd cstat.
     */
    pid_list earlier;
    bool earlier_unlisted; /* there are some, and the kernel does not say which */
};

/* Call as a run begins; from then on orphans come to cstat. */
void children_begin_run(struct children *children);
/* Let orphans go to init again, as those of --pre and --post should. */
void children_stop_adopting(void);

bool children_is_orphan(const struct children *children, pid_t pid);
/* Whether a descendant of this run's command is still there. Call once the command is reaped. */
bool children_orphans_remain(const struct children *children);

void children_add_usage(struct usage *total, const struct rusage *usage);
/* Add what this run's processes that are not yet reaped have used so far. */
void children_add_living_usage(const struct children *children, pid_t launcher,
                               struct usage *total);
