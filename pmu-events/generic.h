/* generic.h - the event names that mean the same on every machine. */
#pragma once

#include "util/alloc.h"

struct generic_event {
    const char *name;
    const char *alias; /* or NULL */
    uint32_t type;
    uint32_t config;
    char description[64];
};

/* The hardware and software events; the last row has no name. */
extern const struct generic_event generic_events[];

/* Find a hardware, software, cache or raw (r1a8) event. */
bool generic_event_find(const char *name, uint32_t *type, uint64_t *config);

/* Append the usual spelling of each cache event. */
void generic_list_cache_events(string_list *names);
