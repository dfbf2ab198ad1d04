#include "util/number.h"
#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>

struct number_style number_style_of_locale(bool group_digits)
{
    struct number_style style = {.decimal_point = "."};
    locale_t locale = newlocale(LC_NUMERIC_MASK, "", (locale_t)0);
    if (!locale)
        return style;
    snprintf(style.decimal_point, sizeof(style.decimal_point), "%s",
             nl_langinfo_l(RADIXCHAR, locale));
    snprintf(style.separator, sizeof(style.separator), "%s", nl_langinfo_l(THOUSEP, locale));
    const locale_t before = uselocale(locale);
    if (group_digits)
        snprintf(style.grouping, sizeof(style.grouping), "%s", localeconv()->grouping);
    uselocale(before);
    freelocale(locale);
    return style;
}

/* `value` with a decimal point before its last `decimals` digits. */
static size_t format_scaled(char *out, uint64_t value, int decimals)
{
    char reversed[32];
    int digits = 0;
    do {
        reversed[digits++] = (char)('0' + value % 10);
        value /= 10;
    } while (value || digits <= decimals);
    size_t length = 0;
    while (digits) {
        if (digits == decimals)
            out[length++] = '.';
        out[length++] = reversed[--digits];
    }
    out[length] = '\0';
    return length;
}

size_t number_format_count(char *out, uint64_t value)
{
    return format_scaled(out, value, 0);
}

size_t number_format_seconds(char *out, uint64_t ns)
{
    return format_scaled(out, ns, 9);
}

size_t number_format_fixed(char *out, double value, int decimals)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    if (decimals >= 0 && (size_t)decimals < ARRAY_SIZE(powers) && !signbit(value)) {
        const double scaled = value * powers[decimals];
        /* Below 1e12 the product is off by far less than 0.001, so only near-ties need printf. */
        if (scaled < 1e12) {
            const uint64_t whole = (uint64_t)scaled;
            const double fraction = scaled - (double)whole;
            if (fraction < 0.499 || fraction > 0.501)
                return format_scaled(out, whole + (fraction > 0.5), decimals);
        }
    }
    return (size_t)snprintf(out, NUMBER_MAX, "%.*f", decimals > 20 ? 20 : decimals, value);
}

/* Whether a separator stands before the last `digits` digits. */
static bool starts_group(const char *grouping, size_t digits)
{
    size_t boundary = 0;
    while (*grouping > 0 && *grouping != CHAR_MAX && boundary < digits) {
        boundary += (size_t)*grouping;
        if (grouping[1])
            grouping++;
    }
    return boundary == digits;
}

size_t number_restyle(char *number, const struct number_style *style)
{
    char plain[NUMBER_MAX / 4];
    if (strlen(number) >= sizeof(plain))
        return strlen(number);
    stpcpy(plain, number);
    const char *in = plain;
    char *out = number;
    if (*in == '-' || *in == '+')
        *out++ = *in++;
    const bool grouped = strspn(in, "0123456789") < 64;
    for (size_t left = strspn(in, "0123456789"); left; left--) {
        *out++ = *in++;
        if (grouped && left > 1 && starts_group(style->grouping, left - 1))
            out = stpcpy(out, style->separator);
    }
    if (*in == '.') {
        out = stpcpy(out, style->decimal_point);
        in++;
    }
    return (size_t)(stpcpy(out, in) - number);
}

bool number_parse_u64(const char *text, int base, uint64_t *value)
{
    if (!isxdigit((unsigned char)text[0]))
        return false;
    if (base == 0)
        base = text[0] == '0' && tolower((unsigned char)text[1]) == 'x' ? 16 : 10;
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, base);
    return errno == 0 && end != text && *end == '\0';
}

bool number_parse_i64(const char *text, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0';
}

bool number_parse_real(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

struct number_scale number_scale_for(double size, const char *unit)
{
    /* Each family ascends from its base, whose size is 1. */
    static const struct {
        char family, name[6];
        double size;
    } units[] = {{'t', "ns", 1},       {'t', "µs", 1e3},     {'t', "msec", 1e6},
                 {'t', "ms", 1e6},     {'t', "s", 1e9},      {'b', "bytes", 1},
                 {'b', "KiB", 0x1p10}, {'b', "MiB", 0x1p20}, {'b', "GiB", 0x1p30}};
    struct number_scale scale = {.divisor = 1, .unit = text_equal(unit, "msec") ? "ms" : unit};
    size_t own = 0;
    while (own < ARRAY_SIZE(units) && !text_equal(unit, units[own].name))
        own++;
    for (size_t i = 0; own < ARRAY_SIZE(units) && i < ARRAY_SIZE(units); i++)
        if (units[i].family == units[own].family && fabs(size) * units[own].size >= units[i].size)
            scale = (struct number_scale){units[i].size / units[own].size, units[i].name};
    double shown = fabs(size) / scale.divisor;
    for (; shown > 0 && shown < 1000 && scale.decimals < 9; scale.decimals++)
        shown *= 10;
    return scale;
}
