/* detached.h - notice that the kernel took the tracepoints off a task, as it does at the exec of a
 * setuid or otherwise privileged program. It reports an exit then, between the task's new name and
 * the first mapping of the program, where no real exit comes. All zeros is ready. */
#pragma once

#include "stat/notes.h"
#include "trace/events/record.h"

struct detached {
    VEC(struct record) loading; /* the RECORD_LOADING of each task that is in that gap */
};

/* Give it the records in time order. It keeps what it needs. */
void detached_take(struct detached *detached, const struct record *record, note_list *notes);
void detached_free(struct detached *detached);
