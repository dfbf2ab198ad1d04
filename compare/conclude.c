/* conclude.c - line up the sides' series by name, and work out each one's statistics. */
#include "compare/comparison.h"
#include "util/buffer.h"
#include "util/text.h"

/* Names that are left out for the same reason share a note. */
struct omission {
    char *reason;
    struct buffer names;
};

typedef VEC(struct omission) omission_list;

static void omit(omission_list *omissions, const char *name, const char *reason)
{
    VEC_EACH (omission, omissions) {
        if (text_equal(omission->reason, reason)) {
            buffer_printf(&omission->names, ", %s", name);
            return;
        }
    }
    struct omission *omission = VEC_PUSH(omissions);
    omission->reason = xstrdup(reason);
    buffer_append_text(&omission->names, name);
}

static void note_omissions(omission_list *omissions, note_list *notes)
{
    VEC_EACH (omission, omissions) {
        note_add(notes, NOTE_INFO, 0, "left out %s: %s", buffer_text(&omission->names),
                 omission->reason);
        buffer_free(&omission->names);
        free(omission->reason);
    }
    VEC_FREE(omissions);
}

enum section { NAMED_COUNTERS, METRICS, COUNTERS_OF_PATTERNS };

static enum section section_of(const struct series *series)
{
    if (series->kind != SERIES_COUNTER)
        return METRICS;
    return series->hide_zero ? COUNTERS_OF_PATTERNS : NAMED_COUNTERS;
}

