#include "trace/print/symbols.h"

#include "util/text.h"

const struct named_value *symbols_find(const char *name)
{
    for (const struct named_value *row = symbol_table; row->name[0]; row++)
        if (row->role != SYMBOL_NAME && text_equal(row->name, name))
            return row;
    return NULL;
}

void symbols_append_hex(struct buffer *out, uint64_t value)
{
    char text[sizeof("0x") + 2 * sizeof(value)], *const end = text + sizeof(text), *at = end;
    for (uint64_t rest = value; rest; rest >>= 4)
        *--at = "0123456789abcdef"[rest & 0xf];
    if (value)
        *--at = 'x';
    *--at = '0';
    buffer_append(out, at, (size_t)(end - at));
}

void symbols_append(struct buffer *out, const struct named_value *set, uint64_t value)
{
    const size_t start = out->length;
    uint64_t named = 0;
    for (const struct named_value *row = set + 1; row->role == SYMBOL_NAME; row++) {
        if ((value & row->mask) != row->value || named & row->mask)
            continue;
        buffer_append(out, "|", out->length > start);
        buffer_append_text(out, row->name);
        named |= row->mask;
    }
    if (value & ~named || out->length == start) {
        buffer_append(out, "|", out->length > start);
        symbols_append_hex(out, value & ~named);
    }
}
