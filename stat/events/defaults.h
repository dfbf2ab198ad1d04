/* defaults.h - the events that are counted when the user names none, and those of -d. */
#pragma once

#include "stat/config.h"

#define DETAIL_LEVELS 3

int events_add_defaults(struct perf_stat_config *config, bool system_wide, struct error *err);
int events_add_details(struct perf_stat_config *config, int level, struct error *err);
