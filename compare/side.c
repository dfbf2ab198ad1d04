#include "compare/side.h"

#include <fnmatch.h>
#include <sys/param.h>

#include "util/text.h"

struct series *side_find(const struct side *side, const char *name)
{
    VEC_EACH (series, &side->series)
        if (text_equal(series->name, name))
            return series;
    return NULL;
}

struct series *side_add(struct side *side, const char *name, const char *unit, double so_far)
{
    struct series *series = VEC_PUSH(&side->series);
    *series = (struct series){.name = xstrdup(name), .unit = xstrdup(unit)};
    for (uint32_t run = 0; run < side->runs; run++)
        *VEC_PUSH(&series->values) = so_far;
    return series;
}

static char *with_slashes_for_dots(const char *name)
{
    char *path = xstrdup(name);
    for (char *dot = path; (dot = strchr(dot, '.'));)
        *dot = '/';
    return path;
}

/* A wildcard crosses no dot, and does not stand for the sum called "all". */
static bool pattern_covers(const char *pattern, const char *name)
{
    AUTO_FREE char *wanted = with_slashes_for_dots(pattern), *path = with_slashes_for_dots(name);
    const bool is_sum = text_ends_with(name, ".all") || strstr(name, ".all.");
    return fnmatch(wanted, path, FNM_PATHNAME) == 0 && (!is_sum || strstr(pattern, ".all."));
}

void side_add_implied(struct side *side, const char *name, const char *unit)
{
    VEC_EACH (pattern, &side->patterns)
        if (!side_find(side, name) && pattern_covers(*pattern, name))
            side_add(side, name, unit, 0)->hide_zero = true;
}

void side_keep_runs(struct side *side, uint32_t runs)
{
    side->runs = MIN(side->runs, runs);
    VEC_EACH (series, &side->series)
        series->values.length = side->runs;
}

void side_free(struct side *side)
{
    VEC_EACH (series, &side->series) {
        free(series->name);
        free(series->unit);
        free(series->reason);
        value_list_free(&series->values);
    }
    VEC_FREE(&side->series);
    string_list_free(&side->patterns);
    free(side->name);
    free(side->command);
    free(side->recording);
}
