/* proc.h - what /proc tells of a task. A task that is gone, or hidden, tells nothing. */
#pragma once

#include <sys/types.h>

#include "util/base.h"

/* In place of an id: cstat itself, which the /proc of another PID namespace numbers otherwise. */
#define PROC_SELF INT32_MIN

/* A field of its status, such as "State:"; or its name. The caller frees the result, or gets NULL.
 */
char *proc_status_field(pid_t tid, const char *key);
char *proc_name(pid_t tid);
/* The process that a thread belongs to, or 0. */
pid_t proc_process_of(pid_t tid);
/* Whether a thread is gone or a zombie. */
bool proc_has_ended(pid_t tid);
/* The inode number that names its PID namespace; or 0, with errno set. */
uint32_t proc_pid_namespace(pid_t tid);

/* The fields of /proc/PID/stat, numbered as in proc(5). Times are in clock ticks. */
enum proc_stat_field {
    PROC_PARENT = 4,
    PROC_FLAGS = 9,
    PROC_MINOR_FAULTS,
    PROC_CHILD_MINOR_FAULTS,
    PROC_MAJOR_FAULTS,
    PROC_CHILD_MAJOR_FAULTS,
    PROC_USER_TIME,
    PROC_SYSTEM_TIME,
    PROC_CHILD_USER_TIME,
    PROC_CHILD_SYSTEM_TIME,
    PROC_STAT_FIELDS
};

/* Those of one thread, or of its whole process. Returns false if it is gone. */
bool proc_read_stat(pid_t id, bool of_thread, uint64_t fields[PROC_STAT_FIELDS]);
uint64_t proc_ticks_to_ns(uint64_t ticks);
