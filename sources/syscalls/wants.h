/* wants.h - what the counters need to know of each syscall. BPF programs include it too. */
#pragma once

#include "sources/syscalls/abi.h"

enum syscall_want {
    WANT_CALLS = 1 << 0, /* set whenever another is */
    WANT_ERRORS = 1 << 1,
    WANT_TIME = 1 << 2,
    WANT_BUCKETS = 1 << 3, /* only with the time */
};

/* The last slot is for all numbers out of range. */
struct syscall_wants {
    uint8_t native[SYSCALL_NUMBER_LIMIT + 1], compat[SYSCALL_NUMBER_LIMIT + 1];
};

static inline bool syscall_wants_any(const struct syscall_wants *wants, enum syscall_want want)
{
    for (uint32_t i = 0; i <= SYSCALL_NUMBER_LIMIT; i++)
        if ((wants->native[i] | wants->compat[i]) & want)
            return true;
    return false;
}
