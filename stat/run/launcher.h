/* launcher.h - a small process that starts every command, as a child of cstat.
 *
 * It is forked before cstat loads or changes anything. So a command inherits the caller's
 * descriptors, limits and signal settings and none of cstat's, and its peak memory, which the
 * kernel carries across an exec, does not depend on cstat's size. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "util/buffer.h"
#include "util/error.h"

/* What cstat gets in place of SIGCHLD from the launcher, and from a command that never reached its
 * exec. It makes them invisible to a wait without __WALL. */
#define LAUNCHER_EXIT_SIGNAL SIGURG

struct command {
    char *const *argv;
    const char *stdin_path;   /* opened anew for each run; NULL to inherit */
    int stdout_fd, stderr_fd; /* open before the launcher starts; 0 to inherit */
    const char *stdout_path;  /* if set, it is opened anew for each run in place of stdout_fd */
    bool is_hook;             /* it is never counted */
};

#define LAUNCHER_VARIABLE_SIZE 32
#define LAUNCHER_WRAPPER_SIZE 2048

struct launcher {
    pid_t pid; /* 0 if none runs */
    int socket;
    char variable[LAUNCHER_VARIABLE_SIZE]; /* NAME=value for the commands from now on, or empty */
    /* Words that go before the next command, each ended by a NUL; an empty one ends them. */
    char wrapper[LAUNCHER_WRAPPER_SIZE];
};

/* How a launch went. */
struct launch {
    pid_t pid;
    int error;         /* 0, or why there was no exec */
    int filter_error;  /* the same, if the filter was refused */
    uint64_t start_ns; /* on the monotonic clock */
};

int launcher_start(struct launcher *launcher, const struct command *commands, size_t count,
                   struct error *err);
/* Let it exit, without waiting for that. */
void launcher_dismiss(struct launcher *launcher);

/* Pass on a signal that cstat has had, unless its sender gave it to the command too. `pid` is 0 if
 * the command has ended, and must not be held. */
void launcher_relay(const struct launcher *launcher, pid_t pid, int signal_number);
void launcher_stop(struct launcher *launcher);

/* Start a command. The socket becomes readable once launcher_collect() has its result. */
int launcher_spawn(const struct launcher *launcher, uint32_t command, struct error *err);
/* The same in two steps, between which the process waits just before its exec. */
int launcher_spawn_held(const struct launcher *launcher, uint32_t command, pid_t *pid,
                        struct error *err);
/* `filter` is a seccomp program for the command, or NULL. */
int launcher_release(const struct launcher *launcher, const struct buffer *filter,
                     struct error *err);

int launcher_collect(const struct launcher *launcher, struct launch *launch, struct error *err);
