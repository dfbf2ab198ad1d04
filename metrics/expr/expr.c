#include "metrics/expr/expr.h"

#include <math.h>

void expr_free(expr *steps)
{
    VEC_EACH (step, steps)
        free(step->name);
    VEC_FREE(steps);
}

size_t expr_operand_count(enum expr_op op)
{
    return (size_t)(op >= EXPR_NEGATE) + (op >= EXPR_ADD) + (op >= EXPR_IF);
}

static bool is_true(double value)
{
    return value != 0 && !isnan(value);
}

static double remainder_of(double a, double b)
{
    const bool is_defined = fabs(a) < 0x1p63 && fabs(b) < 0x1p63 && fabs(b) >= 1;
    return is_defined ? (double)((int64_t)a % (int64_t)b) : NAN;
}

static double apply_to_known(enum expr_op op, double a, double b)
{
    // clang-format off
    switch (op) {
    case EXPR_ADD:       return a + b;
    case EXPR_SUBTRACT:  return a - b;
    case EXPR_MULTIPLY:  return a * b;
    case EXPR_DIVIDE:    return b == 0 ? NAN : a / b;
    case EXPR_RATIO:     return b == 0 ? 0 : a / b;
    case EXPR_REMAINDER: return remainder_of(a, b);
    case EXPR_LESS:      return a < b;
    case EXPR_GREATER:   return a > b;
    case EXPR_AT_MOST:   return a <= b;
    case EXPR_AT_LEAST:  return a >= b;
    case EXPR_EQUAL:     return a == b;
    case EXPR_AND:       return a != 0 && b != 0;
    case EXPR_XOR:       return (a != 0) != (b != 0);
    case EXPR_OR:        return a != 0 || b != 0;
    case EXPR_MIN:       return a < b ? a : b;
    case EXPR_MAX:       return a > b ? a : b;
    default:             return NAN;
    }
    // clang-format on
}

/* The result of an operation. NaN stands for "unknown", and spreads unless it cannot matter. */
static double expr_apply(enum expr_op op, double a, double b, double c)
{
    if (op == EXPR_NEGATE || op == EXPR_COPY)
        return op == EXPR_COPY ? a : -a;
    if (op == EXPR_IF)
        return isnan(b) ? NAN : (b != 0 ? a : c);
    if (!isnan(a) && !isnan(b))
        return apply_to_known(op, a, b);
    if (op == EXPR_OR && (is_true(a) || is_true(b)))
        return 1;
    return op == EXPR_AND && (a == 0 || b == 0) ? 0 : NAN;
}

static void fold_step(const expr *steps, struct expr_step *step)
{
    const size_t count = expr_operand_count(step->op);
    double values[3] = {NAN, NAN, NAN};
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        const struct expr_step *operand = &steps->items[step->operands[i]];
        known += operand->op == EXPR_NUMBER;
        values[i] = operand->op == EXPR_NUMBER ? operand->number : NAN;
    }
    const double result = expr_apply(step->op, values[0], values[1], values[2]);
    if (count && (known == count || !isnan(result))) {
        step->op = EXPR_NUMBER;
        step->number = result;
    } else if (step->op == EXPR_IF && !isnan(values[1])) {
        step->op = EXPR_COPY;
        step->operands[0] = step->operands[values[1] != 0 ? 0 : 2];
    }
}

void expr_fold(expr *steps, bool *is_needed)
{
    VEC_EACH (step, steps)
        fold_step(steps, step);
    for (size_t i = 0; i < steps->length; i++)
        is_needed[i] = i + 1 == steps->length;
    for (size_t i = steps->length; i-- > 0;)
        for (size_t k = 0; is_needed[i] && k < expr_operand_count(steps->items[i].op); k++)
            is_needed[steps->items[i].operands[k]] = true;
}

void expr_run(const expr *steps, const double *inputs, double *values)
{
    for (size_t i = 0; i < steps->length; i++) {
        const struct expr_step *step = &steps->items[i];
        const uint32_t *at = step->operands;
        if (step->op == EXPR_NUMBER)
            values[i] = step->number;
        else if (step->op == EXPR_NAME)
            values[i] = inputs[at[0]];
        else
            values[i] = expr_apply(step->op, values[at[0]], values[at[1]], values[at[2]]);
    }
}
