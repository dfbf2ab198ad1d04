/* lookup.h - the encodings of a bare name. Each appends none for a name that it does not know. */
#pragma once

#include "pmu-events/catalog.h"
#include "pmu-events/encoding.h"

/* Among the generic events, then in sysfs, then in the tables. */
int lookup_event(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                 struct error *err);

/* A PMU's name or pattern: the encodings are empty, for terms to fill in. */
void lookup_pmus(struct event_catalog *catalog, const char *pattern, encoding_list *encodings);

/* These two fail with -ENOENT instead. Each tracepoint's encoding has its name. */
int lookup_tracepoints(const char *pattern, encoding_list *encodings, struct error *err);
int lookup_in_libpfm(struct event_catalog *catalog, const char *text, encoding_list *encodings,
                     struct error *err);
