#include "util/buffer.h"

#include <string.h>

/* Always leaves room for a final NUL. */
static void reserve(struct buffer *buffer, size_t extra)
{
    const size_t needed = buffer->length + extra + 1;
    if (buffer->data && needed <= buffer->capacity)
        return;
    buffer->capacity = needed < 32 ? 64 : needed * 2;
    buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
    reserve(buffer, length);
    if (length)
        memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = xvasprintf(format, args);
    va_end(args);
    buffer_append_text(buffer, text);
}

const char *buffer_text(struct buffer *buffer)
{
    reserve(buffer, 0);
    buffer->data[buffer->length] = '\0';
    return buffer->data;
}

char *buffer_release(struct buffer *buffer)
{
    buffer_text(buffer);
    char *text = buffer->data;
    *buffer = (struct buffer){0};
    return text;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
