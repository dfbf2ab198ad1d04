/* lines.h - turn records, in time order, into events: pair each call's entry with its exit. */
#pragma once

#include "stat/notes.h"
#include "trace/events/calls.h"
#include "trace/events/queue.h"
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
