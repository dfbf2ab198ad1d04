/* record_file.h - where a recording goes: a file, or a stream on stdout or a FIFO. */
#pragma once

#include "synth/rank.h"
#include "util/error.h"

struct record_file {
    char *name;  /* for messages */
    char *path;  /* of a regular file; NULL for a stream */
    int fd;      /* of a file: -1 until record_file_start() */
    int lock_fd; /* until then it keeps other cstats from the path; or -1 */
    bool is_stdout;
    bool was_created; /* just to be locked, so it goes again unless the recording starts */
    bool is_template; /* the path has yet to get its random letters */
};

/* Check that the recording can be written, and change no file. `path` is "-" for stdout, and NULL
 * for stdout if that is a pipe, else perf.data. When stdout takes the recording, descriptor 1
 * becomes a copy of stderr, so that nothing else can enter the stream. Free it even on failure. */
int record_file_open(struct record_file *out_file, const char *path, struct error *err);
/* The same for a file with a name of its own in a directory, which is made if need be. */
int record_file_open_in(struct record_file *out_file, const char *directory,
                        const struct job_rank *rank, struct error *err);

/* Opening locks the file against other cstats. Reading it unlocks it, so call this afterwards. */
int record_file_lock(const struct record_file *out_file, struct error *err);

/* Create the file. One that is already there becomes NAME.old. */
int record_file_start(struct record_file *out_file, struct error *err);
int record_file_close(struct record_file *out_file, struct error *err);
void record_file_free(struct record_file *out_file);

int record_file_report_failure(const struct record_file *out_file, int code, struct error *err);
/* `who` completes "cannot record to FILE: ". */
int record_file_refuse_sharing(const struct record_file *out_file, const char *who,
                               struct error *err);
