/* outsiders.h - the descendants of -p's processes that are not counted. All zeros is none. */
#pragma once

#include "stat/notes.h"
#include "stat/target/target.h"

struct outsider {
    pid_t pid;
    uint64_t cpu_ticks; /* when it was found */
};

struct outsiders {
    VEC(struct outsider) all;
};

/* Call just before counters are put on the target. */
void outsiders_find(struct outsiders *outsiders, const struct target *target);
/* Tell of them, once: as soon as one has run, or else with `even_if_idle`. */
void outsiders_note(struct outsiders *outsiders, bool even_if_idle, note_list *notes);
void outsiders_free(struct outsiders *outsiders);
