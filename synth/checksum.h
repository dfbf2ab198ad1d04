/* checksum.h - XXH64 over bytes that come in pieces. */
#pragma once

#include "util/alloc.h"

/* The caller frees it. */
NEVER_NULL struct checksum *checksum_new(void);
void checksum_add(struct checksum *checksum, const void *bytes, size_t length);

/* Of all bytes so far. More may follow. */
uint64_t checksum_value(const struct checksum *checksum);
