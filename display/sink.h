/* sink.h - where one writer's bytes go. They are held until a flush, which writes them whole. */
#pragma once

#include <stdio.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/spool.h"

/* A file if `path` is set, else the descriptor. */
struct destination {
    const char *path;
    int fd;
    bool append;
    enum { REPLACE_NEVER, REPLACE_IF_POSSIBLE, REPLACE_OR_FAIL } replace; /* a regular file */
};

struct sink {
    FILE *stream; /* for the writer */
    struct spool spool;
    int fd;
    bool owns_fd;
    char *path;
    struct stat file; /* what `path` named at the start */
    char *replaced;   /* the file that each flush replaces, its links resolved; or NULL */
    bool was_created; /* by sink_open(), so it goes away again if the sink never starts */
    bool truncates;   /* at the start */
    bool has_started;
    int error; /* the errno of the first failure; nothing is written after it */
};

/* Check that the destination can be written, and leave what it holds alone. The sink must not
 * move afterwards. */
int sink_open(struct sink *sink, const struct destination *destination, struct error *err);

/* Whether both would write over each other in one file. */
bool sink_collides(const struct sink *sink, const struct sink *other);

/* There will be output: empty the file. Until now, flushes hold on to their bytes. */
void sink_start(struct sink *sink);
void sink_flush(struct sink *sink);
void sink_close(struct sink *sink);

/* Describe the failure in `sink->error`. */
int sink_report_failure(const struct sink *sink, struct error *err);
void sink_free(struct sink *sink);
