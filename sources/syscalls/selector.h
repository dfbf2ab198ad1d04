/* selector.h - which syscalls, and what about them, a counter's name asks for. */
#pragma once

#include "sources/syscalls/counter_name.h"
#include "sources/syscalls/names.h"
#include "sources/syscalls/wants.h"
#include "util/error.h"

struct selector {
    struct syscall_counter_name name;
    bool is_all;
    bool syscall_is_glob, suffix_is_glob;
    bool has_number; /* nr_999 */
    int32_t number;
    uint8_t aspects;   /* a bit for each enum syscall_aspect; ASPECT_OTHER stands for the errnos */
    uint32_t error;    /* the one errno, or 0 */
    uint32_t permille; /* of a percentile, whose aspect is the time; or 0 */
};

int selector_parse(const char *name, struct selector *selector, struct error *err);
/* Widen it to all that the summary shows of its syscalls. */
void selector_widen_to_summary(struct selector *selector, bool with_errnos);

/* Whether it stands for counters that are added as they occur. */
bool selector_is_pattern(const struct selector *selector);

/* `label` is as from syscall_label(). */
bool selector_takes_syscall(const struct selector *selector, enum syscall_abi abi, int32_t number,
                            const char *label);
bool selector_takes_errno(const struct selector *selector, uint32_t error);

/* With `histogram`, whatever is timed gets buckets. */
void selector_add_wants(const struct selector *selector, bool histogram,
                        struct syscall_wants *wants);
