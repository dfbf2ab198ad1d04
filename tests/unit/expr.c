/* The expression language: precedence, unknown values, names and folding. */
#include <math.h>

#include "metrics/expr/expr.h"
#include "tests/unit/unit.h"
#include "util/buffer.h"

#define X 3.0

static void parse(const char *text, enum expr_dialect dialect, expr *steps)
{
    struct error err;
    if (expr_parse(text, dialect, steps, &(size_t){0}, &err) < 0)
        fail_msg("%s: %s", text, err.what);
}

/* Every name is X. */
static double evaluate(const char *text, bool folded)
{
    AUTO(expr_free) expr steps = {0};
    parse(text, EXPR_PERF, &steps);
    AUTO_FREE bool *is_needed = xcalloc(steps.length, sizeof(bool));
    AUTO_FREE double *values = xcalloc(steps.length, sizeof(double));
    if (folded)
        expr_fold(&steps, is_needed);
    expr_run(&steps, &(double){X}, values);
    return values[steps.length - 1];
}

static void assert_value(const char *text, double expected)
{
    for (int folded = 0; folded < 2; folded++) {
        const double value = evaluate(text, folded);
        if (isnan(expected) ? !isnan(value) : value != expected)
            fail_msg("%s is %g, not %g", text, value, expected);
    }
}

static void operators_have_perfs_meaning(void **state)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + 2 * x", 7},
        {"10 - x - 2", 5},
        {"12 / x / 2", 2},
        {"-x * -2", 6},
        {"7.9 % 3.9", 1},
        {"-7 % x", -1},
        {".5 + 1e1 + 25e-2 + 1E+1", 20.75},
        {"1 + 1 < x", 1},
        {"x > 3", 0},
        {"x >= 3", 1},
        {"x <= 2", 0},
        {"x == 1 + 2", 1},
        {"1 | 1 ^ 1", 1},
        {"1 ^ 1 & 0", 1},
        {"x & 4", 1},
        {"x ^ 1", 0},
        {"0 & 0 < 1", 0},
        {"1 if 0 else 2 if x else 4", 2},
        {"1 + 1 if 0 | x else 5", 2},
        {"min(x, 2) + max(x, 2)", 5},
        {"d_ratio(x, 0)", 0},
        {"d_ratio(x, 2)", 1.5},
        {"x / 0", NAN},
        {"x % 0", NAN},
        {"1e300 % 2", NAN},
        {"NaN < x", NAN},
        {"max(NaN, x)", NAN},
        {"d_ratio(NaN, 0)", NAN},
        {"x | NaN", 1},
        {"NaN | 0", NAN},
        {"NaN & 0", 0},
        {"x & NaN", NAN},
        {"1 if NaN else 2", NAN},
        {"x if 1 else NaN", 3},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_value(cases[i].text, cases[i].value);
}

/* `expected` has the names that remain after folding, each followed by a space. */
static void assert_names(const char *text, enum expr_dialect dialect, const char *expected)
{
    AUTO(expr_free) expr steps = {0};
    AUTO_BUFFER struct buffer names = {0};
    parse(text, dialect, &steps);
    AUTO_FREE bool *is_needed = xcalloc(steps.length, sizeof(bool));
    expr_fold(&steps, is_needed);
    for (size_t i = 0; i < steps.length; i++)
        if (is_needed[i] && steps.items[i].op == EXPR_NAME)
            buffer_printf(&names, "%s ", steps.items[i].name);
    assert_string_equal(buffer_text(&names), expected);
}

static void names_follow_the_dialect(void **state)
{
    assert_names("a-b + c\\-d", EXPR_PERF, "a b c-d ");
    assert_names("a-b - c -d- e", EXPR_COMMAND_LINE, "a-b c d e ");
    assert_names("cpu@a.b\\,c\\=1@k-x:u", EXPR_PERF, "cpu/a.b,c=1/k x:u ");
    assert_names("min(cpu@a=1,b@,1e-3)", EXPR_COMMAND_LINE, "cpu/a=1,b/ ");
    assert_names("0x41 + 4k_alias", EXPR_PERF, "0x41 4k_alias ");
}

static void folding_drops_only_what_cannot_matter(void **state)
{
    assert_names("a if 1 > 2 else b if c else d", EXPR_PERF, "b c d ");
    assert_names("(1 | a) + (b & 0) + (0 | c) + 0 * slots", EXPR_PERF, "c slots ");
}

static void append_random(struct buffer *text, unsigned *seed, int depth)
{
    static const char *const leaves[] = {"0", "1", "2.5", "x", "NaN"};
    static const char *const signs[] = {"+",  "-",  "*", "/", "%", "<",
                                        ">=", "==", "&", "|", "^", "if"};
    if (!depth || rand_r(seed) % 4 == 0) {
        buffer_append_text(text, leaves[rand_r(seed) % ARRAY_SIZE(leaves)]);
        return;
    }
    const char *sign = signs[rand_r(seed) % ARRAY_SIZE(signs)];
    buffer_append_text(text, "(");
    append_random(text, seed, depth - 1);
    buffer_printf(text, " %s ", sign);
    append_random(text, seed, depth - 1);
    if (*sign == 'i') {
        buffer_append_text(text, " else ");
        append_random(text, seed, depth - 1);
    }
    buffer_append_text(text, ")");
}

static void folding_never_changes_a_value(void **state)
{
    unsigned seed = 4;
    for (int i = 0; i < 3000; i++) {
        AUTO_BUFFER struct buffer text = {0};
        append_random(&text, &seed, 4);
        assert_value(buffer_text(&text), evaluate(buffer_text(&text), false));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_have_perfs_meaning),
        cmocka_unit_test(names_follow_the_dialect),
        cmocka_unit_test(folding_drops_only_what_cannot_matter),
        cmocka_unit_test(folding_never_changes_a_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
