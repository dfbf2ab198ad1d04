/* signature.h - the names and kinds of one syscall's arguments. */
#pragma once

#include "trace/print/kinds.h"

struct parameter {
    char name[20];
    struct kind kind;
};

struct signature {
    char name[32];
    uint32_t count;
    struct parameter parameters[SYSCALL_ARGUMENTS];
    enum kind_id result;
    bool is_32_bits;
    const struct refinement *refinements; /* where one argument decides another's kind, or NULL */
};

extern const char signature_table[];

/* A call that the table lacks gets six arguments in hex, and the result is then false. */
bool signature_find(struct signature *signature, const char *name, enum syscall_abi abi);

/* The kind of an argument in a call with these values. */
struct kind signature_kind(const struct signature *signature, uint32_t index,
                           const uint64_t values[SYSCALL_ARGUMENTS]);
