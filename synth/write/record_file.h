/* record_file.h - where a recording goes: a file, or a stream on stdout or a FIFO. */
#pragma once

#include "util/error.h"

struct record_file {
    char *name; /* for messages */
    char *path; /* of a regular file; NULL for a stream */
    int fd;     /* of a file: -1 until record_file_start() */
    bool is_stdout;
};

/* Check that the recording can be written, and touch no file. `path` is "-" for stdout, and NULL
 * for stdout if that is a pipe, else perf.data. When stdout takes the recording, descriptor 1
 * becomes a copy of stderr, so that nothing else can enter the stream. Free it even on failure. */
int record_file_open(struct record_file *out_file, const char *path, struct error *err);

/* Create the file. One that is already there becomes NAME.old. */
int record_file_start(struct record_file *out_file, struct error *err);
int record_file_close(struct record_file *out_file, struct error *err);
void record_file_free(struct record_file *out_file);

int record_file_report_failure(const struct record_file *out_file, int code, struct error *err);
