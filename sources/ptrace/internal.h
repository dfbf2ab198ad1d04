/* internal.h - the state that the parts of the tracer share. */
#pragma once

#include <signal.h>
#include <time.h>

#include "sources/ptrace/tracee.h"

struct program_verdict {
    const char *reason; /* to leave it alone, or NULL */
    bool adds_privilege;
};

struct waiting {
    timer_t timer;
    bool has_timer, is_ticking;
    uint64_t burst_ns;
    uint64_t burst_end_ns; /* 0 between bursts */
    pid_list rota;         /* the tracees that are asked in turn */
    size_t turn;
    uint32_t stops; /* since all last joined the rota */
    uint32_t finds;
};

struct tracer {
    struct perf_stat_config *config;
    struct observer_set observers;
    void *tracees;       /* a tree, by tid */
    struct tracee *last; /* that stopped, or NULL */
    uint32_t tracee_count;
    uint32_t serials;   /* given out so far */
    uint32_t attaching; /* tracees that have yet to stop for the first time */
    bool is_running;    /* between attach and detach */
    pid_t command;      /* or 0 */
    uint64_t attached_at_ns;
    uint64_t reaped_work;  /* see was_own_child() */
    uint64_t ended_cpu_ns; /* of this run's processes that have ended */
    bool counts_cpu_time;
    bool stops_at_calls, stops_at_exits;
    bool has_told_of_filter;
    bool is_filtered; /* only the chosen calls stop */
    struct syscall_wants chosen;
    struct waiting waiting;
    struct key_index programs; /* that aside.c has looked at */
    VEC(struct program_verdict) verdicts;
};

/* aside.c: why a process that has just made an exec must be let go at once, or NULL. */
const char *aside_reason(struct tracer *tracer, pid_t pid);
/* Before a signal is delivered: warn if tracing has changed what the program sees. */
void aside_check_signal(struct tracer *tracer, const struct tracee *tracee, int signal_number);

/* cpu_time.c: take the clocks from perf_source, where that leaves it nothing to open. */
void cpu_time_take_over(struct tracer *tracer);
/* Before a process is reaped. */
void cpu_time_add_zombie(struct tracer *tracer, pid_t pid);
void cpu_time_read(const struct tracer *tracer, struct round *round);

/* tracees.c */
struct tracee *tracees_find(const struct tracer *tracer, pid_t tid);
struct tracee *tracees_find_or_add(struct tracer *tracer, pid_t tid);
/* Find its process, and its name if calls are followed. */
void tracees_identify(const struct tracer *tracer, struct tracee *tracee);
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

/* waiting.c */
void waiting_open(struct waiting *waiting, const struct perf_stat_config *config);
void waiting_close(struct waiting *waiting);
/* Peek at the next stop or exit. It blocks, briefly, only if a stop has just been served. */
bool waiting_next(struct tracer *tracer, bool after_stop, siginfo_t *info);
/* This thread is likely to stop soon. */
void waiting_expect(struct waiting *waiting, struct tracee *tracee);
/* Before going back to the run loop. */
void waiting_pause(struct waiting *waiting);

/* filter.c. Following threads' names takes a stop at prctl. */
void filter_choose(struct syscall_wants *chosen, const struct syscall_wants *more, bool with_names);
void filter_compile(const struct syscall_wants *chosen, struct buffer *program);
