/* metrics.h - the metrics and their groups, as items of a list. */
#pragma once

#include "pmu-events/inventory.h"
#include "stat/config.h"

/* `kind` is LISTED_METRIC or LISTED_METRIC_GROUP. A group is added once for each of its metrics. */
int list_add_metrics(struct perf_stat_config *config, enum listed_kind kind,
                     struct inventory *inventory, struct error *err);

/* After an unknown name in -e: if it is a metric's or a group's, say so instead of guessing. */
void list_suggest_metric(struct perf_stat_config *config, struct error *err);
