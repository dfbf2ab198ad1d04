/* target.h - whose activity is counted. */
#pragma once

#include <sys/types.h>

#include "stat/target/machine.h"
#include "util/key_index.h"

enum target_kind {
    TARGET_COMMAND,     /* the launched command and its descendants */
    TARGET_PROCESSES,   /* -p */
    TARGET_THREADS,     /* -t */
    TARGET_CPUS,        /* -a, -C */
    TARGET_ALL_THREADS, /* -a --per-thread */
};

#define COMM_SIZE 16

struct thread {
    pid_t tid;
    char comm[COMM_SIZE];
};

typedef VEC(pid_t) pid_list;

struct target {
    enum target_kind kind;
    char *title;   /* completes "Performance counter stats for " */
    char *command; /* its words joined; NULL without one. For other targets it sets the time. */
    pid_list ids;  /* of -p or -t, ascending */
    cpu_list cpus; /* for TARGET_CPUS */
    bool all_cpus; /* -a without -C */

    /* The threads that readings name, in order of appearance. */
    VEC(struct thread) threads;
    struct key_index tids;

    /* The command of the current run. */
    struct thread launched;
    const char *program; /* borrowed */
    pid_t launcher;      /* the process of cstat's that starts it */
};

/* The target options as typed; the strings may be NULL. */
struct target_request {
    const char *pids, *tids, *cpus;
    bool all_cpus;
    bool per_thread;
    bool sources_name_threads; /* even on CPUs, so rows by thread need no list of all threads */
    char *const *argv;
};

int target_init(struct target *target, const struct target_request *request,
                struct machine *machine, struct error *err);
void target_free(struct target *target);

/* Whether the request is for CPUs rather than tasks. */
bool target_request_is_system_wide(const struct target_request *request);

/* The index of a thread, which is added if it is new. A NULL `comm` is read from /proc. */
uint32_t target_thread(struct target *target, pid_t tid, const char *comm);
/* The thread that stands for the whole target: the command, or the first of -p or -t. */
uint32_t target_main_thread(struct target *target);

/* The threads that the target has at this moment, ascending. */
void target_list_threads(const struct target *target, pid_list *tids);

bool pid_list_has(const pid_list *sorted, pid_t pid);
void pid_list_free(pid_list *list);
