#include "compare/parameters.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "util/buffer.h"
#include "util/number.h"
#include "util/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS "_-."
#define MOST_DIGITS 15 /* that a double gives back */

enum bound { BOUND_MIN, BOUND_MAX, BOUND_STEP, BOUNDS };

/* Decimals are counted in units of the last place, so that ten steps of 0.1 reach 1 exactly. */
struct range {
    int64_t bounds[BOUNDS];
    uint32_t decimals;
};

static uint32_t decimals_of(const char *number)
{
    const char *point = strchr(number, '.');
    return point ? (uint32_t)strlen(point + 1) : 0;
}

static bool parse_decimal(const char *text, uint32_t decimals, int64_t *units)
{
    const char *whole = text + (*text == '-' || *text == '+');
    const size_t before = strspn(whole, DIGITS);
    const char *fraction = whole + before + (whole[before] == '.');
    const size_t after = strspn(fraction, DIGITS);
    if (fraction[after] || !(before + after) || before + decimals > MOST_DIGITS)
        return false;
    *units = 0;
    for (size_t i = 0; i < before; i++)
        *units = *units * 10 + (whole[i] - '0');
    for (size_t i = 0; i < decimals; i++)
        *units = *units * 10 + (i < after ? fraction[i] - '0' : 0);
    *units = *text == '-' ? -*units : *units;
    return true;
}

static char *format_decimal(int64_t units, uint32_t decimals)
{
    AUTO_FREE char *digits = xasprintf("%0*" PRId64, (int)decimals + 1, imaxabs(units));
    const size_t whole = strlen(digits) - decimals;
    return xasprintf("%s%.*s%s%s", units < 0 ? "-" : "", (int)whole, digits, decimals ? "." : "",
                     digits + whole);
}

static int parse_range(struct range *range, const struct parameter_request *request,
                       const char *step, struct error *err)
{
    const char *name = request->words[0];
    const char *const texts[BOUNDS] = {request->words[1], request->words[2], step ? step : "1"};
    for (enum bound bound = 0; bound < BOUNDS; bound++)
        range->decimals = MAX(range->decimals, decimals_of(texts[bound]));
    for (enum bound bound = 0; bound < BOUNDS; bound++) {
        if (parse_decimal(texts[bound], range->decimals, &range->bounds[bound]))
            continue;
        error_format(err, EINVAL, false, "-P %s: '%s' is not a decimal number of at most %d digits",
                     name, texts[bound], MOST_DIGITS);
        return error_hint(err, "the form is -P NAME MIN MAX; -L NAME a,b,c takes any values");
    }
    if (!step && range->decimals)
        return error_set(err, EINVAL, "-P %s: a range with decimals needs --parameter-step-size",
                         name);
    if (range->bounds[BOUND_STEP] <= 0)
        return error_set(err, EINVAL, "--parameter-step-size must be above 0, not %s", step);
    if (range->bounds[BOUND_MIN] > range->bounds[BOUND_MAX])
        return error_set(err, EINVAL, "-P %s: the range from %s to %s is empty", name,
                         texts[BOUND_MIN], texts[BOUND_MAX]);
    return 0;
}

static int add_range(struct parameter *parameter, const struct parameter_request *request,
                     const char *step, struct error *err)
{
    struct range range = {0};
    TRY(parse_range(&range, request, step, err));
    const int64_t *bounds = range.bounds;
    const int64_t count = (bounds[BOUND_MAX] - bounds[BOUND_MIN]) / bounds[BOUND_STEP] + 1;
    if (count > MOST_SIDES)
        return error_set(err, E2BIG, "-P %s has %" PRId64 " values, and compare takes at most %d",
                         parameter->name, count, MOST_SIDES);
    for (int64_t i = 0; i < count; i++)
        *VEC_PUSH(&parameter->values) =
            format_decimal(bounds[BOUND_MIN] + i * bounds[BOUND_STEP], range.decimals);
    return 0;
}

/* A backslash takes the meaning from a comma or another backslash. A value may be empty. */
static int add_list(struct parameter *parameter, const char *list, struct error *err)
{
    if (!*list)
        return error_set(err, EINVAL, "-L %s: the list of values is empty", parameter->name);
    for (const char *at = list;; at++) {
        struct buffer value = {0};
        for (; *at && *at != ','; at++) {
            at += *at == '\\' && (at[1] == ',' || at[1] == '\\');
            buffer_append(&value, at, 1);
        }
        *VEC_PUSH(&parameter->values) = buffer_release(&value);
        if (!*at)
            return 0;
    }
}

