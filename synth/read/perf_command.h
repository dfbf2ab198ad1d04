/* perf_command.h - what was counted, from the command line that perf keeps in its files. */
#pragma once

#include "util/alloc.h"

/* The strings are borrowed from the words, and NULL where the line has none. */
struct perf_command {
    const char *pids, *tids, *cpus;
    bool all_cpus;
    size_t workload; /* the index of its first word; the number of words if there is none */
};

struct perf_command perf_command_parse(const string_list *words);
