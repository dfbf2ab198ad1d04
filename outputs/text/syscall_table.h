/* syscall_table.h - the "syscalls" table in the layout of `perf trace -s`. */
#pragma once

#include <cstat/output.h>

void page_print_syscalls(struct cstat_output *output, const struct cstat_table *table);
