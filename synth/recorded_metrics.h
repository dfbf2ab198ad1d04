/* recorded_metrics.h - what a recording keeps of the metric options. */
#pragma once

#include "util/base.h"

struct recorded_metrics {
    char *definitions; /* from metrics_save(); NULL in perf's recordings */
    bool as_columns;   /* they implied --metric-only */
    bool no_threshold;
};
