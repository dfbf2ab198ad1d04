/* source.h - `cstat trace` as a source without counters. Its settings are a struct trace_settings.
 * Offer it before the syscall counters, so that its lines come before their summary. */
#pragma once

#include "stat/source.h"
#include "trace/events/settings.h"

extern const struct source_ops trace_source;
