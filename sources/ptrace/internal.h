/* internal.h - the state that the parts of the tracer share. */
#pragma once

#include "sources/ptrace/tracee.h"

struct program_verdict {
    const char *reason; /* to leave it alone, or NULL */
    bool adds_privilege;
};

struct tracer {
    struct perf_stat_config *config;
    struct observer_set observers;
    void *tracees;      /* a tree, by tid */
    uint32_t serials;   /* given out so far */
    uint32_t attaching; /* tracees that have yet to stop for the first time */
    bool is_running;    /* between attach and detach */
    pid_t command;      /* or 0 */
    uint64_t attached_at_ns;
    uint64_t reaped_work; /* see was_own_child() */
    bool stops_at_calls, stops_at_exits;
    struct key_index programs; /* that aside.c has looked at */
    VEC(struct program_verdict) verdicts;
};

/* aside.c: why a process that has just made an exec must be let go at once, or NULL. */
const char *aside_reason(struct tracer *tracer, pid_t pid);
/* Before a signal is delivered: warn if tracing has changed what the program sees. */
void aside_check_signal(struct tracer *tracer, const struct tracee *tracee, int signal_number);

/* tracees.c */
struct tracee *tracees_find(const struct tracer *tracer, pid_t tid);
struct tracee *tracees_find_or_add(struct tracer *tracer, pid_t tid);
void tracees_forget(struct tracer *tracer, struct tracee *tracee);
/* Forget the leader, and give its id to the thread that has made an exec. */
void tracees_replace(struct tracer *tracer, struct tracee *leader, struct tracee *heir);
pid_list tracees_list(const struct tracer *tracer);

/* attach.c. The first returns an errno, for the second. */
int attach_seize(const struct tracer *tracer, pid_t tid);
int attach_explain_refusal(pid_t tid, int code, struct error *err);
int attach_to_target(struct tracer *tracer, struct error *err);
void attach_note_first_stop(struct tracer *tracer, struct tracee *tracee);

/* job_control.c */
void job_control_hold(bool hold);
void job_control_drop(void);
