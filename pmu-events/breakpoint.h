/* breakpoint.h - "mem:WHERE[/LENGTH][:rwx]", where WHERE is an address or SYMBOL[+OFFSET]. */
#pragma once

#include "pmu-events/catalog.h"
#include "pmu-events/encoding.h"

#define BREAKPOINT_PREFIX "mem:"

/* The length of that much of an event, which has the prefix. */
size_t breakpoint_text_length(const char *event);

/* Append its encoding. `text` is that much and no more. */
int breakpoint_encode(const struct event_catalog *catalog, const char *text,
                      encoding_list *encodings, struct error *err);
