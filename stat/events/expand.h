/* expand.h - make the counters of one resolved event, and name them. */
#pragma once

#include "stat/config.h"

/* Instances of an uncore unit make one counter, unless `split_instances`. The PMUs of a hybrid CPU
 * make one each, unless the options merge them. */
void expand_event(struct perf_stat_config *config, const char *typed,
                  const encoding_list *encodings, struct modifiers modifiers, bool split_instances);
