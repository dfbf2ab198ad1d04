/* streams.h - the standard streams of the commands that are compared. */
#pragma once

#include "stat/run/launcher.h"
#include "util/alloc.h"
#include "util/error.h"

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

/* Empty `last_errors` before a run, and keep it small during one. */
int streams_empty_errors(const struct streams *streams, struct error *err);
void streams_trim_errors(const struct streams *streams);

/* Copy the end of the latest run's stderr to cstat's. */
void streams_print_last_errors(const struct streams *streams);

/* words.c: turn a command that was given as one string into the words to execute. */
/* Fill `words`, which ends with NULL. Quotes and backslashes work as in a shell. If the text uses
 * more of a shell's syntax than that, the words run it under one, and `*under_shell` is set. */
int words_of_command(const char *text, string_list *words, bool *under_shell, struct error *err);
