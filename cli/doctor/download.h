/* download.h - get a file with curl, and check it with sha256sum. */
#pragma once

#include <signal.h>

#include "util/error.h"

/* Block the signals that would end cstat. The functions below then end their program and fail
 * with EINTR, and the signal takes effect when the caller has cleaned up and restores `old`. */
void download_hold_signals(sigset_t *old);

int download_file(const char *url, const char *path, struct error *err);

/* Returns 1 if the file's SHA-256 is `sum`, and 0 if it is not. */
int download_has_sum(const char *path, const char *sum, struct error *err);
