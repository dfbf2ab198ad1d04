/* expr.h - the expression language of metrics: perf's, plus <=, >= and ==.
 * An expression is a list of steps, each after its operands, so nothing but the parser recurses. */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

#define EXPR_NESTING_LIMIT 100
#define EXPR_LENGTH_LIMIT 65536
#define EXPR_CONVERTED_LENGTH_LIMIT (16 * EXPR_LENGTH_LIMIT)

enum expr_op {
    /* Without operands. All but a number have a name. */
    EXPR_NUMBER,
    EXPR_NAME, /* an event or a metric */
    EXPR_LITERAL,
    EXPR_HAS_EVENT,
    EXPR_SOURCE_COUNT,
    EXPR_CPUID,
    /* With one. */
    EXPR_NEGATE,
    EXPR_COPY,
    /* With two. */
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_REMAINDER,
    EXPR_LESS,
    EXPR_GREATER,
    EXPR_AT_MOST,
    EXPR_AT_LEAST,
    EXPR_EQUAL,
    EXPR_AND,
    EXPR_XOR,
    EXPR_OR,
    EXPR_MIN,
    EXPR_MAX,
    EXPR_RATIO,
    /* With three, in the order written: value, condition, other value. */
    EXPR_IF,
};

struct expr_step {
    enum expr_op op;
    uint32_t operands[3]; /* earlier steps */
    double number;
    char *name;    /* owned; without escapes, and with '/' for '@' */
    size_t offset; /* in the text */
};

/* The last step is the result. */
typedef VEC(struct expr_step) expr;

enum expr_dialect {
    EXPR_PERF,         /* a hyphen subtracts, unless it is escaped */
    EXPR_COMMAND_LINE, /* a hyphen between two letters or digits belongs to a name */
    EXPR_CONVERTED,    /* perf's, made from a vendor's formula with all its aliases written out */
};

/* After a failure, `*fault` is the offset in the text that is to blame. */
int expr_parse(const char *text, enum expr_dialect dialect, expr *steps, size_t *fault,
               struct error *err);
void expr_free(expr *steps);

size_t expr_operand_count(enum expr_op op);

/* Compute all that follows from numbers alone, and set `is_needed` for the steps on which the
 * result still depends. As in perf, `0 * x` still needs x. */
void expr_fold(expr *steps, bool *is_needed);

/* Fill in `values`, one for each step. A name's value is inputs[its first operand]. */
void expr_run(const expr *steps, const double *inputs, double *values);
