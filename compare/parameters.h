/* parameters.h - the parameters of a scan. A point is one value of each; the first varies fastest.
 */
#pragma once

#include "compare/settings.h"

/* Values are numbers only if the number gives back the text: 1.10 beside 1.9 is a version. */
enum parameter_type { PARAMETER_TEXT, PARAMETER_INTEGER, PARAMETER_REAL };

struct parameter {
    char *name;
    string_list values;
    enum parameter_type type;
    uint32_t decimals; /* that all values have; 0 if each is as short as it can be */
    uint32_t stride;   /* the points from one value to the next */
};

typedef VEC(struct parameter) parameter_list;

/* Fails if there would be more than MOST_SIDES points. */
int parameters_parse(parameter_list *parameters, const struct compare_settings *settings,
                     struct error *err);
void parameters_free(parameter_list *parameters);

/* 1 without any parameter. */
uint32_t parameters_count_points(const parameter_list *parameters);
const char *parameter_value(const struct parameter *parameter, uint32_t point);

/* Whether `text`, which may be NULL, holds its {NAME}. */
bool parameter_is_in(const struct parameter *parameter, const char *text);
/* A copy of `text` with each {NAME} replaced. Other braces stay. NULL for NULL. */
char *parameters_fill_in(const parameter_list *parameters, uint32_t point, const char *text);
