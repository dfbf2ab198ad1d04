/* annotation.h - the costs of each instruction of the functions that --annotate names. */
#pragma once

#include "sources/simulation/profile.h"
#include "util/key_index.h"
#include "util/text.h"

struct instruction_costs {
    uint64_t address;    /* as linked */
    struct costs costs;  /* summed over the runs that were kept */
    struct costs in_run; /* of the present one, which may be a warm-up */
};

struct annotated_function {
    char *name, *object;
    struct key_index addresses;
    VEC(struct instruction_costs) instructions; /* by number in `addresses` */
};

struct annotation {
    /* `typed` is the name that was asked for, and `best` the nearest of those that ran. */
    struct suggestion wanted;
    VEC(struct annotated_function) functions;
    uint32_t current, runs;
};

NEVER_NULL struct annotation *annotation_new(const char *function);
void annotation_free(struct annotation *annotation);

void annotation_begin_run(struct annotation *annotation);
/* Whether it is one of those asked for. If so, annotation_add() takes its instructions. */
bool annotation_enter(struct annotation *annotation, const struct profile_function *function);
void annotation_add(struct annotation *annotation, uint64_t address, const struct costs *costs);
void annotation_keep_run(struct annotation *annotation);

/* NULL if that instruction never ran. */
const struct costs *annotation_find(const struct annotated_function *function, uint64_t address);
