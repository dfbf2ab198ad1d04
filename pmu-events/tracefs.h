/* tracefs.h - find tracepoints. tracefs is never mounted from here: the error says how. */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

struct tracepoint {
    char *name; /* "system:event" */
    char *directory;
};

typedef VEC(struct tracepoint) tracepoint_list;
void tracepoint_list_free(tracepoint_list *list);

/* Where tracefs is, for the caller to free. If it is not mounted, root gets a private mount.
 * -ENODEV if that fails too, -EACCES if it is closed
 * to this user. perf's $TRACEFS_PATH overrides the search. */
int tracefs_find(char **directory, struct error *err);

/* Append the tracepoints that "system:event" names, in order; either part may be a glob.
 * Matching none is -ENOENT, with the nearest name as the hint. */
int tracepoints_match(const char *pattern, tracepoint_list *matches, struct error *err);

/* Its `config` for perf_event_open. */
int tracepoint_read_id(const struct tracepoint *tracepoint, uint64_t *id, struct error *err);
