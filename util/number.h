/* number.h - numbers to and from text, whatever the locale.
 * cstat itself stays in the C locale; only a `number_style` brings the user's in. */
#pragma once

#include "util/base.h"

/* Enough for any double in fixed notation, with separators between all its digits. */
#define NUMBER_MAX 1400

struct number_style {
    char decimal_point[5];
    char separator[5]; /* between groups of digits */
    char grouping[8];  /* as in localeconv(3); empty for none */
};

/* The style of the environment's LC_NUMERIC. */
struct number_style number_style_of_locale(bool group_digits);

/* Each writes a string of at most NUMBER_MAX bytes and returns its length. */
size_t number_format_count(char *out, uint64_t value);
size_t number_format_fixed(char *out, double value, int decimals); /* as "%.*f", but quicker */
size_t number_format_seconds(char *out, uint64_t ns);              /* with nine decimals */

/* Rewrite a number made by the above in a style, in place. */
size_t number_restyle(char *number, const struct number_style *style);

/* The unit in which people are shown a size or a time: 2500000 "ns" as 2.500 "ms". */
struct number_scale {
    double divisor;
    const char *unit;
    uint32_t decimals; /* for four significant digits */
};
struct number_scale number_scale_for(double size, const char *unit);

/* The whole of `text` must be the number. Base 0 takes decimal or 0x hexadecimal. */
bool number_parse_u64(const char *text, int base, uint64_t *value);
bool number_parse_i64(const char *text, int64_t *value);
bool number_parse_real(const char *text, double *value); /* finite only */
