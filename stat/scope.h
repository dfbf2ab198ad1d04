/* scope.h - whose activity a reading is of, where that is more than a CPU.
 * A scope is one life: a thread id that is used again is a new scope. It is known by its index,
 * which never changes. The table may grow during a run, so pointers into it do not last. */
#pragma once

#include "util/key_index.h"

enum scope_kind {
    SCOPE_NONE, /* also a kind from a later release's recording */
    SCOPE_THREAD,
    SCOPE_PROCESS,
    SCOPE_REGION,
    SCOPE_FUNCTION,
    SCOPE_RANK,
    SCOPE_HOST,
    SCOPE_KINDS
};

struct scope_kind_info {
    const char *name;              /* as recordings hold it */
    const char *name_key, *id_key; /* of the labels of its rows; NULL if it has no such label */
    bool overlaps;                 /* see struct scope */
};
extern const struct scope_kind_info scope_kinds[SCOPE_KINDS];

/* The id of a scope that sums all of one name. */
#define MANY_IDS (-1)

struct scope {
    enum scope_kind kind;
    char *name;
    int32_t id;      /* a pid, a tid or a rank */
    uint32_t life;   /* how many earlier scopes of its kind had that id in the run */
    uint32_t parent; /* a lower index, or NO_INDEX */
    bool overlaps;   /* its readings repeat a part of others, so only rows of its kind take them */
};

struct scope_table {
    VEC(struct scope) all;
    VEC(uint32_t) renamed; /* only grows: each reader remembers how far it has read */
    struct key_index task_keys;
    VEC(uint32_t) task_scopes; /* by number in `task_keys` */
    bool has_processes;        /* each thread's parent is its process */
};

/* Append a scope, with a copy of its name, and return its index. */
uint32_t scope_add(struct scope_table *table, struct scope scope);
void scope_rename(struct scope_table *table, uint32_t index, const char *name);
void scope_table_free(struct scope_table *table);

/* A thread's scope, which is added if it is new. All sources get the same one for the same life.
 * A NULL `comm` is read from /proc. */
uint32_t scope_of_thread(struct scope_table *table, pid_t tid, uint32_t life, const char *comm);
/* The same, for a source that knows the scope of the thread's process. */
uint32_t scope_of_thread_in(struct scope_table *table, uint32_t process, pid_t tid, uint32_t life,
                            const char *comm);
uint32_t scope_of_process(struct scope_table *table, pid_t pid, uint32_t life, const char *comm);

/* Call before each run of a command: its tasks are new, whatever their ids. */
void scope_forget_tasks(struct scope_table *table);

/* The scope itself or its nearest ancestor of this kind; NO_INDEX if there is none. */
uint32_t scope_ancestor(const struct scope_table *table, uint32_t index, enum scope_kind kind);

/* Whether it is a kind that only the recordings of a job, read together, have. */
static inline bool scope_kind_is_of_job(enum scope_kind kind)
{
    return kind == SCOPE_RANK || kind == SCOPE_HOST;
}

enum scope_kind scope_kind_named(const char *name);
