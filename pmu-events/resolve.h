/* resolve.h - from one event as the user wrote it to its encodings. */
#pragma once

#include "pmu-events/catalog.h"
#include "pmu-events/encoding.h"

/* Resolve "name[:modifiers]", "name/terms/[modifiers]" or "pmu/terms/[modifiers]".
 * One event may need several encodings, one for each PMU. On success `*offset` is where the
 * modifiers start in `text`, and on failure where the fault is. An unknown name is -ENOENT. */
int event_resolve(struct event_catalog *catalog, const char *text, encoding_list *encodings,
                  size_t *offset, struct error *err);

/* The length of the event at the start of a list: commas between slashes do not end it. */
size_t event_text_length(const char *list);
