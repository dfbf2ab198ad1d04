/* code_files.h - the ELF files that a program runs: its own first, then its libraries. */
#pragma once

#include <sys/types.h>

#include "util/alloc.h"

/* For a script, those of its interpreter. What it will load with dlopen() cannot be known. */
void code_files_of_program(const char *path, string_list *files);
void code_files_of_process(pid_t pid, string_list *files);
