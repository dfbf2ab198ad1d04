/* parse.c - from text to steps, by precedence climbing. Each parse_* leaves its result last. */
#include <math.h>

#include "metrics/expr/token.h"
#include "util/text.h"

struct parser {
    const char *text;
    enum expr_dialect dialect;
    struct token token; /* the next one; after a failure, the fault */
    uint32_t depth;
    expr *steps;
    struct error *err;
};

static const struct binary {
    char sign[3];
    uint8_t precedence;
    enum expr_op op;
} binaries[] = {
    {"|", 1, EXPR_OR},        {"^", 2, EXPR_XOR},      {"&", 3, EXPR_AND},
    {"<", 4, EXPR_LESS},      {">", 4, EXPR_GREATER},  {"<=", 4, EXPR_AT_MOST},
    {">=", 4, EXPR_AT_LEAST}, {"==", 4, EXPR_EQUAL},   {"+", 5, EXPR_ADD},
    {"-", 5, EXPR_SUBTRACT},  {"*", 6, EXPR_MULTIPLY}, {"/", 6, EXPR_DIVIDE},
    {"%", 6, EXPR_REMAINDER},
};

static const struct function {
    char name[20];
    enum expr_op op;
} functions[] = {
    {"min", EXPR_MIN},
    {"max", EXPR_MAX},
    {"d_ratio", EXPR_RATIO},
    {"has_event", EXPR_HAS_EVENT},
    {"source_count", EXPR_SOURCE_COUNT},
    {"strcmp_cpuid_str", EXPR_CPUID},
};

static int parse_choice(struct parser *parser);

static struct token following(const struct parser *parser)
{
    return token_read(parser->token.start + parser->token.length, parser->dialect);
}

static bool accept(struct parser *parser, const char *word)
{
    const bool found = token_is(parser->token, word);
    if (found)
        parser->token = following(parser);
    return found;
}

static int refuse(const struct parser *parser, const char *expected)
{
    if (parser->token.kind == TOKEN_END)
        return error_set(parser->err, EINVAL, "%s is missing at the end", expected);
    return error_set(parser->err, EINVAL, "expected %s, not '%.*s'", expected,
                     (int)parser->token.length, parser->token.start);
}

static int expect(struct parser *parser, const char *word)
{
    AUTO_FREE char *quoted = xasprintf("'%s'", word);
    return accept(parser, word) ? 0 : refuse(parser, quoted);
}

static uint32_t last_step(const struct parser *parser)
{
    return (uint32_t)parser->steps->length - 1;
}

static void add_operation(struct parser *parser, enum expr_op op, uint32_t a, uint32_t b,
                          uint32_t c)
{
    *VEC_PUSH(parser->steps) = (struct expr_step){.op = op, .operands = {a, b, c}};
}

/* Make a step of the next token. */
static int add_leaf(struct parser *parser, enum expr_op op)
{
    struct expr_step *step = VEC_PUSH(parser->steps);
    *step = (struct expr_step){.op = op,
                               .name = token_name(parser->token),
                               .offset = (size_t)(parser->token.start - parser->text)};
    if (op == EXPR_NUMBER)
        step->number = strtod(step->name, NULL);
    if (isinf(step->number))
        return error_set(parser->err, EINVAL, "the number %s is too large", step->name);
    parser->token = following(parser);
    return 0;
}

static int parse_nested(struct parser *parser, int (*parse)(struct parser *))
{
    if (++parser->depth > EXPR_NESTING_LIMIT)
        return error_set(parser->err, E2BIG, "the expression is nested more than %d deep",
                         EXPR_NESTING_LIMIT);
    TRY(parse(parser));
    parser->depth--;
    return 0;
}

static int parse_arguments(struct parser *parser, enum expr_op op)
{
    if (!expr_operand_count(op))
        return parser->token.kind == TOKEN_NAME ? add_leaf(parser, op) : refuse(parser, "a name");
    TRY(parse_nested(parser, parse_choice));
    const uint32_t first = last_step(parser);
    TRY(expect(parser, ","));
    TRY(parse_nested(parser, parse_choice));
    add_operation(parser, op, first, last_step(parser), 0);
    return 0;
}

static int parse_call(struct parser *parser)
{
    AUTO_FREE char *name = token_name(parser->token);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
        if (accept(parser, functions[i].name)) {
            TRY(expect(parser, "("));
            TRY(parse_arguments(parser, functions[i].op));
            return expect(parser, ")");
        }
        suggestion_offer(&suggestion, functions[i].name);
    }
    error_format(parser->err, EINVAL, false, "unknown function '%s'", name);
    return *suggestion.best ? error_hint(parser->err, "did you mean '%s'?", suggestion.best)
                            : -EINVAL;
}

static int parse_value(struct parser *parser)
{
    const struct token token = parser->token;
    if (accept(parser, "-")) {
        TRY(parse_nested(parser, parse_value));
        add_operation(parser, EXPR_NEGATE, last_step(parser), 0, 0);
        return 0;
    }
    if (accept(parser, "(")) {
        TRY(parse_nested(parser, parse_choice));
        return expect(parser, ")");
    }
    if (token.kind == TOKEN_NUMBER || token_is(token, "NaN"))
        return add_leaf(parser, EXPR_NUMBER);
    if (token.kind == TOKEN_LITERAL)
        return add_leaf(parser, EXPR_LITERAL);
    if (token.kind != TOKEN_NAME || token_is(token, "if") || token_is(token, "else"))
        return refuse(parser, "a number, a name or '('");
    return token_is(following(parser), "(") ? parse_call(parser) : add_leaf(parser, EXPR_NAME);
}

static const struct binary *find_binary(struct token token)
{
    for (size_t i = 0; i < ARRAY_SIZE(binaries); i++)
        if (token_is(token, binaries[i].sign))
            return &binaries[i];
    return NULL;
}

/* Take the operators that bind more tightly than `above`. */
static int parse_binary(struct parser *parser, uint8_t above)
{
    TRY(parse_value(parser));
    for (const struct binary *binary;
         (binary = find_binary(parser->token)) && binary->precedence > above;) {
        const uint32_t left = last_step(parser);
        parser->token = following(parser);
        TRY(parse_binary(parser, binary->precedence));
        add_operation(parser, binary->op, left, last_step(parser), 0);
    }
    return 0;
}

static int parse_choice(struct parser *parser)
{
    TRY(parse_binary(parser, 0));
    if (!accept(parser, "if"))
        return 0;
    const uint32_t value = last_step(parser);
    TRY(parse_binary(parser, 0));
    const uint32_t condition = last_step(parser);
    TRY(expect(parser, "else"));
    TRY(parse_nested(parser, parse_choice));
    add_operation(parser, EXPR_IF, value, condition, last_step(parser));
    return 0;
}

int expr_parse(const char *text, enum expr_dialect dialect, expr *steps, size_t *fault,
               struct error *err)
{
    *fault = 0;
    const size_t limit =
        dialect == EXPR_CONVERTED ? EXPR_CONVERTED_LENGTH_LIMIT : EXPR_LENGTH_LIMIT;
    if (strnlen(text, limit + 1) > limit)
        return error_set(err, E2BIG, "the expression is longer than %zu bytes", limit);
    struct parser parser = {text, dialect, token_read(text, dialect), 0, steps, err};
    int result = parse_choice(&parser);
    if (result == 0 && parser.token.kind != TOKEN_END)
        result = refuse(&parser, "an operator");
    *fault = (size_t)(parser.token.start - text);
    return result;
}
