/* recorded.h - fill in the sides of a comparison that are recordings. */
#pragma once

#include "aggr/compare/comparison.h"
#include "cli/cli.h"
#include "cli/compare/settings.h"

/* Read them all, and note where a side was measured otherwise than the baseline. If every side is
 * a recording, the baseline's machine becomes the config's. `metrics` gets those they show. */
int recorded_load(struct cli *cli, const struct compare_settings *settings,
                  struct comparison *comparison, struct metric_request *metrics, struct error *err);
