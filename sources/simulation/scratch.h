/* scratch.h - the temporary directory in which valgrind keeps the files of one run. */
#pragma once

#include "util/error.h"

/* Sets `*path` to an absolute path, for scratch_remove() to free. */
int scratch_make(char **path, struct error *err);
/* Whether its file system has next to no room left. */
bool scratch_is_full(const char *path);
/* Remove it with all that it holds, and end the processes that wait at a FIFO in it. */
void scratch_remove(char **path);
