#include "synth/private/wire.h"

#include <math.h>

#include "util/text.h"

#define VARINT_MAX 10

static void put_varint(struct buffer *out, uint64_t value)
{
    uint8_t bytes[VARINT_MAX];
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[length++] = (uint8_t)value | 0x80;
    bytes[length++] = (uint8_t)value;
    buffer_append(out, bytes, length);
}

static uint64_t take_varint(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; cursor_require(cursor, shift < 64); shift += 7) {
        const uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static void put_bytes(struct buffer *out, uint8_t tag, const void *bytes, size_t length)
{
    put_varint(out, (uint64_t)tag << 1 | 1);
    put_varint(out, length);
    buffer_append(out, bytes, length);
}

/* Where the low `size` bytes of a uint64_t lie. */
static size_t low_bytes_offset(size_t size)
{
    return __BYTE_ORDER == __BIG_ENDIAN ? sizeof(uint64_t) - size : 0;
}

static void put_number_field(struct buffer *out, const struct field *field, const void *member)
{
    uint64_t number = 0;
    memcpy((char *)&number + low_bytes_offset(field->size), member, field->size);
    if (field->kind == FIELD_SIGNED)
        number = (uint32_t)(number << 1) ^ ((int32_t)number < 0 ? UINT32_MAX : 0);
    if (!number)
        return;
    put_varint(out, (uint64_t)field->tag << 1);
    put_varint(out, number);
}

static bool is_number(const struct field *field)
{
    return field->kind <= FIELD_REAL;
}

static void put_field(struct buffer *out, const struct field *field, const void *member)
{
    if (is_number(field)) {
        put_number_field(out, field, member);
        return;
    }
    AUTO_FREE char *cpus = field->kind == FIELD_CPUS ? cpu_list_format(member) : NULL;
    const char *text = field->kind == FIELD_TEXT ? *(char *const *)member : (cpus ? cpus : member);
    if (text && (*text || field->kind == FIELD_TEXT))
        put_bytes(out, field->tag, text, strlen(text));
}

void wire_put_item(struct buffer *message, enum item_tag tag, const void *item)
{
    const struct item_type *type = item_type_of(tag);
    AUTO_BUFFER struct buffer fields = {0};
    for (size_t i = 0; i < type->field_count; i++)
        put_field(&fields, &type->fields[i], (const char *)item + type->fields[i].offset);
    put_bytes(message, tag, fields.data, fields.length);
}

bool wire_next(struct cursor *cursor, struct wire_value *value)
{
    if (!cursor->left)
        return false;
    const uint64_t key = take_varint(cursor);
    *value = (struct wire_value){.tag = key >> 1, .is_bytes = key & 1};
    value->number = take_varint(cursor);
    if (value->is_bytes)
        value->bytes = cursor_take(cursor, value->number);
    return !cursor->failed;
}

static bool take_number_field(const struct field *field, uint64_t number, void *member)
{
    const uint64_t most = field->most ? field->most : UINT64_MAX >> (64 - 8 * field->size);
    const double real = double_from_bits(number);
    if (number > most || (field->kind == FIELD_REAL && !(isfinite(real) && real >= 0)))
        return false;
    if (field->kind == FIELD_SIGNED)
        number = (uint64_t)wire_to_signed(number);
    memcpy(member, (char *)&number + low_bytes_offset(field->size), field->size);
    return true;
}

static bool take_text_field(const struct field *field, struct cursor bytes, void *member)
{
    struct error ignored;
    AUTO_FREE char *text = cursor_text(&bytes, bytes.left);
    if (field->kind == FIELD_CPUS)
        return cpu_list_parse(text, member, &ignored) == 0;
    if (field->kind == FIELD_TEXT) {
        free(*(char **)member);
        *(char **)member = xstrdup(text);
    } else {
        strncpy(member, text, field->size - 1U);
    }
    return true;
}

bool wire_take_item(const struct item_type *type, struct cursor fields, union item *item)
{
    memset(item, 0, sizeof(*item));
    for (struct wire_value value; wire_next(&fields, &value);) {
        const struct field *field = item_field_of(type, value.tag);
        if (!field)
            continue;
        void *member = (char *)item + field->offset;
        if (is_number(field) == value.is_bytes ||
            !(value.is_bytes ? take_text_field(field, value.bytes, member)
                             : take_number_field(field, value.number, member)))
            return false;
    }
    return !fields.failed;
}

void wire_free_item(const struct item_type *type, union item *item)
{
    for (size_t i = 0; i < type->field_count; i++) {
        void *member = (char *)item + type->fields[i].offset;
        if (type->fields[i].kind == FIELD_TEXT)
            free_pointee(member);
        else if (type->fields[i].kind == FIELD_CPUS)
            cpu_list_free(member);
    }
}
