/* wire.h - items to and from bytes, which are the same on every machine. */
#pragma once

#include "synth/checksum.h"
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

/* message.c: carry a message of any length in EVENT_UPDATE records that perf passes over. */
#define MESSAGE_LIMIT (256U << 20)

/* Each piece ends with the checksum of all records so far, and `checksum` takes in all of `out`.
 * perf insists on `event_id` being one of an event. */
void message_put(struct buffer *out, uint64_t event_id, const struct buffer *message,
                 struct checksum *checksum);

struct message_piece {
    uint8_t version;
    bool is_last;
    struct cursor bytes;
};

/* `body` is that of an EVENT_UPDATE. Returns false, and leaves it alone, if it is not cstat's. */
bool message_take_piece(struct cursor *body, struct message_piece *piece);
