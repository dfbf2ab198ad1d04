/* watch.h - notice at once when the processes of -p or the threads of -t have all ended. */
#pragma once

#include "stat/target/target.h"

/* How often a task is looked for in /proc, where the kernel gives no descriptor for it. */
#define WATCH_POLL_MS 10

/* Watches one task at a time: the run lasts until the last one ends. */
struct watch {
    const struct target *target;
    size_t next; /* the first of target->ids that may be alive */
    int fd;      /* becomes readable when that task ends; -1 if it must be polled */
};

struct watch watch_start(const struct target *target);
void watch_stop(struct watch *watch);

/* Whether every task has exited or is a zombie. Never true for other targets. */
bool watch_all_ended(struct watch *watch);

/* Whether watch_all_ended() must be asked on a timer. */
bool watch_needs_polling(const struct watch *watch);
