/* text.h - look at and clean strings that come from users, threads and files. */
#pragma once

#include <string.h>

#include "util/alloc.h"

static inline bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);

/* Some editors start a UTF-8 file with one. */
const char *text_skip_byte_order_mark(const char *text);

/* A variable's value, unless it is absent or empty, or cstat runs with a file's privilege. */
const char *text_from_environment(const char *name, const char *fallback);

/* Cut white space from both ends, in place. */
char *text_trim(char *text);

/* A copy with its ASCII letters in lower case. */
NEVER_NULL char *text_lower_case(const char *text);

/* Append the pieces between separators, empty ones too. */
void text_split(const char *text, char separator, string_list *pieces);

/* The same for the lines of a file, whatever ends them, and without its byte-order mark. */
void text_split_lines(const char *text, string_list *lines);

/* A list between commas from one that also has line ends, as "$(cat FILE)" gives it. Empty lines
 * and those that start with # are left out. The caller frees the result. */
NEVER_NULL char *text_list_from_lines(const char *text);

/* The words of a NULL-ended list, with a space between them. The caller frees the result. */
NEVER_NULL char *text_join_words(char *const *words);

/* Decode the UTF-8 character at `text`. Returns its length, or 0 if it is not valid. */
size_t text_decode_utf8(const char *text, uint32_t *code_point);

/* Whether a terminal would act on this character rather than show it. */
bool text_is_control(uint32_t code_point);

/* Whether `text` is valid UTF-8 without control characters. */
bool text_is_printable(const char *text);

/* A copy in which control characters and invalid UTF-8 are written as \xNN. */
NEVER_NULL char *text_printable(const char *text);

/* The number of cells that it takes in a terminal. */
size_t text_width(const char *text);

/* Finds the nearest name to a mistyped one: start with {.typed = ...} and offer each name. */
struct suggestion {
    const char *typed;
    char best[128]; /* empty while nothing is near */
    size_t distance;
};
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
