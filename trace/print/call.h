/* call.h - show a syscall's arguments and its result. */
#pragma once

#include "trace/print/signature.h"

struct call {
    const struct signature *signature;
    uint64_t values[SYSCALL_ARGUMENTS];
    struct content contents[SYSCALL_ARGUMENTS];
    struct names *names; /* NULL where pids belong to another namespace */
};

void call_print_arguments(struct row *row, const struct call *call, bool show_zeros);

void call_print_success(struct row *row, const struct call *call, int64_t result);
/* `result` is a negative errno. */
void call_print_error(struct row *row, int64_t result);
/* `result` is one of the kernel's restart codes. */
void call_print_restart(struct row *row, int64_t result);
