/* count.h - count a command or a target, and show the results. */
#pragma once

#include "cli/cli.h"

/* Someone who wants the rounds as well, such as a recording. Every callback may be NULL. */
struct count_listener {
    void *context;
    int (*opened)(void *context, struct error *err); /* the counters have their statuses */
    int (*started)(void *context, struct error *err);
    int (*round)(void *context, const struct round *round, struct error *err);
    /* Once opened, also after a failed run: `failure` is then its cause, and otherwise NULL. */
    int (*finished)(void *context, const char *failure, struct error *err);
};

/* `command` is NULL without one. Returns the exit status, or a negative errno. */
int count_run(struct cli *cli, const struct command *command, const struct count_listener *listener,
              struct error *err);
