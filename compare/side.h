/* side.h - what every run of one command or recording measured. */
#pragma once

#include "compare/functions.h"
#include "compare/statistics.h"
#include "stat/conditions.h"

/* Every comparison starts with these. */
#define ELAPSED_NAME "duration_time"
#define CPU_TIME_NAME "task-clock"
#define PEAK_MEMORY_NAME "max_rss"

enum series_kind {
    SERIES_COUNTER,
    SERIES_METRIC,
    SERIES_DETAIL, /* a rate per second or a syscall's quickest call: shown only if it is gated */
};

/* A metric's place in the topdown tree, whose positions rise depth first. */
struct series_node {
    uint32_t level; /* 0 if it is no node */
    uint32_t position;
};

/* One counter or metric. */
struct series {
    char *name, *unit;
    enum series_kind kind;
    bool hide_zero;
    bool distorted;
    bool is_bucketed;   /* a percentile, or made of one: it moves in steps */
    bool is_timing;     /* it moves with the machine's speed */
    char *reason;       /* why it has no values or distorted ones; may be NULL */
    char *mismatch;     /* how it was counted otherwise than the baseline's; or NULL */
    string_list inputs; /* the counters that a metric is made of */
    value_list values;  /* by run */
    struct series_node node;
};

/* Whether a counter or metric of that name and unit is a time, a rate or a number of cycles. */
bool series_is_timing(const char *name, const char *unit);

/* How a run ended. What is not known is NAN. */
struct run_end {
    double elapsed_ns, user_ns, system_ns;
    uint8_t status;
    bool failed;
    bool was_cut;       /* it timed out or was killed, so its values are those of a part */
    bool lacks_entries; /* so are those of a region, such as one that was left open */
};

/* How a point of a scan stands to the best one. */
enum standing { STANDING_UNKNOWN, STANDING_BEST, STANDING_TIED, STANDING_WORSE };

struct side {
    char *name;
    char *command; /* NULL if a recording has none */
    bool is_job;   /* `recording` is its directory. It may have one run, as few jobs can repeat. */
    char *recording;     /* its path; NULL if the command is run here */
    const char *pattern; /* borrowed: its name or command before parameters were filled in */
    const char *shell;   /* borrowed: what the command runs under, or NULL */
    uint32_t point;      /* of the scan; NO_INDEX for a recording */
    enum standing standing;
    uint32_t runs;
    VEC(struct run_end) ends;
    condition_list conditions; /* of a recording */
    VEC(struct series) series;
    struct function_counts functions;
    string_list patterns; /* such as "syscall.*": a counter that they cover is 0 if it is absent */
};

/* A to Z, then AA, AB and so on, as a spreadsheet's columns. */
struct side_label {
    char text[8];
};
struct side_label side_label(size_t index);

uint32_t side_count_failed(const struct side *side);
/* The runs that counted only a part of their work, for either reason. */
uint32_t side_count_cut(const struct side *side);

/* NULL if it has none of that name. */
struct series *side_find(const struct side *side, const char *name);
/* Append a series that had the value `so_far` in all earlier runs. */
struct series *side_add(struct side *side, const char *name, const char *unit, double so_far);
/* Add a series of zeros, if the side lacks the name and a pattern covers it. */
void side_add_implied(struct side *side, const char *name, const char *unit);

/* Forget all but the first runs. */
void side_keep_runs(struct side *side, uint32_t runs);
void side_free(struct side *side);
