/* tool_source.h - counters that cstat keeps itself, from clocks and resource accounting. */
#pragma once

#include "stat/source.h"

extern const struct source_ops tool_source;

/* Hand a kernel counter over to resource accounting. Returns false if that lacks its value. */
bool tool_stand_in(struct counter *counter);

/* What resource accounting has for a kernel counter. Returns false if it has nothing. */
bool tool_stand_in_value(const struct counter *counter, const struct usage *usage, uint64_t *value);
