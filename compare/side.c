#include "compare/side.h"

#include <fnmatch.h>
#include <sys/param.h>

#include "util/text.h"

struct side_label side_label(size_t index)
{
    struct side_label label = {""};
    for (size_t rest = index + 1; rest; rest = (rest - 1) / 26) {
        memmove(label.text + 1, label.text, sizeof(label.text) - 2);
        label.text[0] = (char)('A' + (rest - 1) % 26);
    }
    return label;
}

uint32_t side_count_failed(const struct side *side)
{
    uint32_t count = 0;
    VEC_EACH (end, &side->ends)
        count += end->failed;
    return count;
}

uint32_t side_count_cut(const struct side *side)
{
    uint32_t count = 0;
    VEC_EACH (end, &side->ends)
        count += end->was_cut || end->lacks_entries;
    return count;
}

struct series *side_find(const struct side *side, const char *name)
{
    VEC_EACH (series, &side->series)
        if (text_equal(series->name, name))
            return series;
    return NULL;
}

bool series_is_timing(const char *name, const char *unit)
{
    AUTO_FREE char *lower = text_lower_case(name);
    return text_equal(unit, "ns") || text_equal(unit, "msec") || text_equal(unit, "s") ||
           text_ends_with(unit, "/sec") || strstr(lower, "cycle") || strstr(lower, "clk") ||
           strstr(lower, "slots");
}

struct series *side_add(struct side *side, const char *name, const char *unit, double so_far)
{
    struct series *series = VEC_PUSH(&side->series);
    *series = (struct series){.name = xstrdup(name), .unit = xstrdup(unit)};
    series->is_timing = series_is_timing(name, unit);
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
    side->ends.length = side->runs = MIN(side->runs, runs);
    VEC_EACH (series, &side->series)
        series->values.length = side->runs;
}

void side_free(struct side *side)
{
    VEC_EACH (series, &side->series) {
        free(series->name);
        free(series->unit);
        free(series->reason);
        free(series->mismatch);
        string_list_free(&series->inputs);
        value_list_free(&series->values);
    }
    VEC_FREE(&side->series);
    VEC_FREE(&side->ends);
    function_counts_free(&side->functions);
    condition_list_free(&side->conditions);
    string_list_free(&side->patterns);
    free(side->name);
    free(side->command);
    free(side->recording);
}
