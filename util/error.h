/* error.h - what failed and what to do about it.
 * Modules fill one in and return a negative errno; cli/ prints it. */
#pragma once

#include <errno.h>

#include "util/base.h"

struct error {
    int code;
    char what[512];          /* one line: the thing and the cause */
    char hint[512];          /* at most two lines of remedy */
    char unknown_event[128]; /* if that is the fault, for suggestions; else empty */
};

void error_format(struct error *err, int code, bool with_cause, const char *format, ...)
    PRINTF_LIKE(4, 5);
void error_format_hint(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Written so that the analyzer sees that a failure is negative. */
static inline int error_result(const struct error *err)
{
    const int result = -err->code;
    return result < 0 ? result : -EIO;
}

/* Each returns the negative errno. error_system() appends the text of `code`. */
#define error_set(err, code, ...) (error_format(err, code, false, __VA_ARGS__), error_result(err))
#define error_system(err, code, ...) (error_format(err, code, true, __VA_ARGS__), error_result(err))
#define error_hint(err, ...) (error_format_hint(err, __VA_ARGS__), error_result(err))

/* Add a hint line that shows `text` with a mark at byte `offset`, before any other hint. */
int error_point_at(struct error *err, const char *text, size_t offset);
