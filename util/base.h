/* base.h - the few macros and scope-bound releases that every folder uses. */
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/portable.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

/* Any failure of cstat itself, as in env(1) and timeout(1). */
#define EXIT_CSTAT_FAILED 125

/* "No such element", for the uint32_t indexes of counters, threads and places. */
#define NO_INDEX UINT32_MAX

__extension__ typedef unsigned __int128 uint128_t;

static inline void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static inline void close_dir(DIR **dir)
{
    if (*dir)
        closedir(*dir);
}

static inline void free_pointee(void *pointer)
{
    free(*(void **)pointer);
}

#define AUTO(release) __attribute__((cleanup(release)))
#define AUTO_CLOSE AUTO(close_fd)
#define AUTO_CLOSEDIR AUTO(close_dir)
#define AUTO_FREE AUTO(free_pointee)

/* Pass a negative errno on to the caller. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const int try_result = (call);                                                             \
        if (try_result < 0)                                                                        \
            return try_result;                                                                     \
    } while (0)
