/* source.h - the syscall.* counters. The offer's settings are a struct syscall_settings. */
#pragma once

#include "stat/source.h"
#include "trace/syscalls/settings.h"

extern const struct source_ops syscall_source;

/* Add the pattern that stands for the summary, once for each cgroup that the counters have. */
void syscall_add_summary(struct perf_stat_config *config);
