/* token.h - the words of an expression. */
#pragma once

#include "metrics/expr/expr.h"

enum token_kind { TOKEN_END, TOKEN_NUMBER, TOKEN_NAME, TOKEN_LITERAL, TOKEN_SIGN };

struct token {
    enum token_kind kind;
    const char *start;
    size_t length;
};

/* The first token of `text`. A character that starts nothing else is a sign. */
struct token token_read(const char *text, enum expr_dialect dialect);

/* Whether it is this sign or word, in any case. */
bool token_is(struct token token, const char *text);

/* The event or metric that a name stands for. The caller frees it. */
NEVER_NULL char *token_name(struct token token);
