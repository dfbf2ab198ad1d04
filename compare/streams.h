/* streams.h - the standard streams of the commands that are compared.
 *
 * Their stderr is kept in memory, to explain a failure. That costs nothing while they write none,
 * and much more than /dev/null once they do, so a command that does loses it from then on. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "stat/run/launcher.h"
#include "util/alloc.h"
#include "util/error.h"

enum stdout_kind { STDOUT_NULL, STDOUT_PIPE, STDOUT_FILE, STDOUT_SHOWN };

/* Each descriptor is -1 unless it is needed. */
struct streams {
    enum stdout_kind stdout_kind;
    char *stdin_path;
    int stdin_copy;  /* of an input that can be read only once */
    int discard;     /* /dev/null */
    int last_errors; /* a file in memory for stderr */
    int pipe[2];
    pthread_t drainer;
    atomic_bool is_draining;
};

#define STREAMS_NONE                                                                               \
    ((struct streams){.stdin_copy = -1, .discard = -1, .last_errors = -1, .pipe = {-1, -1}})

/* What the value of --stdout, which may be NULL, asks for. */
enum stdout_kind streams_stdout_kind(const char *output, bool show_output);

/* `input` may be NULL, or "-" for cstat's own stdin. Call before the launcher starts. */
int streams_open(struct streams *streams, const char *input, enum stdout_kind kind,
                 struct error *err);
/* Call after the launcher has started. */
int streams_start(struct streams *streams, struct error *err);
void streams_close(struct streams *streams);

struct command streams_command(const struct streams *streams, char *const *argv, bool keeps_errors);
/* A hook keeps cstat's stdin and stderr. */
struct command streams_hook(const struct streams *streams, char *const *argv);
/* Where the commands' stdout or stderr goes, in the words of conditions_name_stream(). */
const char *streams_describe(const struct streams *streams, int fd);

/* The bytes that the latest run wrote to `last_errors`. */
uint64_t streams_count_errors(const struct streams *streams);
/* Empty it after a run, and keep it small during one. */
int streams_empty_errors(const struct streams *streams, struct error *err);
void streams_trim_errors(const struct streams *streams);

/* Copy the end of the latest run's stderr to cstat's. */
void streams_print_last_errors(const struct streams *streams);

/* words.c: turn a command that was given as one string into the words to execute. */
#define DEFAULT_SHELL "/bin/sh"

/* Fill `words`, which ends with NULL. Quotes and backslashes work as in a shell. `asked` is the
 * value of --shell. Without it, a text that uses more of a shell's syntax runs under the default
 * one. `*shell` becomes the shell that the words start, or NULL. */
int words_of_command(const char *text, const char *asked, string_list *words, const char **shell,
                     struct error *err);
