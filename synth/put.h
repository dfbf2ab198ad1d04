/* put.h - append the pieces of perf.data to a buffer, in this machine's byte order. */
#pragma once

#include "synth/perf_format.h"
#include "util/buffer.h"

void put_u16(struct buffer *out, uint16_t value);
void put_u32(struct buffer *out, uint32_t value);
void put_u64(struct buffer *out, uint64_t value);
void put_zeros(struct buffer *out, size_t count);

/* Begin a record; hand the result to put_record_end(), which pads it and fills in its size. */
size_t put_record_begin(struct buffer *out, enum record_type type);
void put_record_end(struct buffer *out, size_t start);
size_t put_update_begin(struct buffer *out, enum update_kind kind, uint64_t event_id);
