/* outlet.h - where a recording goes: a file, or a stream on stdout or a FIFO. */
#pragma once

#include "util/error.h"

struct outlet {
    char *name; /* for messages */
    char *path; /* of a regular file; NULL for a stream */
    int fd;     /* of a file: -1 until outlet_start() */
    bool is_stdout;
};

/* Check that the recording can be written, and touch no file. `path` is "-" for stdout, and NULL
 * for stdout if that is a pipe, else perf.data. When stdout takes the recording, descriptor 1
 * becomes a copy of stderr, so that nothing else can enter the stream. Free it even on failure. */
int outlet_open(struct outlet *outlet, const char *path, struct error *err);

/* Create the file. One that is already there becomes NAME.old. */
int outlet_start(struct outlet *outlet, struct error *err);
int outlet_close(struct outlet *outlet, struct error *err);
void outlet_free(struct outlet *outlet);

int outlet_report_failure(const struct outlet *outlet, int code, struct error *err);
