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

static enum scan scan_quoted(const char **at, struct buffer *word, bool may_need_shell)
{
    const char quote = *(*at)++;
    for (; **at != quote; ++*at) {
        if (!**at)
            return SCAN_UNCLOSED;
        if (may_need_shell && quote == '"' &&
            (strchr(SHELL_IN_DOUBLE_QUOTES, **at) || text_starts_with(*at, "\\\n")))
            return SCAN_NEEDS_SHELL;
        if (quote == '"' && **at == '\\' && (*at)[1] && strchr(ESCAPED_IN_DOUBLE_QUOTES, (*at)[1]))
            ++*at;
        buffer_append(word, *at, 1);
    }
    ++*at;
    return SCAN_OK;
}

static enum scan scan_word(const char **at, struct buffer *word, bool may_need_shell)
{
    enum scan scan =
        may_need_shell && strchr(SHELL_AT_WORD_START, **at) ? SCAN_NEEDS_SHELL : SCAN_OK;
    while (scan == SCAN_OK && **at && !strchr(BLANKS, **at)) {
        if (may_need_shell && (strchr(SHELL_ANYWHERE, **at) || text_starts_with(*at, "\\\n")))
            return SCAN_NEEDS_SHELL;
        if (**at == '\'' || **at == '"') {
            scan = scan_quoted(at, word, may_need_shell);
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

static enum scan split(const char *text, string_list *words, bool may_need_shell)
{
    text += strspn(text, BLANKS);
    enum scan scan = may_need_shell && starts_with_shell_syntax(text) ? SCAN_NEEDS_SHELL : SCAN_OK;
    while (scan == SCAN_OK && *text) {
        AUTO_BUFFER struct buffer word = {0};
        scan = scan_word(&text, &word, may_need_shell);
        string_list_add(words, buffer_text(&word));
        text += strspn(text, BLANKS);
    }
    return scan;
}

static int run_under(const char *shell, const char *text, string_list *words, struct error *err)
{
    string_list_free(words);
    if (split(shell, words, false) != SCAN_OK || !words->length)
        return error_set(err, EINVAL, "--shell takes a program and its options, not '%s'", shell);
    string_list_add(words, "-c");
    string_list_add(words, text);
    return 0;
}

int words_of_command(const char *text, const char *asked, string_list *words, const char **shell,
                     struct error *err)
{
    if (!text[strspn(text, BLANKS "\n")])
        return error_set(err, EINVAL, "a command to compare is empty");
    const bool splits = !asked || text_equal(asked, "none");
    const enum scan scan = splits ? split(text, words, !asked) : SCAN_NEEDS_SHELL;
    if (scan == SCAN_UNCLOSED)
        return error_set(err, EINVAL, "a quote is not closed in the command: %s", text);
    *shell = NULL;
    if (scan == SCAN_NEEDS_SHELL) {
        *shell = asked && !text_equal(asked, "default") ? asked : DEFAULT_SHELL;
        TRY(run_under(*shell, text, words, err));
    }
    *VEC_PUSH(words) = NULL;
    return 0;
}