/* With 0 decimals, whether each value is the shortest form of its number. */
static bool all_read_back(const string_list *values, uint32_t decimals)
{
    VEC_EACH (value, values) {
        double number = 0;
        if (!number_parse_real(*value, &number) || strlen(*value) > MOST_DIGITS + 2)
            return false;
        AUTO_FREE char *again = decimals ? xasprintf("%.*f", (int)decimals, number)
                                         : xasprintf("%.*g", MOST_DIGITS, number);
        if (!text_equal(again, *value) || text_equal(again, "-0"))
            return false;
    }
    return true;
}

static void choose_type(struct parameter *parameter)
{
    const uint32_t decimals = decimals_of(parameter->values.items[0]);
    if (decimals && all_read_back(&parameter->values, decimals))
        parameter->decimals = decimals;
    else if (!all_read_back(&parameter->values, 0))
        return;
    parameter->type = PARAMETER_INTEGER;
    VEC_EACH (value, &parameter->values)
        if (strpbrk(*value, ".e"))
            parameter->type = PARAMETER_REAL;
}

static int check_name(const parameter_list *parameters, const char *name, struct error *err)
{
    if (!*name || name[strspn(name, NAME_CHARACTERS)])
        return error_set(err, EINVAL,
                         "a parameter's name is made of letters, digits and _ - . unlike '%s'",
                         name);
    VEC_EACH (parameter, parameters)
        if (text_equal(parameter->name, name))
            return error_set(err, EINVAL, "the parameter '%s' is given twice", name);
    return 0;
}

static int check_steps(const struct compare_settings *settings, struct error *err)
{
    size_t ranges = 0;
    VEC_EACH (request, &settings->parameters)
        ranges += request->is_range;
    if (settings->steps.length && !ranges)
        return error_set(err, EINVAL, "--parameter-step-size needs -P");
    if (settings->steps.length > 1 && settings->steps.length != ranges)
        return error_set(err, EINVAL,
                         "--parameter-step-size is given %zu times: give it once, or once for "
                         "each -P",
                         settings->steps.length);
    return 0;
}

int parameters_parse(parameter_list *parameters, const struct compare_settings *settings,
                     struct error *err)
{
    const string_list *steps = &settings->steps;
    size_t ranges = 0;
    TRY(check_steps(settings, err));
    VEC_EACH (request, &settings->parameters) {
        const char *step = steps->length ? steps->items[MIN(ranges, steps->length - 1)] : NULL;
        const uint32_t stride = parameters_count_points(parameters);
        TRY(check_name(parameters, request->words[0], err));
        struct parameter *parameter = VEC_PUSH(parameters);
        *parameter = (struct parameter){xstrdup(request->words[0]), .stride = stride};
        TRY(request->is_range ? add_range(parameter, request, step, err)
                              : add_list(parameter, request->words[1], err));
        if (parameter->values.length * stride > MOST_SIDES)
            return error_set(err, E2BIG,
                             "with '%s' the parameters have %zu combinations, and compare takes "
                             "at most %d",
                             parameter->name, parameter->values.length * stride, MOST_SIDES);
        choose_type(parameter);
        ranges += request->is_range;
    }
    return 0;
}

void parameters_free(parameter_list *parameters)
{
    VEC_EACH (parameter, parameters) {
        free(parameter->name);
        string_list_free(&parameter->values);
    }
    VEC_FREE(parameters);
}

uint32_t parameters_count_points(const parameter_list *parameters)
{
    uint32_t points = 1;
    VEC_EACH (parameter, parameters)
        points *= (uint32_t)parameter->values.length;
    return points;
}

const char *parameter_value(const struct parameter *parameter, uint32_t point)
{
    return parameter->values.items[point / parameter->stride % parameter->values.length];
}

bool parameter_is_in(const struct parameter *parameter, const char *text)
{
    AUTO_FREE char *placeholder = xasprintf("{%s}", parameter->name);
    return text && strstr(text, placeholder);
}

static const struct parameter *find_placeholder(const parameter_list *parameters, const char *at)
{
    VEC_EACH (parameter, parameters)
        if (*at == '{' && text_starts_with(at + 1, parameter->name) &&
            at[1 + strlen(parameter->name)] == '}')
            return parameter;
    return NULL;
}

/* In one pass, so that a value which looks like a placeholder stays as it is. */
char *parameters_fill_in(const parameter_list *parameters, uint32_t point, const char *text)
{
    struct buffer filled = {0};
    if (!text)
        return NULL;
    while (*text) {
        const struct parameter *parameter = find_placeholder(parameters, text);
        if (parameter)
            buffer_append_text(&filled, parameter_value(parameter, point));
        else
            buffer_append(&filled, text, 1);
        text += parameter ? strlen(parameter->name) + strlen("{}") : 1;
    }
    AUTO_FREE char *roomy = buffer_release(&filled);
    return xstrdup(roomy);
}
