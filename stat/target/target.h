/* target.h - whose activity is counted. */
#pragma once

#include <sys/types.h>

#include "stat/target/machine.h"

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
    bool with_children; /* -p includes the descendants that are already running */
    const char *cgroup; /* borrowed; of `cstat trace -G`, as counters have their own */

    /* The command of the current run. */
    struct thread launched;
    const char *program; /* borrowed */
    pid_t launcher;      /* the process of cstat's that starts it */
};

/* The target options as typed; the strings may be NULL. */
struct target_request {
    const char *pids, *tids, *cpus, *cgroup;
    bool all_cpus;
    bool per_thread, children;
    bool sources_name_threads; /* even on CPUs, so rows by thread need no list of all threads */
    char *const *argv;
};

int target_init(struct target *target, const struct target_request *request,
                struct machine *machine, struct error *err);
void target_free(struct target *target);

/* Whether the request is for CPUs rather than tasks. */
bool target_request_is_system_wide(const struct target_request *request);

/* The threads that the target has at this moment, ascending. */
void target_list_threads(const struct target *target, pid_list *tids);

/* The processes of -p and their descendants, ascending, but for cstat's own and for the families
 * of the `excluded` descendants, whose list is ascending too. */
void target_list_family(const struct target *target, const pid_list *excluded, pid_list *processes);

/* Append the children of one thread. False if /proc does not list them. */
bool pid_list_add_children(pid_list *children, pid_t pid, pid_t tid);
void pid_list_sort(pid_list *list); /* and drop repeats */
bool pid_list_has(const pid_list *sorted, pid_t pid);
void pid_list_free(pid_list *list);

/* watch.c: notice at once when the processes of -p or the threads of -t have all ended. */
/* How often a task is looked for in /proc, where the kernel gives no descriptor for it. */
#define WATCH_POLL_MS 10

/* Watches one task at a time: the run lasts until the last one ends. */
struct watch {
    const struct target *target;
    size_t next; /* the first of target->ids that may be alive */
    int fd;      /* becomes readable when that task ends; -1 if it must be polled */
};

struct watch watch_start(const struct target *target);
void watch_stop(struct watch *watch);

/* Whether every task has exited or is a zombie. Never true for other targets. */
bool watch_all_ended(struct watch *watch);

/* Whether watch_all_ended() must be asked on a timer. */
bool watch_needs_polling(const struct watch *watch);
