/* metric_options.h - from the options that name metrics to config.metrics. */
#pragma once

#include "metrics/metrics.h"

struct cli;

struct metric_settings {
    struct metric_request request;
    char *freeze_on_smi; /* the sysfs file to set back to 0, or NULL */
};

/* Add the metrics and their counters, after the events that the user named. */
int metric_options_add(struct cli *cli, struct error *err);

/* The same over recorded counters. `saved` is from metrics_save(), or NULL. */
int metric_options_replay(struct cli *cli, const char *saved, struct error *err);

/* Choose --metric-only, where the format has that form and the user has not refused it. */
void metric_options_prefer_columns(struct cli *cli);

void metric_settings_free(struct metric_settings *settings);
