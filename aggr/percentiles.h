/* percentiles.h - give the counters that are percentiles their values, from merged buckets. */
#pragma once

#include "aggr/means.h"

/* Call after cells have been summed. A cell in which nothing was timed has no value. */
void percentiles_take(struct tally *tally, const counter_list *counters);

/* The same after means_finish(): the value is that of all runs' durations together. */
void percentiles_take_over_runs(struct means *means, const counter_list *counters);
