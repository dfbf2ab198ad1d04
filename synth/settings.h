/* settings.h - what a recording keeps of the options that config.options lacks. */
#pragma once

#include "synth/rank.h"

struct recorded_settings {
    int32_t syscalls_top;
    char *definitions; /* of the metrics, from metrics_save(); NULL in perf's recordings */
    bool as_columns;   /* the metrics implied --metric-only */
    bool no_threshold;
    char *sort; /* or NULL */
    int32_t top;
    struct job_rank rank;
};
