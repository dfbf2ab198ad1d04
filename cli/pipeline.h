/* pipeline.h - the way of a round, live or replayed: aggregation, derived metrics, display. */
#pragma once

#include "cli/cli.h"

/* Set options.aggregation from the aggregation options; without any it is left as it is. */
void pipeline_choose_aggregation(struct cli *cli);

/* The target and the counters must be in place. No file is touched until pipeline_start(). */
int pipeline_open(struct cli *cli, uint64_t started_at_ns, struct error *err);
void pipeline_start(struct cli *cli);

/* Fails only when there is no point in going on, because nothing can be shown any more. */
int pipeline_take_round(struct cli *cli, const struct round *round, struct error *err);
/* The same test, for what is shown between rounds. */
int pipeline_check_outputs(const struct cli *cli, struct error *err);

/* Show the totals and the notes, and close the outputs. */
int pipeline_finish(struct cli *cli, struct error *err);
