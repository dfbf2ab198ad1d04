/* syscall_table.h - the summary of -s as tables with the id "syscalls", one a place and cgroup. */
#pragma once

#include "display/output.h"

void syscall_tables_print(struct output *output, const struct perf_stat_config *config,
                          const struct tally *tally, enum cstat_round_kind kind);
