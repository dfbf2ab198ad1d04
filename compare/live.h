/* live.h - run the commands of a comparison in turns, and fill in their sides.
 *
 *     live_new  live_prepare  add more counters  pipeline_open  live_open  live_run  live_free */
#pragma once

#include "compare/comparison.h"
#include "compare/settings.h"
#include "measure/measure.h"

struct live;

/* The arguments are borrowed, and the list of sides must not change any more. */
NEVER_NULL struct live *live_new(struct measure *measure, const struct compare_settings *settings,
                                 struct comparison *comparison);
void live_free(struct live *live);

/* Start the launcher, and add the counters that the options name. */
int live_prepare(struct live *live, struct error *err);
/* Open the sources. Afterwards the sides have their series. */
int live_open(struct live *live, struct error *err);
/* After an interrupt the finished turns are kept; it is an error only if no run is. */
int live_run(struct live *live, struct error *err);

/* Fails if a cleanup did, which should not cost the results. `live` may be NULL. */
int live_check_cleanups(const struct live *live, struct error *err);

/* If a command's failure was the error, add what it last wrote to stderr. */
void live_explain_failure(const struct live *live);
