/* resolve.h - from one event as the user wrote it to its encodings. */
#pragma once

#include "pmu-events/catalog.h"
#include "pmu-events/encoding.h"

/* Resolve an event of any form; docs/events.md has them. It may need several encodings, one for
 * each PMU or tracepoint. On success `*offset` is where the modifiers start in `text`, and on
 * failure where the fault is. An unknown name is -ENOENT. */
int event_resolve(struct event_catalog *catalog, const char *text, encoding_list *encodings,
                  size_t *offset, struct error *err);

/* The same for a name that only libpfm4 is asked about. */
int event_resolve_in_libpfm(struct event_catalog *catalog, const char *text,
                            encoding_list *encodings, size_t *offset, struct error *err);

/* The length of the event at the start of a list: commas between slashes do not end it. */
size_t event_text_length(const char *list);

/* The event that means `text` on this PMU alone: "cycles:u" becomes "cpu_core/cycles/u". */
NEVER_NULL char *event_text_on_pmu(const char *text, const struct pmu *pmu);
