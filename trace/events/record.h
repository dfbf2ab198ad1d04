/* record.h - what the collectors of `cstat trace` report, and what they are told to.
 * The BPF program includes it too. */
#pragma once

#include "sources/syscalls/abi.h"

#define RECORD_COMM_SIZE 16
#define RECORD_ALIGNMENT 8
#define CAPTURE_MOST_BYTES 4096 /* PATH_MAX */
#define CAPTURE_MOST_ADDRESS 128
#define CAPTURE_MOST_ITEMS 255
#define CAPTURE_CUT_MARK '.'

enum record_kind {
    RECORD_ENTRY,
    RECORD_EXIT,
    RECORD_NAME,       /* a task has a new name; after an exec, perhaps with its arguments */
    RECORD_FORK,       /* `result` is the parent */
    RECORD_GONE,       /* a task has ended */
    RECORD_TRACEPOINT, /* `number` is its index, and its raw data follows */
    RECORD_LOST,       /* `result` events are missing here */
    RECORD_LOADING,    /* a task with tracepoints has its new name, in an exec */
    RECORD_MAPPED,     /* it has mapped code */
    RECORD_UNWATCHED,  /* the kernel has taken its tracepoints off */
};

enum record_flag {
    RECORD_HAS_VALUES = 1 << 0,  /* it is a call_record */
    RECORD_INCOMPLETE = 1 << 1,  /* some memory could not be read; a later record may have it */
    RECORD_OTHER_PIDS = 1 << 2,  /* the task sees pids of another namespace than cstat's */
    RECORD_NO_RESULT = 1 << 3,   /* the task died in the call */
    RECORD_REFUSED = 1 << 4,     /* by seccomp, before its entry could be seen */
    RECORD_COMPAT_CALL = 1 << 5, /* of the 32-bit ABI */
};

struct record {
    uint64_t time_ns;    /* on the monotonic clock */
    uint64_t entered_ns; /* of the call that it belongs to; 0 if that was not seen */
    int64_t result;
    uint32_t tid;
    int32_t number;
    uint32_t lost; /* the collector's total so far, which may wrap */
    uint16_t size; /* with all that follows */
    uint8_t kind, flags;
    char comm[RECORD_COMM_SIZE];
};

/* Captures follow it, without padding. */
struct call_record {
    struct record head;
    uint64_t values[SYSCALL_ARGUMENTS];
};

enum capture_kind {
    CAPTURE_NONE,
    CAPTURE_STRING,
    CAPTURE_STRUCT,
    CAPTURE_ADDRESS, /* as long as the next argument says */
    CAPTURE_FILE,    /* of a descriptor: a file_capture, then the path's parts from last to first */
    CAPTURE_LIST, /* as argv: whole strings with their NULs, then CAPTURE_CUT_MARK if more follow */
};

struct capture {
    uint8_t argument, kind;
    uint16_t length; /* of the bytes that follow */
} __attribute__((packed));

struct file_capture {
    uint64_t inode;
    uint32_t magic; /* of its file system */
    uint8_t is_deleted;
    uint8_t is_rootless; /* as a pipe is, which is in no directory */
    uint8_t is_cut;      /* the first parts did not fit */
} __attribute__((packed));

enum plan_flag {
    PLAN_SELECTED = 1 << 0,
    PLAN_NEVER_RETURNS = 1 << 1,
    PLAN_NEVER_FAILS = 1 << 2, /* its result is a restored register */
    PLAN_SPOILS = 1 << 3,      /* once it has succeeded, what its arguments meant is gone */
    PLAN_FORKS = 1 << 4,
    PLAN_EXECUTES = 1 << 5,
    PLAN_HAS_PIDS = 1 << 6,
};

/* What to do for one syscall. */
struct call_plan {
    uint8_t captures[SYSCALL_ARGUMENTS]; /* enum capture_kind */
    uint8_t struct_size;
    uint8_t flags;
};

/* The bytes to read behind an argument; 0 for a string. */
static inline uint32_t capture_size(const struct call_plan *plan, uint32_t index,
                                    const uint64_t values[SYSCALL_ARGUMENTS])
{
    if (plan->captures[index] != CAPTURE_ADDRESS || index + 1 == SYSCALL_ARGUMENTS)
        return plan->captures[index] == CAPTURE_STRUCT ? plan->struct_size : 0;
    const uint32_t length = (uint32_t)values[index + 1];
    return length < CAPTURE_MOST_ADDRESS ? length : CAPTURE_MOST_ADDRESS;
}

/* Plans are by ABI and number. Numbers from the last slot on share it. */
#define PLAN_NUMBERS SYSCALL_NUMBER_LIMIT
#define PLAN_SLOTS (2 * PLAN_NUMBERS)

static inline uint32_t plan_slot(bool is_compat, int32_t number)
{
    return (is_compat ? PLAN_NUMBERS : 0) +
           ((uint32_t)number < PLAN_NUMBERS ? (uint32_t)number : PLAN_NUMBERS - 1);
}

/* --failure and --duration. */
struct call_filter {
    uint64_t least_ns;
    bool only_failures;
};

static inline bool result_is_error(uint8_t plan_flags, int64_t result)
{
    return syscall_result_errno(result) && !(plan_flags & PLAN_NEVER_FAILS);
}

static inline bool filter_is_set(const struct call_filter *filter)
{
    return filter->only_failures || filter->least_ns;
}

/* With a filter nothing is known at the entry, so the arguments normally wait for the exit. */
static inline bool filter_wants_entry(const struct call_filter *filter, uint8_t plan_flags)
{
    return !filter_is_set(filter) || (plan_flags & PLAN_SPOILS && !filter->only_failures);
}

static inline bool filter_wants_exit(const struct call_filter *filter, uint8_t plan_flags,
                                     const struct record *exit)
{
    if (filter->only_failures && !result_is_error(plan_flags, exit->result))
        return false;
    return !filter->least_ns ||
           (exit->entered_ns && exit->time_ns - exit->entered_ns >= filter->least_ns);
}

/* Fixed before the BPF program is loaded. */
struct call_orders {
    struct call_filter filter;
    struct call_plan plans[PLAN_SLOTS];
};
