#include "synth/put.h"

#include <string.h>

void put_u16(struct buffer *out, uint16_t value)
{
    buffer_append(out, &value, sizeof(value));
}

void put_u32(struct buffer *out, uint32_t value)
{
    buffer_append(out, &value, sizeof(value));
}

void put_u64(struct buffer *out, uint64_t value)
{
    buffer_append(out, &value, sizeof(value));
}

void put_zeros(struct buffer *out, size_t count)
{
    while (count--)
        buffer_append(out, "", 1);
}

size_t put_record_begin(struct buffer *out, enum record_type type)
{
    const size_t start = out->length;
    put_u32(out, type);
    put_u32(out, 0);
    return start;
}

void put_record_end(struct buffer *out, size_t start)
{
    put_zeros(out, (start - out->length) % sizeof(uint64_t));
    const uint16_t size = (uint16_t)(out->length - start);
    memcpy(out->data + start + RECORD_HEADER_SIZE - sizeof(size), &size, sizeof(size));
}

size_t put_update_begin(struct buffer *out, enum update_kind kind, uint64_t event_id)
{
    const size_t start = put_record_begin(out, RECORD_EVENT_UPDATE);
    put_u64(out, kind);
    put_u64(out, event_id);
    return start;
}
