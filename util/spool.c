#include "util/spool.h"

#include <stdio_ext.h>

static ssize_t hold_bytes(void *cookie, const char *bytes, size_t length)
{
    buffer_append(cookie, bytes, length);
    return (ssize_t)length;
}

FILE *spool_stream(struct spool *spool)
{
    if (spool->stream)
        return spool->stream;
    spool->stream = fopencookie(&spool->held, "w", (cookie_io_functions_t){.write = hold_bytes});
    if (!spool->stream)
        out_of_memory();
    __fsetlocking(spool->stream, FSETLOCKING_BYCALLER);
    return spool->stream;
}

struct buffer *spool_content(struct spool *spool)
{
    fflush(spool_stream(spool));
    return &spool->held;
}

void spool_free(struct spool *spool)
{
    if (spool->stream)
        fclose(spool->stream);
    spool->stream = NULL;
    buffer_free(&spool->held);
}
