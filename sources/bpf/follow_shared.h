/* follow_shared.h - what follow.c and follow.bpf.h both see. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FOLLOW_CPU_LIMIT 32768

enum follow_mode { FOLLOW_COMMAND, FOLLOW_PROCESSES, FOLLOW_THREADS, FOLLOW_EVERYONE };
enum follow_cgroups { FOLLOW_NO_CGROUPS, FOLLOW_CGROUPS_V1, FOLLOW_CGROUPS_V2 };

/* Fixed before the load. */
struct follow_settings {
    uint32_t pid_namespace; /* cstat's, by inode number */
    uint8_t mode;           /* enum follow_mode */
    uint8_t cgroups;        /* enum follow_cgroups */
    bool only_in_cgroups;
    bool inherit;
    bool only_on_cpus;
    uint8_t cpus[FOLLOW_CPU_LIMIT / 8];
};

/* In memory that both sides map. */
struct follow_control {
    uint32_t run; /* marks from another run mean nothing */
    uint32_t enabled;
    uint64_t serials;    /* given out so far */
    uint64_t lost_tasks; /* the times that the kernel had no memory for a mark */
};

enum follow_state {
    FOLLOW_UNSEEN, /* decided at its next event */
    FOLLOW_OUT,
    FOLLOW_ARMED, /* it and its children are in from their exec on */
    FOLLOW_IN,
};

/* The start of a task's storage. */
struct follow_mark {
    uint32_t run;
    uint8_t state;      /* enum follow_state */
    bool adopts;        /* it leads a process that holds threads of the target */
    bool is_newborn;    /* set at the fork; its first sys_exit is its parent's call */
    uint32_t tid, pid;  /* in cstat's namespace; 0 outside it */
    uint32_t serial;    /* from 1, and new with each new tid */
    uint32_t cgroup;    /* see follow_cgroup() */
    uint64_t cgroup_id; /* of the cgroup for which that was worked out */
};
