/* settings.h - what the user asked of the syscall collectors. */
#pragma once

#include <stdbool.h>

/* AUTO is BPF, and ptrace where that is refused. SECCOMP is ptrace with a filter. */
enum syscall_collector { COLLECTOR_AUTO, COLLECTOR_BPF, COLLECTOR_PTRACE, COLLECTOR_SECCOMP };

struct syscall_settings {
    enum syscall_collector collector;
    bool summary;       /* -s */
    int32_t top;        /* how many syscalls the summary shows; 0 for all. Implies the summary. */
    bool errno_summary; /* implies the summary */

    /* If set, the summary covers only the syscalls for whose names this is true. */
    bool (*filter)(const void *context, const char *name);
    const void *filter_context;
};
