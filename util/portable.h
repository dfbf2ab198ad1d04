/* portable.h - what cstat uses of glibc and musl lacks. */
#pragma once

#include <errno.h>
#include <search.h>
#include <unistd.h>

#ifndef __GLIBC__
#define ACCESSPERMS 0777

#define TEMP_FAILURE_RETRY(call)                                                                   \
    __extension__({                                                                                \
        long retry_result;                                                                         \
        while ((retry_result = (call)) < 0 && errno == EINTR)                                      \
            continue;                                                                              \
        retry_result;                                                                              \
    })

void twalk_r(const void *root, void (*visit)(const void *node, VISIT order, void *context),
             void *context);
#endif
