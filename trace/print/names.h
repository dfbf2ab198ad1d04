/* names.h - the names of pids, as they were at the event that is being shown. */
#pragma once

#include "stat/target/target.h"

/* A pid has one possible slot, so an endless trace needs no more memory than a short one. */
#define NAME_SLOTS 4096

/* All zeros knows no name. */
struct names {
    struct thread slots[NAME_SLOTS];
};

/* `comm` has COMM_SIZE bytes, or ends sooner. */
void names_learn(struct names *names, pid_t pid, const char *comm);

/* The name that was learnt last, or else the one that the task has now; NULL if there is none. */
const char *names_find(struct names *names, pid_t pid);

static inline bool names_know(const struct names *names, pid_t pid)
{
    return pid > 0 && names->slots[pid % NAME_SLOTS].tid == pid;
}
