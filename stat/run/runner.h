/* runner.h - run commands under the sources and hand on each round.
 *
 *     runner_new (before anything large is loaded), add the counters, runner_open,
 *     runner_run or runner_run_once..., runner_free */
#pragma once

#include "stat/config.h"
#include "stat/round.h"
#include "stat/run/launcher.h"

struct run_hooks {
    void *context;
    /* The first measured run has begun: its command, if any, has passed its exec. May be NULL. */
    int (*started)(void *context, struct error *err);
    /* An error from either of these ends the command with SIGTERM and stops the runs. */
    int (*round)(void *context, const struct round *round, struct error *err);
    /* A line for stderr, such as "Events enabled". */
    void (*say)(void *context, const char *line);

    /* If set, it makes each measured run out of several calls of runner_run_once(), and says
     * whether they gave a round. */
    int (*run_passes)(void *context, bool *has_round, struct error *err);

    /* If set, it is called every `tick_ms` of a run. */
    void (*tick)(void *context);
    int32_t tick_ms;
};

struct outcome {
    int exit_status; /* the first that was not 0; 126 or 127 if the exec failed */
    int interrupt;   /* the signal that asked cstat to stop, or 0 */
    bool exec_failed;
    uint32_t runs, failed_runs; /* measured and finished */
};

enum run_purpose { RUN_MEASURED, RUN_WARMUP };

struct runner;

/* The commands' strings are borrowed. With no command, a run lasts until something else ends it. */
int runner_new(struct runner **result, struct perf_stat_config *config,
               const struct command *commands, size_t count, struct error *err);
void runner_free(struct runner *runner);

/* Open the sources; afterwards each counter has its status. */
int runner_open(struct runner *runner, const struct run_hooks *hooks, struct error *err);

/* All the warm-ups and repeats of the first command. */
int runner_run(struct runner *runner, struct error *err);

/* --pre, one run, --post. A warm-up gives no rounds; nor does an interrupted run that is not the
 * first. Returns 0 whatever the command's status. */
int runner_run_once(struct runner *runner, uint32_t command, enum run_purpose purpose,
                    struct error *err);

/* Run one of the commands without counting or pinning it, even after an interrupt. */
int runner_run_hook(struct runner *runner, uint32_t command, struct run_exit *exit,
                    struct error *err);

/* Give the commands and hooks that start from now on this NAME=value. The name may not change. */
void runner_set_variable(struct runner *runner, const char *assignment);

/* After the last runner_run_once(), so that a signal can end a write of the results that blocks. */
void runner_begin_ending(struct runner *runner);
/* Once all is written: the signal that cstat should end by, or 0. There is none if a single command
 * has handled it and exited, since its status then stands. */
int runner_fatal_signal(struct runner *runner);

const struct outcome *runner_outcome(const struct runner *runner);
