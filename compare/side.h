/* side.h - what every run of one command or recording measured. */
#pragma once

#include "compare/statistics.h"

/* Every comparison starts with these. */
#define ELAPSED_NAME "duration_time"
#define CPU_TIME_NAME "task-clock"
#define PEAK_MEMORY_NAME "max_rss"

enum series_kind {
    SERIES_COUNTER,
    SERIES_METRIC,
    SERIES_DETAIL, /* a rate per second or a syscall's quickest call: shown only if it is gated */
};

/* One counter or metric. */
struct series {
    char *name, *unit;
    enum series_kind kind;
    bool hide_zero;
    bool distorted;
    char *reason;      /* why it has no values or distorted ones; may be NULL */
    value_list values; /* by run */
};

struct side {
    char *name;
    char *command;   /* NULL if a recording has none */
    char *recording; /* its path; NULL if the command is run here */
    bool under_shell;
    uint32_t runs, failed_runs;
    VEC(struct series) series;
    string_list patterns; /* such as "syscall.*": a counter that they cover is 0 if it is absent */
};

/* NULL if it has none of that name. */
struct series *side_find(const struct side *side, const char *name);
/* Append a series that had the value `so_far` in all earlier runs. */
struct series *side_add(struct side *side, const char *name, const char *unit, double so_far);
/* Add a series of zeros, if the side lacks the name and a pattern covers it. */
void side_add_implied(struct side *side, const char *name, const char *unit);

/* Forget all but the first runs. */
void side_keep_runs(struct side *side, uint32_t runs);
void side_free(struct side *side);
