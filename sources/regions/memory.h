/* memory.h - make the memory that marked programs write to, and pass it to the command.
 *
 *     region_memory_offer  (the launcher starts)  region_memory_withdraw  { region_memory_clear }*
 */
#pragma once

#include "util/error.h"

struct cstat_marks_memory_;

/* All zeros is none. */
struct region_memory {
    struct cstat_marks_memory_ *shared;
    uint32_t size;
    int fd;
    uint64_t token;
};

/* Put it where every process that cstat forks from now on will find it; and undo that. */
int region_memory_offer(struct region_memory *memory, struct error *err);
void region_memory_withdraw(const struct region_memory *memory);

/* Begin the next run: complete `head` with the run and the sizes, and leave nothing else. */
int region_memory_clear(const struct region_memory *memory, struct cstat_marks_memory_ *head,
                        struct error *err);
void region_memory_free(struct region_memory *memory);
