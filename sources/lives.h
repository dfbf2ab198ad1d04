/* lives.h - tell apart the threads that had the same id. All zeros is an empty list.
 * A collector gives each thread a serial number of its own, and asks for them in order of birth. */
#pragma once

#include "stat/config.h"

struct lives {
    struct key_index threads, tids;
    VEC(uint32_t) life_of; /* by number in `threads` */
    VEC(uint32_t) seen;    /* by number in `tids` */
};

/* How many earlier ones had this id. */
uint32_t lives_number(struct lives *lives, pid_t tid, uint32_t serial);
/* As scope_of_thread(). */
uint32_t lives_scope(struct lives *lives, struct perf_stat_config *config, pid_t tid,
                     uint32_t serial, const char *comm);

/* It may be used again afterwards, as it must be for each run of a command. */
void lives_free(struct lives *lives);
