/* distribution.h - the shortest, mean and longest call and their deviation, beside a syscall's
 * time. */
#pragma once

#include "shadow/shadow.h"

bool distribution_belongs_to(const struct counter *counter);
void distribution_bind(const struct perf_stat_config *config, uint32_t host,
                       shadow_binding_list *bindings);
