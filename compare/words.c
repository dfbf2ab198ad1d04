#include "compare/streams.h"

#include "util/buffer.h"
#include "util/text.h"

#define BLANKS " \t"
#define SHELL_ANYWHERE "|&;<>()$`*?[\n"
#define SHELL_AT_WORD_START "~#"
#define SHELL_IN_DOUBLE_QUOTES "$`"
#define ESCAPED_IN_DOUBLE_QUOTES "$`\"\\"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* The keywords and built-ins that no program stands for. */
#define SHELL_WORDS                                                                                \
    " ! . : { alias break case cd command continue eval exec exit export for getopts hash if "     \
    "read "                                                                                        \
    "readonly return set shift source times trap type ulimit umask unalias unset until wait "      \
    "while "

enum scan { SCAN_OK, SCAN_NEEDS_SHELL, SCAN_UNCLOSED };

static enum scan scan_quoted(const char **at, struct buffer *word)
{
    const char quote = *(*at)++;
    for (; **at != quote; ++*at) {
        if (!**at)
            return SCAN_UNCLOSED;
        if (quote == '"' && (strchr(SHELL_IN_DOUBLE_QUOTES, **at) || text_starts_with(*at, "\\\n")))
            return SCAN_NEEDS_SHELL;
        if (quote == '"' && **at == '\\' && (*at)[1] && strchr(ESCAPED_IN_DOUBLE_QUOTES, (*at)[1]))
            ++*at;
        buffer_append(word, *at, 1);
    }
    ++*at;
    return SCAN_OK;
}

static enum scan scan_word(const char **at, struct buffer *word)
{
    enum scan scan = strchr(SHELL_AT_WORD_START, **at) ? SCAN_NEEDS_SHELL : SCAN_OK;
    while (scan == SCAN_OK && **at && !strchr(BLANKS, **at)) {
        if (strchr(SHELL_ANYWHERE, **at) || text_starts_with(*at, "\\\n"))
            return SCAN_NEEDS_SHELL;
        if (**at == '\'' || **at == '"') {
            scan = scan_quoted(at, word);
            continue;
        }
        *at += **at == '\\' && (*at)[1];
        buffer_append(word, (*at)++, 1);
    }
    return scan;
}

static bool starts_with_shell_syntax(const char *text)
{
    const size_t name = strspn(text, NAME_CHARACTERS);
    AUTO_FREE char *first = xasprintf(" %.*s ", (int)strcspn(text, BLANKS), text);
    return (name && text[name] == '=') || strstr(SHELL_WORDS, first);
}

static enum scan split(const char *text, string_list *words)
{
    enum scan scan = starts_with_shell_syntax(text) ? SCAN_NEEDS_SHELL : SCAN_OK;
    while (scan == SCAN_OK && *text) {
        struct buffer word = {0};
        scan = scan_word(&text, &word);
        *VEC_PUSH(words) = buffer_release(&word);
        text += strspn(text, BLANKS);
    }
    return scan;
}

int words_of_command(const char *text, string_list *words, bool *under_shell, struct error *err)
{
    if (!text[strspn(text, BLANKS "\n")])
        return error_set(err, EINVAL, "a command to compare is empty");
    const enum scan scan = split(text + strspn(text, BLANKS), words);
    if (scan == SCAN_UNCLOSED)
        return error_set(err, EINVAL, "a quote is not closed in the command: %s", text);
    *under_shell = scan == SCAN_NEEDS_SHELL;
    if (*under_shell) {
        string_list_free(words);
        string_list_add(words, "/bin/sh");
        string_list_add(words, "-c");
        string_list_add(words, text);
    }
    *VEC_PUSH(words) = NULL;
    return 0;
}
