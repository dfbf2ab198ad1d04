/* internal.h - the state that the parts of the runner share. */
#pragma once

#include <poll.h>

#include "stat/run/children.h"
#include "stat/run/control.h"
#include "stat/run/pin.h"
#include "stat/run/runner.h"
#include "stat/run/signals.h"
#include "stat/run/sources.h"
#include "stat/target/outsiders.h"
#include "stat/target/target.h"
#include "util/clock.h"

/* From cstat's own SIGTERM to its SIGKILL. */
#define WORKLOAD_GRACE_NS (2 * NS_PER_SECOND)

struct runner {
    struct perf_stat_config *config;
    struct run_hooks hooks;
    struct outcome outcome;
    bool has_started; /* the `started` hook was called */
    bool target_ended;
    int handled_signal; /* the interrupt that a single command took, and then exited; or 0 */
    bool was_cut_short; /* an interrupt ended the first measured run, which is shown anyway */
    uint32_t timed_out_runs;
    uint32_t input_checks; /* see input.c */
    int64_t input_left;
    uint32_t switches;    /* by --control, so far */
    uint64_t switched_at; /* the last of them */
    bool is_switch_quiet; /* the one at hand is neither told nor ends an interval */
    struct outsiders outsiders;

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
    bool ended_unseen;   /* while cstat was stuck in a write */
    bool was_held_up;    /* cstat was stuck while it was under ptrace, and so was it */
    struct run_exit exit;
    struct usage usage;
};

static inline struct arrived_signals runner_take_signals(const struct runner *runner)
{
    return signals_take(runner->signal_fd, runner->config->options.relays_signals);
}

/* workload.c */
int workload_start(struct workload *workload, struct error *err);
/* Attach the sources, to the held command if one of them needs it, but do not let it go yet. */
int workload_prepare(struct workload *workload, struct error *err);
int workload_settle(struct workload *workload, struct error *err);
/* Take the pending signals: reap what has ended, and pass an interrupt on. */
int workload_take_signals(struct workload *workload, struct error *err);
/* Returns false if it may not be signalled. Safe in a signal handler. */
bool workload_signal(const struct workload *workload, int signal_number);
void workload_terminate(struct workload *workload);
void workload_kill_if_due(struct workload *workload, uint64_t now);
/* Wait, doing nothing else, until it is reaped. */
int workload_wait(struct workload *workload, struct error *err);

/* loop.c */
int loop_run(struct workload *workload, enum run_purpose purpose, struct error *err);

/* endings.c: say how a run ended, before its last round is shown; and how the series did. */
void endings_note_run(struct workload *workload, enum run_purpose purpose);
void endings_note_series(struct runner *runner);

/* input.c: call before each run. */
void input_check(struct runner *runner, uint32_t command);

/* watchdog.c: it ticks from start to stop. `workload` is NULL for the output after the runs. */
void watchdog_open(struct runner *runner);
void watchdog_close(const struct runner *runner);
void watchdog_start(struct workload *workload);
void watchdog_stop(void);
void watchdog_set_timeout(uint64_t timeout_ns);
/* ppoll(), for the loop, which is not stuck as long as it comes back here. */
int watchdog_poll(struct pollfd *polled, size_t count, const struct timespec *timeout);

/* commands.c: carry out a line of --control. Call the first before the second. */
void control_pace(struct runner *runner, const char *line);
int control_execute(struct runner *runner, const char *line, struct error *err);
int runner_switch_all(struct runner *runner, bool on, struct error *err);
