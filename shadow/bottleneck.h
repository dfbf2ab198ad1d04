/* bottleneck.h - the last line of a topdown report. */
#pragma once

#include "aggr/aggregation.h"

/* Add a note that names the largest loss over all places, on each kind of core, and the option that
 * looks deeper. It names none where a share is unknown or implausible. */
void bottleneck_add_note(struct perf_stat_config *config, const struct tally *total);
