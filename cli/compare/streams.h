/* streams.h - the standard streams of the commands that are compared. */
#pragma once

#include "stat/run/launcher.h"
#include "stat/source.h"

struct streams {
    char *stdin_path;
    int stdin_copy;  /* of an input that can be read only once, or -1 */
    int discard;     /* /dev/null, or -1 if the output is shown */
    int last_errors; /* a file in memory for stderr, or -1 if the output is shown */
};

#define STREAMS_NONE ((struct streams){.stdin_copy = -1, .discard = -1, .last_errors = -1})

/* `input` may be NULL, or "-" for cstat's own stdin. Call before the launcher starts. */
int streams_open(struct streams *streams, const char *input, bool show_output, struct error *err);
void streams_close(struct streams *streams);

struct command streams_command(const struct streams *streams, char *const *argv);

/* Counts nothing: it empties `last_errors` before each run, and keeps it small meanwhile. Its
 * settings are the streams. */
extern const struct source_ops streams_source;

/* Copy the end of the latest run's stderr to cstat's. */
void streams_print_last_errors(const struct streams *streams);