static void list_section(const struct comparison *comparison, enum section section,
                         string_list *names)
{
    VEC_EACH (side, &comparison->sides)
        VEC_EACH (series, &side->series)
            if (section_of(series) == section && !string_list_has(names, series->name))
                string_list_add(names, series->name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The counters of patterns appear in an order that depends on which command ran first. */
static void list_names(const struct comparison *comparison, string_list *names)
{
    string_list_add(names, ELAPSED_NAME);
    string_list_add(names, CPU_TIME_NAME);
    string_list_add(names, PEAK_MEMORY_NAME);
    list_section(comparison, NAMED_COUNTERS, names);
    list_section(comparison, METRICS, names);
    const size_t ordered = names->length;
    list_section(comparison, COUNTERS_OF_PATTERNS, names);
    qsort(names->items + ordered, names->length - ordered, sizeof(char *), compare_names);
}

static const struct series *first_series(const struct comparison *comparison, const char *name)
{
    VEC_EACH (side, &comparison->sides) {
        const struct series *series = side_find(side, name);
        if (series)
            return series;
    }
    return NULL;
}

static void add_implied_zeros(struct comparison *comparison, const char *name)
{
    const struct series *model = first_series(comparison, name);
    if (!model || model->kind != SERIES_COUNTER)
        return;
    const char *unit = model->unit;
    VEC_EACH (side, &comparison->sides)
        side_add_implied(side, name, unit);
}

static bool decides(const struct comparison *comparison, const char *name)
{
    VEC_EACH (gate, &comparison->gates)
        if (text_equal(gate->name, name))
            return true;
    return text_equal(comparison_goal(comparison), name);
}

static struct side_result result_of(const struct comparison *comparison, size_t side,
                                    const char *name)
{
    struct side_result result = {.series = side_find(&comparison->sides.items[side], name)};
    result.summary = summary_of(result.series ? &result.series->values : &(value_list){0});
    result.mean = comparison_mean(comparison, name, side);
    result.change = comparison_between(comparison, name, 0, side, 0);
    return result;
}

/* A lone side, or sides that were interrupted early, have values to show but no change. */
static bool is_worth_showing(const struct comparison *comparison, const struct side_result *by_side)
{
    bool may_change = false, has_value = false;
    for (size_t side = 0; side < comparison->sides.length; side++) {
        if (by_side[side].change.known)
            return true;
        may_change |= side && comparison->sides.items[side].runs >= 2;
        has_value |= by_side[side].summary.count > 0;
    }
    return has_value && !(may_change && comparison->sides.items[0].runs >= 2);
}

static bool never_occurred(const struct comparison *comparison, const struct side_result *by_side)
{
    for (size_t side = 0; side < comparison->sides.length; side++) {
        const struct side_result *result = &by_side[side];
        if (result->series && (!result->series->hide_zero || result->summary.maximum > 0))
            return false;
    }
    return true;
}

static char *explain_absence(const struct comparison *comparison, const struct side_result *by_side)
{
    for (size_t i = 0; i < comparison->sides.length; i++) {
        const struct series *series = by_side[i].series;
        if (!series)
            return xasprintf("not counted for '%s'", comparison->sides.items[i].name);
        if (series->reason && !series->distorted)
            return xstrdup(series->reason);
        if (!text_equal(series->unit, by_side[0].series->unit))
            return xstrdup("the sides have different units");
    }
    return xstrdup("fewer than two runs gave a value");
}

static void add_quantity(struct comparison *comparison, const char *name, omission_list *omissions)
{
    const struct series *model = first_series(comparison, name);
    const bool is_wanted = decides(comparison, name);
    if (!model || (model->kind == SERIES_DETAIL && !is_wanted))
        return;
    /* Valgrind's own times would only distract. */
    if (comparison->is_simulated && model->distorted && !is_wanted &&
        !counter_name_is_simulated(name))
        return;
    struct side_result *by_side = xcalloc(comparison->sides.length, sizeof(*by_side));
    for (size_t side = 0; side < comparison->sides.length; side++)
        by_side[side] = result_of(comparison, side, name);
    const bool is_noise = !is_wanted && never_occurred(comparison, by_side);
    if (!is_noise && is_worth_showing(comparison, by_side)) {
        *VEC_PUSH(&comparison->quantities) =
            (struct quantity){model->name, model->unit, model->kind, by_side};
        return;
    }
    AUTO_FREE char *reason = explain_absence(comparison, by_side);
    if (!is_noise)
        omit(omissions, name, reason);
    free(by_side);
}

static void note_tails(const struct comparison *comparison, const struct quantity *quantity,
                       note_list *notes)
{
    if (!text_equal(quantity->name, ELAPSED_NAME) && !decides(comparison, quantity->name))
        return;
    for (enum change_method method = CHANGE_MEAN; method <= CHANGE_BOTH; method++) {
        AUTO_BUFFER struct buffer sides = {0};
        for (size_t side = 1; side < comparison->sides.length; side++) {
            const struct change *change = &quantity->by_side[side].change;
            if (change->has_tail && change->method == method)
                buffer_printf(&sides, "%s%s", sides.length ? ", " : "", side_label(side).text);
        }
        if (sides.length)
            note_add(notes, NOTE_INFO, 0,
                     "the mean %s of %s changed otherwise than its typical runs did, so %s",
                     quantity->name, buffer_text(&sides),
                     method == CHANGE_MEAN ? "the change shown is that of the mean"
                                           : "the interval spans both");
    }
}

/* Too few slow runs to prove anything are trimmed away, but must not go unmentioned. */
static void note_doubtful_passes(const struct comparison *comparison, const struct gate *gate,
                                 note_list *notes)
{
    for (size_t side = 1; side < comparison->sides.length; side++) {
        const double mean = comparison_change(comparison, gate->name, side).of_means.value;
        if (comparison_judge(comparison, gate, side) == VERDICT_PASS &&
            gate_judge(gate, (struct interval){mean, mean, mean}) == VERDICT_FAIL)
            note_add(notes, NOTE_WARNING, 0,
                     "the typical runs of %s pass '%s', but a few others put its mean past the "
                     "threshold; more runs would tell whether by chance",
                     side_label(side).text, gate->text);
    }
}

void comparison_conclude(struct comparison *comparison, note_list *notes)
{
    AUTO(string_list_free) string_list names = {0};
    omission_list omissions = {0};
    list_names(comparison, &names);
    VEC_EACH (name, &names)
        add_implied_zeros(comparison, *name);
    VEC_EACH (name, &names)
        add_quantity(comparison, *name, &omissions);
    note_omissions(&omissions, notes);
    if (comparison->parameters.length)
        scan_rank(comparison);
    VEC_EACH (quantity, &comparison->quantities)
        note_tails(comparison, quantity, notes);
    VEC_EACH (gate, &comparison->gates)
        note_doubtful_passes(comparison, gate, notes);
}
