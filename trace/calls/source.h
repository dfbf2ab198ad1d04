/* source.h - the call:FUNCTION and call:PATH:FUNCTION counters. */
#pragma once

#include "stat/source.h"

extern const struct source_ops call_source;
