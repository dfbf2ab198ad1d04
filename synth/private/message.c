#include "synth/private/wire.h"

#include <sys/param.h>

#include "synth/private/items.h"
#include "synth/put.h"

#define MAGIC "CSTA"
#define MORE_FOLLOWS 1

enum { MAGIC_SIZE = 4, PIECE_LIMIT = RECORD_SIZE_LIMIT - 40 };

void message_put(struct buffer *out, uint64_t event_id, const struct buffer *message,
                 struct checksum *checksum)
{
    size_t summed = 0;
    for (size_t done = 0; done < message->length;) {
        const size_t length = MIN(message->length - done, PIECE_LIMIT);
        const size_t start = put_update_begin(out, UPDATE_PRIVATE, event_id);
        const uint8_t flags = done + length < message->length ? MORE_FOLLOWS : 0;
        buffer_append(out, MAGIC, MAGIC_SIZE);
        buffer_append(out, (uint8_t[]){RECORDING_VERSION, flags}, 2);
        put_u16(out, (uint16_t)length);
        buffer_append(out, message->data + done, length);
        put_zeros(out, (start - out->length) % sizeof(uint64_t) + sizeof(uint64_t));
        put_record_end(out, start);
        checksum_add(checksum, out->data + summed, out->length - sizeof(uint64_t) - summed);
        summed = out->length -= sizeof(uint64_t);
        put_u64(out, checksum_value(checksum));
        done += length;
    }
    checksum_add(checksum, out->data + summed, out->length - summed);
}

bool message_take_piece(struct cursor *body, struct message_piece *piece)
{
    struct cursor rest = *body;
    const uint64_t kind = cursor_u64(&rest);
    cursor_u64(&rest);
    const struct cursor magic = cursor_take(&rest, MAGIC_SIZE);
    if (kind != UPDATE_PRIVATE || !magic.left || memcmp(magic.at, MAGIC, MAGIC_SIZE) != 0)
        return false;
    *body = rest;
    piece->version = cursor_u8(body);
    piece->is_last = !(cursor_u8(body) & MORE_FOLLOWS);
    piece->bytes = cursor_take(body, cursor_u16(body));
    return true;
}
