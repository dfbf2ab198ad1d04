/* name.h - the names of the counters that probes make:
 *
 *     call:[PATH:]FUNCTION[.time|.p99]    sdt:[PATH:]PROVIDER:NAME */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

#define CALL_PREFIX "call:"
#define STATIC_PROBE_PREFIX "sdt:"

/* What is probed. Several counters may share one. */
struct subject {
    char *path; /* or NULL */
    char *name; /* FUNCTION, or PROVIDER:NAME */
    bool is_static_probe;
};

/* The name must have one of the prefixes. A suffix stays a part of the function's name. */
int subject_parse(const char *counter, struct subject *subject, struct error *err);
void subject_free(struct subject *subject);
bool subject_equal(const struct subject *a, const struct subject *b);

/* Whether the name ends in .time or in a percentile, which is then put in `permille`. */
bool subject_has_suffix(const struct subject *subject, uint32_t *permille);
void subject_cut_suffix(struct subject *subject);
