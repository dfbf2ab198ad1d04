#include "util/text.h"

#include <ctype.h>
#include <locale.h>
#include <sys/param.h>
#include <wchar.h>

#include "util/buffer.h"

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *text_skip_byte_order_mark(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return text + (text_starts_with(text, mark) ? strlen(mark) : 0);
}

const char *text_from_environment(const char *name, const char *fallback)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : fallback;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

char *text_lower_case(const char *text)
{
    char *lower = xstrdup(text);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lower;
}

void text_split(const char *text, char separator, string_list *pieces)
{
    for (;;) {
        const char *end = strchrnul(text, separator);
        *VEC_PUSH(pieces) = xstrndup(text, (size_t)(end - text));
        if (!*end)
            return;
        text = end + 1;
    }
}

void text_split_lines(const char *text, string_list *lines)
{
    for (text = text_skip_byte_order_mark(text); *text;) {
        const size_t length = strcspn(text, "\r\n");
        *VEC_PUSH(lines) = xstrndup(text, length);
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
}

char *text_list_from_lines(const char *text)
{
    if (!strpbrk(text, "\r\n"))
        return xstrdup(text_skip_byte_order_mark(text));
    AUTO(string_list_free) string_list lines = {0};
    struct buffer list = {0};
    bool needs_comma = false;
    text_split_lines(text, &lines);
    VEC_EACH (entry, &lines) {
        char *line = text_trim(*entry);
        if (text_ends_with(line, "\\"))
            line[strlen(line) - 1] = '\0';
        if (!*text_trim(line) || *line == '#')
            continue;
        buffer_append_text(&list, needs_comma && !strchr(",}", *line) ? "," : "");
        buffer_append_text(&list, line);
        needs_comma = !strchr(",{", line[strlen(line) - 1]);
    }
    if (list.length && list.data[list.length - 1] == ',')
        list.length--;
    return buffer_release(&list);
}

char *text_join_words(char *const *words)
{
    struct buffer joined = {0};
    for (size_t i = 0; words[i]; i++) {
        buffer_append_text(&joined, i ? " " : "");
        buffer_append_text(&joined, words[i]);
    }
    return buffer_release(&joined);
}

/* Not mbrtowc(): the result must not depend on the locale. */
size_t text_decode_utf8(const char *text, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    const size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return length;
}

bool text_is_control(uint32_t code_point)
{
    /* These turn the direction of writing, and so could reverse the numbers beside a name. */
    const bool is_bidi = (code_point >= 0x202a && code_point <= 0x202e) ||
                         (code_point >= 0x2066 && code_point <= 0x2069);
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) || is_bidi;
}

/* The length of the printable character at `text`, or 0. */
static size_t printable_length(const char *text)
{
    if (*text >= ' ' && *text <= '~')
        return 1;
    uint32_t code_point = 0;
    const size_t length = text_decode_utf8(text, &code_point);
    return text_is_control(code_point) ? 0 : length;
}

bool text_is_printable(const char *text)
{
    for (size_t length = 0; *text; text += length) {
        length = printable_length(text);
        if (!length)
            return false;
    }
    return true;
}

char *text_printable(const char *text)
{
    struct buffer out = {0};
    while (*text) {
        const size_t length = printable_length(text);
        if (length)
            buffer_append(&out, text, length);
        else
            buffer_printf(&out, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    return buffer_release(&out);
}

/* cstat stays in the C locale, in which wcwidth() knows only ASCII. */
static size_t character_width(uint32_t code_point)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    const locale_t before = uselocale(utf8);
    const int width = wcwidth((wchar_t)code_point);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (uint32_t code_point = 0; *text;) {
        const size_t length = *text & 0x80 ? text_decode_utf8(text, &code_point) : 1;
        width += length > 1 ? character_width(code_point) : 1;
        text += length ? length : 1;
    }
    return width;
}

/* Levenshtein distance without regard to case. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t columns = strlen(b) + 1;
    AUTO_FREE size_t *row = xcalloc(columns, sizeof(*row));
    for (size_t j = 0; j < columns; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j < columns; j++) {
            const bool differs = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            const size_t best = MIN(diagonal + differs, MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[columns - 1];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    const size_t length = strlen(candidate), typed_length = strlen(suggestion->typed);
    if (length >= sizeof(suggestion->best) || typed_length >= sizeof(suggestion->best))
        return;
    const size_t distance = edit_distance(suggestion->typed, candidate);
    if (distance > 1 + typed_length / 3 ||
        (suggestion->best[0] && distance >= suggestion->distance))
        return;
    memcpy(suggestion->best, candidate, length + 1);
    suggestion->distance = distance;
}
