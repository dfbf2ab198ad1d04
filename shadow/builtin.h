/* builtin.h - the metrics that need no table: GHz, instructions per cycle, miss rates, rates. */
#pragma once

#include "shadow/shadow.h"

void builtin_bind(const struct perf_stat_config *config, uint32_t host,
                  shadow_binding_list *bindings);
