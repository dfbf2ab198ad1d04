/* spool.h - a stream into memory, for text that is written out later. */
#pragma once

#include <stdio.h>

#include "util/buffer.h"

/* All zeros is an empty one. It must not move once it has a stream. */
struct spool {
    FILE *stream;
    struct buffer held;
};

FILE *spool_stream(struct spool *spool);
/* All that was printed so far. */
struct buffer *spool_content(struct spool *spool);
void spool_free(struct spool *spool);
