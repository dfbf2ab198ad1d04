/* perf_access.h - try what perf_event_open allows this process. */
#pragma once

enum perf_access {
    ACCESS_USER_SPACE, /* of its own tasks */
    ACCESS_KERNEL,     /* the same, while they are in the kernel */
    ACCESS_CPUS,
    ACCESS_HARDWARE, /* cycles of its own tasks, in user space */
};

/* Returns 0, or the errno of the refusal. */
int perf_try_access(enum perf_access access);
