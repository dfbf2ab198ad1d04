/* encoding.h - what an event's name means to the kernel. */
#pragma once

#include <linux/perf_event.h>

#include "util/alloc.h"

struct pmu;

/* config, config1, config2 and config3; the last one is newer than some headers. */
#define ENCODING_CONFIGS 4

#define SLOTS_CONFIG 0x400

struct event_encoding {
    const struct pmu *pmu; /* NULL if the type says it all */
    uint32_t type;
    uint64_t config[ENCODING_CONFIGS];
    uint32_t breakpoint_type;
    uint64_t period;
    int32_t first_cpu, cpu_count; /* of the term `cpu`; without it, the count is 0 */
    double scale;
    char unit[32];
    char *name;       /* owned; NULL to keep the name as typed */
    bool percore;     /* sum over the threads of a core */
    bool needs_slots; /* opens only in a group that `slots` leads */
    bool per_package; /* every CPU of a package reads the same counter */
    bool is_level;    /* reads as a present amount, so differences between reads mean nothing */
    bool is_hybrid;   /* its PMU is that of one kind of core among several */
    bool from_libpfm;
    bool excludes_user, excludes_kernel, excludes_host; /* by libpfm4's own modifiers */
    /* One more instance of the same uncore unit as the encoding before it, to be summed with it. */
    bool joins_previous;
};

typedef VEC(struct event_encoding) encoding_list;

/* Append an encoding with scale 1 and no unit. */
struct event_encoding *encoding_list_add(encoding_list *list, const struct pmu *pmu, uint32_t type);
void encoding_list_remove(encoding_list *list, size_t index);
void encoding_list_free(encoding_list *list);

bool type_is_generic_hardware(uint32_t type);

/* Whether this is the given generic event, on any core PMU. */
bool encoding_is(const struct event_encoding *encoding, uint32_t type, uint64_t config);
bool encoding_is_clock(const struct event_encoding *encoding);
/* Whether it is Intel's `slots`, which leads the events that have `needs_slots`. */
bool encoding_is_slots(const struct event_encoding *encoding);
/* Whether it needs the counters of a CPU core. */
bool encoding_is_core_event(const struct event_encoding *encoding);
/* An Arm core says which of the common events it has, and sysfs lists those. Whether this is one of
 * the others, which open all the same and stay at 0. */
bool encoding_is_unlisted(const struct event_encoding *encoding);
