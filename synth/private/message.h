/* message.h - carry a message of any length in EVENT_UPDATE records that perf passes over. */
#pragma once

#include "synth/cursor.h"
#include "util/buffer.h"

#define MESSAGE_LIMIT (256U << 20)

/* perf insists on `event_id` being one of an event. */
void message_put(struct buffer *out, uint64_t event_id, const struct buffer *message);

struct message_piece {
    uint8_t version;
    bool is_last;
    struct cursor bytes;
};

/* `body` is that of an EVENT_UPDATE. Returns false, and leaves it alone, if it is not cstat's. */
bool message_take_piece(struct cursor *body, struct message_piece *piece);
