/* portable.h - the macros of glibc that cstat uses and musl lacks. */
#pragma once

#include <errno.h>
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

#endif
