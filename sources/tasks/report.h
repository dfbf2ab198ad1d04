/* report.h - what a collector knows of one thread. The BPF program fills in the same struct. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TASK_NAME_SIZE 16
#define TASK_BLOCKERS 16
#define TASK_BPF_COUNTS 32

/* Each only grows, but for the peak. Times are in ns. */
enum task_figure {
    FIGURE_RUN,
    FIGURE_WAIT_CPU,
    FIGURE_BLOCKED,
    FIGURE_WAIT_IO,
    FIGURE_USER,
    FIGURE_SYSTEM,
    FIGURE_MINOR_FAULTS,
    FIGURE_MAJOR_FAULTS,
    FIGURE_FAULTS,
    FIGURE_SWITCHES,
    FIGURE_SLEEPS, /* the switches at which it blocked */
    FIGURE_READ_BYTES,
    FIGURE_WRITE_BYTES,
    FIGURE_MAX_RSS, /* of its process, in bytes */
    TASK_FIGURES
};

enum task_state { TASK_UNSEEN, TASK_ON_CPU, TASK_RUNNABLE, TASK_BLOCKED, TASK_IN_IO, TASK_ENDED };

/* Where a thread blocks: a syscall's number and ABI, or one of these. */
#define BLOCKER_OF(abi, number) ((uint32_t)(abi) << 16 | (uint32_t)(number))
#define BLOCKER_NO_SYSCALL 0xffffU
#define BLOCKER_OTHER 0xfffeU /* the last slot takes all that found no other */

struct task_count {
    uint64_t value, enabled_ns, running_ns;
};

/* The counts of perf events follow it in memory. */
struct task_report {
    uint64_t serial;  /* tells threads apart within a run */
    uint64_t process; /* with `pid`, tells processes apart */
    uint32_t tid, pid;
    char comm[TASK_NAME_SIZE], process_comm[TASK_NAME_SIZE];
    uint64_t figures[TASK_FIGURES];
    uint64_t blocked_ns[TASK_BLOCKERS];
    uint32_t blockers[TASK_BLOCKERS];

    uint64_t start_ns; /* on the monotonic clock */
    uint64_t until_ns; /* the figures cover the time up to here */
    uint8_t state;     /* enum task_state, from then on */
    uint8_t blocker;   /* while it is blocked, the slot that the time goes to */
    uint8_t blockers_used;
    bool peak_is_inherited; /* the peak memory may be that of the program before the exec */
    bool is_exiting;
    bool was_uninterruptible; /* when /proc last showed it blocked */
};

/* Move the time since `until_ns` into the figures of its state. The new time is stored first, so
 * that a copy made meanwhile on another CPU counts nothing twice. */
static inline __attribute__((always_inline)) void task_report_settle(struct task_report *report,
                                                                     uint64_t now)
{
    if (now <= report->until_ns)
        return;
    const uint64_t ns = now - report->until_ns;
    *(volatile uint64_t *)&report->until_ns = now;
    if (report->state == TASK_ON_CPU) {
        report->figures[FIGURE_RUN] += ns;
    } else if (report->state == TASK_RUNNABLE) {
        report->figures[FIGURE_WAIT_CPU] += ns;
    } else if (report->state == TASK_BLOCKED || report->state == TASK_IN_IO) {
        report->figures[FIGURE_BLOCKED] += ns;
        report->figures[FIGURE_WAIT_IO] += report->state == TASK_IN_IO ? ns : 0;
        report->blocked_ns[report->blocker % TASK_BLOCKERS] += ns;
    }
}

/* For account.bpf.c, fixed before the load. */
struct account_settings {
    uint32_t counts; /* of perf events that are read at each switch */
    uint32_t page_size;
    uint32_t wake_at_bytes;
    uint32_t reads_times;   /* of the events, besides their values */
    uint32_t sync_calls[8]; /* blockers that wait for storage, whatever the kernel marks */
};

/* In memory that both sides map. */
struct account_control {
    int64_t exiting;       /* threads between the start of their exit and their last switch */
    uint64_t lost_reports; /* for want of room in the ring */
    uint64_t unseen_turns; /* the times that a thread left a CPU that it was not seen to get */
    uint64_t unread;       /* the times that a CPU had no counter to read */
};
