/* helper.h - run another program, such as objdump, and read what it prints. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "util/buffer.h"

#define HELPER_NO_STREAM (-1)

/* Start a program from PATH, with no signal blocked. `words` ends with NULL, and `streams` become
 * its stdin, stdout and stderr. Returns 0 or a negative errno. */
int helper_spawn(const char *const *words, char *const *environment, const int streams[3],
                 pid_t *pid);

/* Run a program to its end, with `input` (or NULL) as its stdin, and append what it prints to
 * `output`. Returns whether it succeeded. */
bool helper_capture(const char *const *words, const struct buffer *input, struct buffer *output);

/* All zeros is one that does not run. */
struct helper {
    pid_t pid;
    FILE *output;
    char *line;
    size_t capacity;
};

/* `words` starts with a path and ends with NULL. The program gets the C locale and no other
 * environment, and its stderr is dropped. Returns 0 or a negative errno. */
int helper_start(struct helper *helper, const char *const *words);
/* The next line without its end, valid until the next call; NULL after the last. */
char *helper_read_line(struct helper *helper);
/* End it, whether or not all was read. */
void helper_stop(struct helper *helper);
