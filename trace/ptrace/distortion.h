/* distortion.h - say what tracing with ptrace does to the measurement. */
#pragma once

#include "stat/config.h"

/* Mark the counters that two stops in each syscall inflate. Their sources must be open. */
void distortion_mark_counters(struct perf_stat_config *config);
void distortion_mark(struct counter *counter);

/* After an exec: warn if the program has lost its privilege by being traced. */
void distortion_check_privilege(struct perf_stat_config *config, pid_t pid);

/* ptrace stands in for BPF, so that failure is no error any more. */
void distortion_note_fallback(struct perf_stat_config *config, struct error *bpf_failure);
