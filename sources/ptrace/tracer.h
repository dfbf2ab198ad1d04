/* tracer.h - step the target through its syscalls with ptrace, for any number of observers.
 *
 * The tracer is a source that claims no counter. Offer `tracer_source` last; a source that needs it
 * calls tracer_observe() in its open(). It follows the target as BPF does: from the exec, into
 * threads and children unless -i. A retry that only tracing caused is not shown, nor a new child's
 * return from fork. It marks the counters that tracing inflates as distorted. */
#pragma once

#include "sources/syscalls/wants.h"
#include "stat/config.h"
#include "stat/source.h"

/* How the note on inflated times begins. Recordings are told by it, so it may not change. */
#define TRACER_NOTE_START "ptrace stops the target"

struct traced_call {
    pid_t tid, pid;
    uint32_t serial;  /* tells threads with the same id apart; later ones have higher numbers */
    const char *comm; /* as of the thread's birth, its last exec or prctl, or its exit */
    enum syscall_abi abi;
    int32_t number;
    uint64_t arguments[SYSCALL_ARGUMENTS]; /* 0 for the command's first execve */
    uint64_t entry_ns;                     /* monotonic; 0 if it began before the attach */
    bool was_entered;                      /* on_entry() was called for it */

    /* For on_exit(). */
    uint64_t exit_ns;
    bool returned; /* false if the thread ended in it, as in exit_group */
    int64_t result;
    uint32_t resumed_error; /* EINTR if this sigreturn makes `interrupted` fail, else 0 */
    int32_t interrupted;    /* the number of the last call that a signal handler interrupted */
};

/* A thread is stopped, and /proc has it, at all of these but LIFE_DEATH. */
struct traced_life {
    enum {
        LIFE_STOP,   /* any other stop. The first is at its birth, or at the command's exec. */
        LIFE_LET_GO, /* an exec of a program that would not work under ptrace */
        LIFE_EXIT,
        LIFE_DEATH, /* a thread that is killed may come here without LIFE_EXIT */
    } event;
    pid_t tid, pid;
    pid_t former_tid;   /* differs after an exec by a thread that was not the leader */
    const char *reason; /* for LIFE_LET_GO: "may use ptrace itself" */
};

/* Each may be NULL. In the first two the thread is stopped, so its memory can be read, unless it
 * has ended. While counting is disabled there is no on_entry(), and on_exit() only if was_entered.
 */
struct tracer_observer {
    void *context;
    void (*on_entry)(void *context, const struct traced_call *call);
    void (*on_exit)(void *context, const struct traced_call *call);
    /* If no observer has more than this, syscalls do not stop. */
    void (*on_life)(void *context, const struct traced_life *life);
    /* If set, a seccomp filter spares the command the stops at most other calls. */
    const struct syscall_wants *chosen;
    bool needs_names; /* of threads, under such a filter */
};

extern const struct source_ops tracer_source;

/* 0 if cstat may trace a child of its own; else an errno. */
int tracer_probe(void);

/* Fails for a target that ptrace cannot follow: -a, -C, -G. */
int tracer_observe(struct perf_stat_config *config, const struct tracer_observer *observer,
                   struct error *err);

/* For an observer that switches single counters; the tracer itself hears only of switching all. */
void tracer_enable(struct perf_stat_config *config, bool on);
/* For an observer's close(), since `tracer_source` is not opened if another source fails to. */
void tracer_free(struct perf_stat_config *config);

/* Call `visit` for each call that a thread is in at this moment. */
void tracer_each_pending(const struct perf_stat_config *config,
                         void (*visit)(void *context, const struct traced_call *call),
                         void *context);

/* distortion.c: say what tracing with ptrace does to the measurement. */
/* Mark the counters that two stops in each syscall inflate. Their sources must be open. */
void distortion_mark_counters(struct perf_stat_config *config);
void distortion_mark(const struct perf_stat_config *config, struct counter *counter);
/* Whether it is a tracepoint that any stop adds to. */
bool distortion_counts_stops(const struct counter *counter);

/* After an exec: warn if the program has lost its privilege by being traced. */
void distortion_check_privilege(struct perf_stat_config *config, pid_t pid);

/* At a call's entry: say so if it makes a child that ptrace cannot follow. */
void distortion_check_clone(struct perf_stat_config *config, const struct traced_call *call);

/* ptrace stands in for BPF, so that failure is no error any more. */
void distortion_note_fallback(struct perf_stat_config *config, struct error *bpf_failure);
