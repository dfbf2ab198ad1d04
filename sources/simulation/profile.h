/* profile.h - read one of callgrind's dumps, as a stream.
 * The format is in valgrind's manual, under "Callgrind Format Specification". */
#pragma once

#include <stdio.h>

#include "sources/simulation/costs.h"

/* The strings last for the call only. */
struct profile_function {
    const char *name;   /* NULL if it has no symbol */
    const char *object; /* a path; NULL if the code is in no file that valgrind could read */
};

struct profile_visitor {
    void *context;
    /* A function's own cost, without its callees'. It may come in several pieces. */
    void (*add_function)(void *context, const struct profile_function *function,
                         const struct costs *costs);
    /* May be NULL. Returns true if add_instruction() wants the lines of this function. */
    bool (*enter_function)(void *context, const struct profile_function *function);
    void (*add_instruction)(void *context, uint64_t address, const struct costs *costs);
};

/* Returns false if the dump is cut short, or its lines do not add up to its totals. */
bool profile_read(FILE *file, const struct profile_visitor *visitor);
