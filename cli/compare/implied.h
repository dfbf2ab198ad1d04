/* implied.h - the events that a comparison counts without an -e for them. */
#pragma once

#include "aggr/compare/comparison.h"
#include "cli/cli.h"

/* Add the CPU time, what the gates name and, unless the user chose events, what was recorded. */
void implied_add_events(struct cli *cli, const struct comparison *comparison,
                        const struct metric_request *recorded);
