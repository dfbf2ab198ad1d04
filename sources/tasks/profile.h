/* profile.h - a run over time: what its threads did in each short step, and what that says of why
 * it took so long. Arithmetic only. All zeros is an empty one. */
#pragma once

#include "sources/syscalls/names.h"
#include "sources/tasks/report.h"
#include "util/alloc.h"

#define PROFILE_STEP_MS 20

/* The parts of the elapsed time. A step is asleep for as long as no thread had anything to do, and
 * the rest is split as the threads' own time is. So a thread that waits for another is no part. */
enum profile_part { PART_RUNNING, PART_CPU_WAIT, PART_IO, PART_ASLEEP, PROFILE_PARTS };

/* Sums over threads, by part. */
struct profile_step {
    uint64_t end_ns; /* since the start */
    uint64_t ns[PART_ASLEEP];
};

struct profile_thread {
    uint32_t tid, pid;
    uint64_t process;
    char comm[TASK_NAME_SIZE], process_comm[TASK_NAME_SIZE];
    uint64_t start_ns, end_ns;  /* since the start */
    uint64_t ns[PROFILE_PARTS]; /* asleep: the sleep of the whole target that its waking ended */
    uint64_t blocked_ns;        /* all of it, with I/O */
    uint64_t sleeps;
    uint64_t alone_ns;   /* running while nothing else wanted to */
    uint64_t behind_ns;  /* blocked while others ran, with work of its own still to come */
    uint64_t jostled_ns; /* the same, in steps in which it was woken and blocked again */
    uint32_t blocker;    /* where it was blocked longest, if the profile sees that */

    /* For profile.c. */
    uint64_t reported[TASK_FIGURES], step[TASK_FIGURES], maybe_behind_ns;
    bool is_in_step, has_ended;
    bool was_blocked; /* in the step before */
};

struct profile {
    bool sees_blockers; /* and I/O; else that is judged by samples of uninterruptible sleep */
    bool lacks_threads; /* some were not followed, so a sleep may be a wait for their work */
    uint64_t origin_ns, now_ns; /* on the monotonic clock */
    uint64_t elapsed_ns, ns[PROFILE_PARTS];
    uint64_t parallel_ns, serial_ns; /* the busy time in which several threads had work, or one */
    uint64_t parallel_until_ns;      /* since the start */
    VEC(struct profile_step) steps;  /* neighbours are merged when they grow too many */
    VEC(struct profile_thread) threads;

    VEC(uint32_t) in_step;
    uint64_t unblamed_ns;
    uint32_t steps_per_entry, steps_in_entry;
};

void profile_begin_run(struct profile *profile, uint64_t now, bool of_command);
/* `*index` is NO_INDEX at first, and is kept by the caller. */
void profile_take(struct profile *profile, uint32_t *index, const struct task_report *report,
                  bool is_on);
/* After all living threads have been reported. */
void profile_end_step(struct profile *profile, uint64_t now, bool is_on);
/* After the last step. */
void profile_end_run(struct profile *profile);
void profile_free(struct profile *profile);

/* "futex"; "(no syscall)" as in a page fault. */
const char *profile_blocker_name(uint32_t blocker, char spare[SYSCALL_NAME_SIZE]);
