/* internal.h - the state that the parts of the runner share. */
#pragma once

#include <poll.h>

#include "stat/run/children.h"
#include "stat/run/control.h"
#include "stat/run/pin.h"
#include "stat/run/runner.h"
#include "stat/run/sources.h"
#include "stat/target/target.h"

struct runner {
    struct perf_stat_config *config;
    struct run_hooks hooks;
    struct outcome outcome;
    bool has_started; /* the `started` hook was called */
    bool target_ended;

    VEC(struct command) commands; /* the user's, then --pre and --post */
    uint32_t user_commands;
    char *shell_words[2][4];
    struct launcher launcher;
    struct pin pin;
    struct children children;

    int signal_fd;
    struct control control;
    struct watch watch;
    struct source_set sources;
    VEC(struct pollfd) polled;
    struct round round;
};

/* The command of one run, or of --pre or --post. */
struct workload {
    struct runner *runner;
    uint32_t command;
    pid_t pid;         /* 0 until known */
    bool is_launching; /* the launcher has yet to say how the exec went */
    bool is_alive;     /* not yet reaped */
    uint64_t start_ns;
    uint64_t kill_at_ns; /* when SIGKILL follows cstat's own SIGTERM, or 0 */
    bool was_ended;      /* by cstat, so its status says nothing */
    struct run_exit exit;
    struct usage usage;
};

/* workload.c */
int workload_start(struct workload *workload, struct error *err);
/* Attach the sources, to the held command if one of them needs it, but do not let it go yet. */
int workload_prepare(struct workload *workload, struct error *err);
int workload_settle(struct workload *workload, struct error *err);
/* Take the pending signals: reap what has ended, and pass an interrupt on. */
int workload_take_signals(struct workload *workload, struct error *err);
void workload_terminate(struct workload *workload);
void workload_kill_if_due(struct workload *workload, uint64_t now);
/* Wait, doing nothing else, until it is reaped. */
int workload_wait(struct workload *workload, struct error *err);

/* loop.c */
int loop_run(struct workload *workload, enum run_purpose purpose, struct error *err);

/* commands.c: carry out a line of --control. */
int control_execute(struct runner *runner, const char *line, struct error *err);
int runner_switch_all(struct runner *runner, bool on, struct error *err);
