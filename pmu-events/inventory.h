/* inventory.h - the events that have a name on this machine, for lists and suggestions. */
#pragma once

#include "pmu-events/catalog.h"

/* In the order of a list. The catalog does not know the tool counters and the metrics. */
enum listed_kind {
    LISTED_HARDWARE,
    LISTED_SOFTWARE,
    LISTED_TOOL,
    LISTED_SIMULATED,
    LISTED_CACHE,
    LISTED_SYSFS,
    LISTED_TABLE,
    LISTED_LIBPFM,
    LISTED_FORM, /* no name, but how to write an event that has none */
    LISTED_TRACEPOINT,
    LISTED_METRIC_GROUP,
    LISTED_METRIC,
    LISTED_KINDS
};

#define LISTED(kind) (1U << LISTED_##kind)

/* Any string but the name may be NULL. */
struct listed {
    enum listed_kind kind;
    const char *name, *alias;
    const char *pmu; /* without an instance number */
    const char *topic;
    const char *description, *long_description;
    const char *encoding; /* an event's terms, or a metric's expression */
    const char *scale_unit;
    const char *groups, *threshold; /* of a metric */
    bool is_deprecated;
    bool is_own; /* of a family that perf does not have */
};

struct inventory {
    VEC(struct listed) items;
    string_list strings;
};

/* Append an item; the inventory keeps a copy of its name. */
struct listed *inventory_add(struct inventory *inventory, enum listed_kind kind, const char *name);

/* Append the events of one kind, whether or not the kernel will count them. The inventory borrows
 * from the catalog. */
int inventory_add_kind(struct inventory *inventory, struct event_catalog *catalog,
                       enum listed_kind kind, struct error *err);

void inventory_free(struct inventory *inventory);
