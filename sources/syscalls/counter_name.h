/* counter_name.h - how the names of syscall counters are built: syscall.SYSCALL[.ASPECT].
 * A recording keeps only names, so whatever shows these counters knows them by this. */
#pragma once

#include "util/base.h"

#define SYSCALL_PREFIX "syscall."
#define SYSCALL_PART_SIZE 64

enum syscall_aspect {
    ASPECT_CALLS,
    ASPECT_ERRORS,
    ASPECT_TIME,
    ASPECT_IN_PROGRESS,
    ASPECT_OTHER, /* an errno, a glob or a mistake */
};

struct syscall_counter_name {
    char syscall[SYSCALL_PART_SIZE];
    char suffix[SYSCALL_PART_SIZE]; /* the aspect as written; empty for the calls */
    enum syscall_aspect aspect;
};

/* False if the name lacks the prefix, or has an empty or overlong part. */
bool syscall_counter_split(const char *name, struct syscall_counter_name *parts);
/* Not for ASPECT_OTHER. */
const char *syscall_aspect_suffix(enum syscall_aspect aspect);
