/* Parse an expression in both dialects; folding it must not change its value. */
#include <math.h>
#include <string.h>

#include "metrics/expr/expr.h"
#include "tests/fuzz/fuzz.h"

static double run(const expr *steps)
{
    AUTO_FREE double *values = xcalloc(steps->length, sizeof(double));
    expr_run(steps, &(double){3}, values);
    return values[steps->length - 1];
}

static void check(const char *text, enum expr_dialect dialect)
{
    AUTO(expr_free) expr steps = {0};
    struct error err;
    size_t fault = 0;
    if (expr_parse(text, dialect, &steps, &fault, &err) < 0) {
        error_point_at(&err, text, fault);
        return;
    }
    AUTO_FREE bool *is_needed = xcalloc(steps.length, sizeof(bool));
    const double plain = run(&steps);
    expr_fold(&steps, is_needed);
    const double folded = run(&steps);
    if (plain != folded && !(isnan(plain) && isnan(folded)))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = xcalloc(size + 1, 1);
    memcpy(text, data, size);
    check(text, EXPR_PERF);
    check(text, EXPR_COMMAND_LINE);
    return 0;
}
