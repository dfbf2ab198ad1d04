/* watched.h - threads as an ordinary user sees them: through /proc, and perf events opened on each.
 * The collectors that use ptrace and that scan /proc differ only in how they learn of threads. */
#pragma once

#include "sources/tasks/internal.h"

struct watched {
    pid_t tid;       /* first: it is the key. It changes if the thread makes an exec. */
    size_t position; /* in the list */
    uint64_t stops;  /* under ptrace; each is a switch that the thread would not have made */
    uint64_t start_ticks;
    bool is_untraced; /* nobody will tell of its end */
    bool was_runnable;
    struct perf_handles events;
    struct task_report report;
    struct task_count counts[];
};

struct watch_list {
    void *by_tid;
    VEC(struct watched *) all;
    uint64_t serials;
    bool sees_io;
    struct round scratch;
};

/* Fails if /proc cannot tell of threads. Gives the counters that it cannot have their status. */
int watch_list_open(struct watch_list *list, struct tasks *tasks, struct error *err);
/* Forget all threads without a report. It may be used again afterwards. */
void watch_list_clear(struct watch_list *list);

struct watched *watched_find(const struct watch_list *list, pid_t tid);
/* NULL if it is gone. Its life begins at its birth with `since_birth`, and otherwise now. */
struct watched *watched_add(struct watch_list *list, struct tasks *tasks, pid_t tid, pid_t pid,
                            bool since_birth);
void watched_change_id(struct watch_list *list, struct watched *watched, pid_t tid);
/* From now on, its perf events also count the threads and processes that it makes. */
void watched_count_heirs(struct watch_list *list, struct tasks *tasks, struct watched *watched);

/* Report it for the last time, and forget it. Returns false if /proc no longer had it. */
bool watched_end(struct watch_list *list, struct tasks *tasks, struct watched *watched);
/* Report them all; those that are untraced and gone, for the last time. */
void watch_list_report(struct watch_list *list, struct tasks *tasks, bool only_untraced);
