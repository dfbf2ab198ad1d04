/* proc_usage.h - resource accounting from /proc, for the targets that cstat did not launch. */
#pragma once

#include "stat/round.h"
#include "stat/target/target.h"

/* A field that could not be read, as when the process is gone. */
#define PROC_UNKNOWN UINT64_MAX

struct proc_sample {
    int32_t id; /* a CPU, process or thread */
    struct usage before, now;
};

struct proc_usage {
    VEC(struct proc_sample) samples;
};

/* Make `now` the new `before`, and read `now` again. Times come in ticks of 10 ms. */
void proc_usage_update(struct proc_usage *usage, const struct target *target);
void proc_usage_free(struct proc_usage *usage);
