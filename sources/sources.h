/* sources.h - the sources of counters other than the kernel's perf events. */
#pragma once

#include "stat/source.h"

/* Clocks and resource accounting. It must open after perf_source, whose counters it may take over.
 */
extern const struct source_ops tool_source;

/* Returns 1 if `text` is that tool event, as NAME or tool/NAME/ and with any modifiers; else 0. */
int tool_match(const char *text, const char *name, struct error *err);

/* call:FUNCTION and sdt:PROVIDER:NAME */
extern const struct source_ops call_source;

/* syscall.NAME. The offer's settings are a struct syscall_settings. */
extern const struct source_ops syscall_source;

/* Add the pattern that stands for the summary of -s, once for each cgroup that is counted. */
void syscall_add_summary(struct perf_stat_config *config);
