#include "metrics/expr/token.h"

#include <ctype.h>
#include <strings.h>
#include <sys/param.h>

#include "util/text.h"

#define DIGITS "0123456789"

static size_t number_length(const char *text)
{
    size_t length = strspn(text, DIGITS);
    const size_t decimals = text[length] == '.' ? strspn(text + length + 1, DIGITS) : 0;
    if (!length && !decimals)
        return 0;
    length += (text[length] == '.') + decimals;
    if (tolower((unsigned char)text[length]) != 'e')
        return length;
    const size_t lead = 1 + (text[length + 1] == '-' || text[length + 1] == '+');
    const size_t exponent = strspn(text + length + lead, DIGITS);
    return exponent ? length + lead + exponent : length;
}

static bool is_name_character(char character)
{
    return character && (isalnum((unsigned char)character) || strchr("_.:@?", character));
}

/* Between the two '@' of an event, its terms need no escapes. */
static size_t terms_length(const char *at)
{
    size_t length = 1;
    while (at[length] != '@' &&
           (is_name_character(at[length]) || (at[length] && strchr("=,-\\", at[length]))))
        length++;
    return at[length] == '@' ? length + 1 : 1;
}

static size_t name_length(const char *text, enum expr_dialect dialect)
{
    const char *at = text;
    for (;;) {
        const bool joins =
            dialect == EXPR_COMMAND_LINE && at > text && *at == '-' && is_name_character(at[1]);
        if (*at == '\\' && at[1])
            at += 2;
        else if (*at == '@')
            at += terms_length(at);
        else if (joins || is_name_character(*at))
            at++;
        else
            return (size_t)(at - text);
    }
}

struct token token_read(const char *text, enum expr_dialect dialect)
{
    text += strspn(text, " \t\r\n");
    if (!*text)
        return (struct token){TOKEN_END, text, 0};
    if (*text == '#')
        return (struct token){TOKEN_LITERAL, text, 1 + name_length(text + 1, EXPR_PERF)};
    /* The longer one wins, so 0x410fd493 is a name. */
    const size_t number = number_length(text), name = name_length(text, dialect);
    if (number || name)
        return (struct token){number >= name ? TOKEN_NUMBER : TOKEN_NAME, text, MAX(number, name)};
    uint32_t code_point = 0;
    const size_t character = text_decode_utf8(text, &code_point);
    const bool is_pair = strchr("<>=", *text) && text[1] == '=';
    return (struct token){TOKEN_SIGN, text, is_pair ? 2 : MAX(character, 1)};
}

bool token_is(struct token token, const char *text)
{
    return token.length == strlen(text) && strncasecmp(token.start, text, token.length) == 0;
}

char *token_name(struct token token)
{
    char *name = xcalloc(token.length + 1, 1), *end = name;
    for (size_t i = 0; i < token.length; i++) {
        const bool is_escaped = token.start[i] == '\\' && i + 1 < token.length;
        i += is_escaped;
        *end++ = token.start[i] == '@' && !is_escaped ? '/' : token.start[i];
    }
    return name;
}
