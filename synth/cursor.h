/* cursor.h - take values from untrusted bytes.
 * Reading past the end gives zeros and sets `failed`, so a parser checks once, when it is done. */
#pragma once

#include <endian.h>
#include <string.h>

#include "util/alloc.h"

struct cursor {
    const uint8_t *at;
    size_t left;
    bool big_endian;
    bool failed;
};

/* Fail unless `condition` holds. Returns whether all is still well. */
static inline bool cursor_require(struct cursor *cursor, bool condition)
{
    if (!condition) {
        cursor->failed = true;
        cursor->left = 0;
    }
    return !cursor->failed;
}

/* The next `size` bytes, as a cursor of their own. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    if (!cursor_require(cursor, size <= cursor->left) || !size)
        return (struct cursor){.big_endian = cursor->big_endian, .failed = cursor->failed};
    const struct cursor part = {.at = cursor->at, .left = size, .big_endian = cursor->big_endian};
    cursor->at += size;
    cursor->left -= size;
    return part;
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t cursor_integer(struct cursor *cursor, size_t size)
{
    const struct cursor part = cursor_take(cursor, size);
    uint64_t value = 0;
    if (part.left)
        memcpy(&value, part.at, size);
    return cursor->big_endian ? be64toh(value) >> (64 - 8 * size) : le64toh(value);
}

#define cursor_u8(cursor) ((uint8_t)cursor_integer(cursor, 1))
#define cursor_u16(cursor) ((uint16_t)cursor_integer(cursor, 2))
#define cursor_u32(cursor) ((uint32_t)cursor_integer(cursor, 4))
#define cursor_u64(cursor) cursor_integer(cursor, 8)

/* `count`, if that many things of at least `each` bytes can follow; else a failure and 0. */
static inline size_t cursor_count(struct cursor *cursor, uint64_t count, size_t each)
{
    return cursor_require(cursor, count <= cursor->left / each) ? count : 0;
}

/* The next `size` bytes up to their first NUL, for the caller to free. */
static inline char *cursor_text(struct cursor *cursor, uint64_t size)
{
    const struct cursor part = cursor_take(cursor, size);
    return xstrndup(part.left ? (const char *)part.at : "", part.left);
}

static inline double double_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}
