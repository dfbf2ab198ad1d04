/* cpu_list.h - sets of CPU numbers, written as the kernel does: "0,2-3". */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

/* CPU numbers lie below this. Recordings keep them in 16 bits, with 0xffff for "any". */
#define CPU_LIMIT 32768

/* Ascending, without repeats. */
typedef VEC(int32_t) cpu_list;

int cpu_list_parse(const char *text, cpu_list *cpus, struct error *err);
/* Read the list in a sysfs file. Returns false if there is none. */
bool cpu_list_read(cpu_list *cpus, const char *directory, const char *name);
NEVER_NULL char *cpu_list_format(const cpu_list *cpus);
bool cpu_list_has(const cpu_list *cpus, int32_t cpu);
void cpu_list_copy(cpu_list *to, const cpu_list *from);
void cpu_list_free(cpu_list *cpus);
