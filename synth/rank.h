/* rank.h - a process's place in a parallel job, as its launcher tells it. */
#pragma once

#include "util/base.h"

/* Ranks lie below this. */
#define RANK_LIMIT (1 << 24)

struct job_rank {
    bool is_known; /* else no launcher started the process */
    char *job;     /* the launcher's name for the job, or NULL */
    int32_t rank;
    int32_t size; /* 0 if the launcher does not tell */
};

/* cstat's own. The caller frees `job`. */
struct job_rank rank_from_environment(void);

/* A job of one rank is a process like any other. */
static inline bool rank_is_one_of_several(const struct job_rank *rank)
{
    return rank->is_known && rank->size != 1;
}
