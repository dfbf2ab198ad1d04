/* named.h - the metrics that the user asked for by name or by formula. */
#pragma once

#include "metrics/metrics.h"
#include "shadow/shadow.h"

void named_bind(const struct perf_stat_config *config, uint32_t host,
                shadow_binding_list *bindings);

/* Whether a metric of this name was asked for. */
bool named_has(const struct perf_stat_config *config, const char *name);

/* The instance's value in a row, times its factor; NaN if it has none. */
double named_evaluate(const struct metric_instance *instance, const struct shadow_row *row,
                      enum shadow_rating *rating);
