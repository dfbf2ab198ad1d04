/* access.h - what perf_event_open allows this process, and why not more. */
#pragma once

#include "util/alloc.h"

/* The highest kernel.perf_event_paranoid that allows each. */
#define PARANOID_FOR_CPUS 0
#define PARANOID_FOR_KERNEL 1
#define PARANOID_FOR_OWN_TASKS 2

enum perf_access {
    ACCESS_USER_SPACE, /* of its own tasks */
    ACCESS_KERNEL,     /* the same, while they are in the kernel */
    ACCESS_CPUS,
    ACCESS_HARDWARE, /* cycles of its own tasks, in user space */
};

/* Returns 0, or the errno of the refusal. */
int perf_try_access(enum perf_access access);
/* The same for one event of its own tasks, in user space. */
int perf_try_event(uint32_t type, uint64_t config);

#define PARANOID_UNKNOWN INT32_MIN /* without /proc */
int perf_paranoid_level(void);

/* Whether an errno of perf_event_open means "not allowed"; and whether seccomp said so. */
bool perf_is_denial(int code);
bool perf_is_filtered(int code);

/* The cause of a denial and its remedy, for the caller to free. */
NEVER_NULL char *perf_explain_denial(int code, int paranoid_needed);

/* Each event takes a descriptor on each CPU or thread. */
void perf_raise_descriptor_limit(void);
