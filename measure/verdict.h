/* verdict.h - from a profile to the largest cause of its elapsed time, in one sentence. */
#pragma once

#include "sources/tasks/profile.h"

/* The threads of one name, or the processes of one program. Where all have the same name, each is
 * an actor of its own. */
struct actor {
    char name[TASK_NAME_SIZE + sizeof("-4294967295")];
    uint32_t members;
    uint64_t ns[PROFILE_PARTS], alone_ns;
    const struct profile_thread *most[PROFILE_PARTS]; /* the thread with the most of each part */
};

struct cast {
    VEC(struct actor) actors; /* the one with the most time first */
    bool are_threads;         /* as one process did nearly all the work */
};

/* It points into the profile. */
struct cast cast_of(const struct profile *profile);
void cast_free(struct cast *cast);

struct verdict {
    const char *cause;   /* for programs: "cpu", "cpu_wait", "io", "sleep", "turns", "serial" */
    char *sentence;      /* for the caller to free */
    const char *options; /* of the cstat command that looks deeper; NULL to look into the code */
};

struct verdict verdict_of(const struct profile *profile, const struct cast *cast);
