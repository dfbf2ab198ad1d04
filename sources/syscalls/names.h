/* names.h - the names of syscalls and of their errors, from embedded tables. */
#pragma once

#include <stddef.h>

#include "sources/syscalls/abi.h"

/* Holds any name below. */
#define SYSCALL_NAME_SIZE 32

/* NULL for a number without a name. */
const char *syscall_name(enum syscall_abi abi, int32_t number);
/* The name, or "nr_999" in `spare`. */
const char *syscall_label(enum syscall_abi abi, int32_t number, char spare[SYSCALL_NAME_SIZE]);
/* -1 if the ABI has no such call. */
int32_t syscall_number(enum syscall_abi abi, const char *name);

/* The names of all ABIs, in alphabetical order; NULL past the last. */
const char *syscall_name_at(size_t index);
/* Whether any ABI has it. */
bool syscall_is_named(const char *name);

/* "ENOENT", or "E524" in `spare` for a code without a name. */
const char *errno_label(uint32_t code, char spare[SYSCALL_NAME_SIZE]);
/* The reverse, which also takes aliases such as EWOULDBLOCK. 0 if it is no errno. */
uint32_t errno_from_label(const char *label);
