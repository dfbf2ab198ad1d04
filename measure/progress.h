/* progress.h - a line on the terminal while many runs take their time. It leaves no trace. */
#pragma once

#include "util/base.h"

struct progress {
    bool is_enabled, is_shown;
    uint64_t start_ns, drawn_ns;
};

/* It stays off unless `wanted` and stderr is a terminal. */
struct progress progress_start(bool wanted);

/* `done` is the share of the work, from 0 to 1, from which the time left is estimated. */
void progress_show(struct progress *progress, double done, const char *format, ...)
    PRINTF_LIKE(3, 4);
void progress_erase(struct progress *progress);
