/* internal.h - what the parts of the task source share. */
#pragma once

#include "sources/lives.h"
#include "sources/tasks/tasks.h"
#include "stat/perf/perf.h"
#include "stat/perf/source.h"

/* One counter of this source. */
struct task_column {
    uint32_t counter;
    const struct source_ops *former_source;
    enum { COLUMN_FIGURE, COLUMN_EVENT, COLUMN_PROCESSES } kind;
    uint32_t index; /* of the figure, or among a report's counts */
    bool is_on;
    double share_missed; /* of the round, as it took turns, where its counts have no times */
};

/* Why the living threads are reported. */
enum occasion { FOR_PROFILE, FOR_SWITCH, FOR_ROUND };

/* What the rows have gathered since the last round. */
struct task_rows {
    void *living;                /* a tree of struct account, by serial */
    VEC(uint32_t) scopes;        /* by row */
    VEC(uint32_t) of_scope;      /* one more than its row, or 0; NO_INDEX comes first */
    VEC(struct task_count) sums; /* by row, then column */
    struct key_index blocked_keys;
    VEC(uint64_t) blocked_ns; /* by number in `blocked_keys` */
    uint64_t round;

    struct key_index programs;
    VEC(uint32_t) program_scopes;
    struct lives processes, threads;
    uint64_t attributed[TASK_FIGURES]; /* in this run */
    VEC(uint64_t) counted;             /* the same for events, where a remainder is kept */
    uint64_t largest_peak;
    uint64_t thread_count; /* in this run */
    uint32_t last_scope;
    bool lacks_threads; /* there may have been some that were never reported */
};

struct tasks {
    struct perf_stat_config *config;
    struct source *source; /* only while it opens */
    struct profile *profile;
    const struct task_collector *collector;
    void *collector_state;

    VEC(struct task_column) columns;
    struct perf_state *perf; /* lends its groups; NULL if no event is counted by task */
    uint32_t counts;         /* of those events */
    bool lacks_event_times;  /* their reports have only values */
    bool names_threads;      /* each thread needs a scope, whatever the rows are */

    enum occasion occasion;
    struct task_rows rows;
    int timer;
    bool is_on;
};

struct task_collector {
    const char *name;
    size_t state_size;
    uint32_t look_every_ms; /* if it has to look for threads; else 0 */
    /* May add descriptors to the source's epoll. close() is called even if it failed. */
    int (*open)(struct tasks *tasks, struct error *err);
    void (*close)(struct tasks *tasks);
    int (*begin_run)(struct tasks *tasks, pid_t pid, struct error *err);
    void (*end_run)(struct tasks *tasks);
    /* Pass on the threads that have ended. May be NULL if they are passed on at once. */
    void (*drain)(struct tasks *tasks);
    /* Pass on all threads. `round` is NULL but FOR_ROUND. */
    int (*report_all)(struct tasks *tasks, const struct round *round, struct error *err);
};

extern const struct task_collector task_bpf_collector, task_ptrace_collector, task_scan_collector;

/* columns.c: which counters this source fills, and from what. */
int columns_claim(struct perf_stat_config *config, const char *name, struct error *err);
void columns_list(struct inventory *inventory);
void columns_choose(struct tasks *tasks);
/* NULL if no counter shows it. */
struct counter *columns_counter_of(const struct tasks *tasks, enum task_figure figure);
/* The index of a counter among a report's counts, or NO_INDEX. */
uint32_t columns_count_of(const struct tasks *tasks, uint32_t counter);
/* Whether any member of a lent group has to be opened. */
bool columns_need_group(const struct tasks *tasks, const struct perf_group *group);

/* rows.c. A collector passes each report here, with `tasks->counts` counts. */
void rows_take(struct tasks *tasks, const struct task_report *report,
               const struct task_count *counts);
/* Add to (unattributed) what the rows of this run lack of a known total. */
void rows_make_up(struct tasks *tasks, enum task_figure figure, uint64_t total);
/* The same for a peak of memory that no row has, such as one from before an exec. */
void rows_make_up_peak(struct tasks *tasks, uint64_t bytes);
/* The same for an event, by its index among a report's counts. */
void rows_make_up_count(struct tasks *tasks, uint32_t count, uint64_t total);
void rows_flush(struct tasks *tasks, struct round *round);
/* Forget the threads, as for a new run of a command. */
void rows_free(struct task_rows *rows);
