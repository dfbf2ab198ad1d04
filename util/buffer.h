/* buffer.h - a growing run of bytes. All zeros is an empty buffer. */
#pragma once

#include "util/alloc.h"

struct buffer {
    char *data;
    size_t length, capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* The content as a string, which the buffer keeps owning. */
const char *buffer_text(struct buffer *buffer);
/* The content as a string for the caller to free; the buffer is empty afterwards. */
NEVER_NULL char *buffer_release(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
#define AUTO_BUFFER AUTO(buffer_free)
