/* event_name.h - take an event's name apart, into a form in which its spellings are equal. */
#pragma once

#include "stat/counter.h"

struct event_name {
    char *pmu;           /* or NULL */
    char *event;         /* in lower case, and one spelling for aliases */
    uint16_t exclusions; /* of enum modifier */
};

struct event_name event_name_parse(const char *text);
void event_name_free(struct event_name *name);

/* "cycles:u" on a PMU is "cpu_core/cycles/u". The caller frees the results. */
NEVER_NULL char *event_name_on_pmu(const char *text, const char *pmu);
NEVER_NULL char *event_name_with_modifiers(const char *text, const char *modifiers);
