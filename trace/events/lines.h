/* lines.h - turn records, in time order, into events: pair each call's entry with its exit. */
#pragma once

#include "stat/notes.h"
#include "trace/events/calls.h"
#include "trace/events/queue.h"
#include "trace/events/record.h"
#include "trace/events/settings.h"

struct lines;

/* Everything is borrowed. `calls` is NULL if only tracepoints are traced. */
NEVER_NULL struct lines *lines_new(const struct trace_settings *settings, struct calls *calls,
                                   struct queue *queue, note_list *notes);
void lines_free(struct lines *lines);

/* Times count from `origin_ns`, or with 0 from the first record. `command` is 0 without one. */
void lines_begin(struct lines *lines, uint64_t origin_ns, pid_t command);

/* Print from the queue up to that time, but at most `most` records. Returns true if more wait. */
bool lines_print(struct lines *lines, uint64_t until_ns, size_t most);
/* Print the calls that have not returned. */
void lines_finish(struct lines *lines);

/* Whether --max-events has been reached. */
bool lines_are_enough(const struct lines *lines);
/* The sum of the losses that were printed. */
uint64_t lines_lost(const struct lines *lines);

/* detached.c: notice that the kernel took the tracepoints off a task, as it does at the exec of a
 * setuid or otherwise privileged program. It reports an exit then, between the task's new name and
 * the first mapping of the program, where no real exit comes. All zeros is ready. */
struct detached {
    VEC(struct record) loading; /* the RECORD_LOADING of each task that is in that gap */
};

/* Give it the records in time order. It keeps what it needs. */
void detached_take(struct detached *detached, const struct record *record, note_list *notes);
void detached_free(struct detached *detached);
