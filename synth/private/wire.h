/* wire.h - items to and from bytes, which are the same on every machine. */
#pragma once

#include "synth/cursor.h"
#include "synth/private/items.h"
#include "util/buffer.h"

/* An item or a field, not yet understood. */
struct wire_value {
    uint64_t tag;
    bool is_bytes;
    uint64_t number;
    struct cursor bytes;
};

/* `item` is the struct that belongs to the tag. */
void wire_put_item(struct buffer *message, enum item_tag tag, const void *item);

/* Returns false at the end, and after a failure of the cursor. */
bool wire_next(struct cursor *cursor, struct wire_value *value);

/* Returns false if it is malformed. Either way, wire_free_item() releases what `item` owns. */
bool wire_take_item(const struct item_type *type, struct cursor fields, union item *item);
void wire_free_item(const struct item_type *type, union item *item);

/* Zigzag: 0, -1, 1, -2 are written as 0, 1, 2, 3. */
static inline int64_t wire_to_signed(uint64_t number)
{
    return (int64_t)(number >> 1) ^ -(int64_t)(number & 1);
}
