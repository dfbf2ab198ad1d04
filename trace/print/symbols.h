/* symbols.h - name the flags and enums in a value. */
#pragma once

#include "util/buffer.h"

enum symbol_role { SYMBOL_NAME, SYMBOL_FLAGS, SYMBOL_CHOICE };

/* A name applies if the bits under its mask have its value, and no earlier name took them. */
struct named_value {
    char name[23];
    uint32_t value, mask;
    enum symbol_role role; /* all but SYMBOL_NAME start a set, and `name` is the set's */
};

/* The sets one after the other, without pointers. One with an empty name ends them. */
extern const struct named_value symbol_table[];

/* A set is known by its first row. NULL if there is none of that name. */
const struct named_value *symbols_find(const char *name);

/* Append "RDWR|CREAT", with any bits that have no name in hex. */
void symbols_append(struct buffer *out, const struct named_value *set, uint64_t value);
void symbols_append_hex(struct buffer *out, uint64_t value);
