#include "aggr/compare/comparison.h"

#include <sys/param.h>

#include "aggr/compare/schedule.h"
#include "util/text.h"

bool comparison_is_paired(const struct comparison *comparison, size_t side)
{
    return !comparison->sides.items[0].recording && !comparison->sides.items[side].recording;
}

bool comparison_name_means(const char *typed, const char *name)
{
    if (!text_starts_with(name, typed))
        return false;
    const char *rest = name + strlen(typed);
    return !*rest || text_equal(rest, strpbrk(typed, ":/") ? "u" : ":u") || text_equal(rest, ":u");
}

static int refuse_unknown(const struct side *side, const struct gate *gate, struct error *err)
{
    struct suggestion near = {.typed = gate->name};
    VEC_EACH (series, &side->series)
        suggestion_offer(&near, series->name);
    error_format(err, ENOENT, false, "--fail-if '%s': '%s' has no counter or metric named '%s'",
                 gate->text, side->name, gate->name);
    if (*near.best)
        return error_hint(err, "did you mean '%s'?", near.best);
    return error_hint(err, "it takes the names in the first column of a comparison; "
                           "elapsed time is " ELAPSED_NAME);
}

/* A gate that could never fail must not pass for one that does not. */
static int check_gate_on(const struct side *side, const struct gate *gate, struct error *err)
{
    const struct series *series = side_find(side, gate->name);
    if (!series)
        return refuse_unknown(side, gate, err);
    if (!series->reason && !series->distorted)
        return 0;
    error_format(err, ENOTSUP, false, "--fail-if '%s' cannot be judged: %s is %s for '%s'",
                 gate->text, gate->name, series->distorted ? "distorted" : "not counted",
                 side->name);
    return series->reason ? error_hint(err, "%s", series->reason) : error_result(err);
}

static void complete_name(const struct side *baseline, struct gate *gate)
{
    VEC_EACH (series, &baseline->series) {
        if (side_find(baseline, gate->name) || !comparison_name_means(gate->name, series->name))
            continue;
        free(gate->name);
        gate->name = xstrdup(series->name);
    }
}

static const char *unit_on_any_side(const struct comparison *comparison, const char *name)
{
    VEC_EACH (side, &comparison->sides) {
        const struct series *series = side_find(side, name);
        if (series)
            return series->unit;
    }
    return "";
}

int comparison_bind_gates(struct comparison *comparison, struct error *err)
{
    VEC_EACH (gate, &comparison->gates) {
        complete_name(&comparison->sides.items[0], gate);
        VEC_EACH (side, &comparison->sides) {
            if (side->recording)
                side_add_implied(side, gate->name, unit_on_any_side(comparison, gate->name));
            TRY(check_gate_on(side, gate, err));
        }
    }
    return 0;
}

/* A recording cannot be given more runs, so two of them are as clear as they will get. */
static bool is_clear(const struct comparison *comparison, const char *name, const struct gate *gate)
{
    const struct side *sides = comparison->sides.items;
    const struct series *baseline = side_find(&sides[0], name);
    for (size_t i = 1; baseline && !baseline->reason && i < comparison->sides.length; i++) {
        const struct series *other = side_find(&sides[i], name);
        if (!other || other->reason || (sides[0].recording && sides[i].recording))
            continue;
        const struct change change =
            change_between(&baseline->values, &other->values, comparison_is_paired(comparison, i),
                           &comparison->logarithms);
        if (!schedule_change_is_clear(&change, gate))
            return false;
    }
    return true;
}

bool comparison_is_clear(const struct comparison *comparison)
{
    VEC_EACH (gate, &comparison->gates)
        if (!is_clear(comparison, gate->name, gate))
            return false;
    return comparison->gates.length ||
           (is_clear(comparison, ELAPSED_NAME, NULL) && is_clear(comparison, CPU_TIME_NAME, NULL));
}

const struct quantity *comparison_find(const struct comparison *comparison, const char *name)
{
    VEC_EACH (quantity, &comparison->quantities)
        if (text_equal(quantity->name, name))
            return quantity;
    return NULL;
}

struct change comparison_change(const struct comparison *comparison, const char *name, size_t side)
{
    const struct quantity *quantity = comparison_find(comparison, name);
    return quantity ? quantity->by_side[side].change : (struct change){0};
}

int comparison_check_gates(const struct comparison *comparison, struct error *err)
{
    VEC_EACH (gate, &comparison->gates) {
        VEC_EACH (side, &comparison->sides)
            TRY(check_gate_on(side, gate, err));
        for (size_t side = 1; side < comparison->sides.length; side++)
            if (!comparison_change(comparison, gate->name, side).known)
                return error_set(err, ENODATA,
                                 "--fail-if '%s' cannot be judged: fewer than two runs gave %s a "
                                 "value",
                                 gate->text, gate->name);
    }
    return 0;
}

enum verdict comparison_judge(const struct comparison *comparison, const struct gate *gate,
                              size_t side)
{
    const struct change change = comparison_change(comparison, gate->name, side);
    return change.known ? gate_judge(gate, change.percent) : VERDICT_UNDECIDED;
}

enum verdict comparison_worst_verdict(const struct comparison *comparison)
{
    enum verdict worst = VERDICT_PASS;
    VEC_EACH (gate, &comparison->gates) {
        for (size_t side = 1; side < comparison->sides.length; side++) {
            const enum verdict verdict = comparison_judge(comparison, gate, side);
            worst = MAX(worst, verdict);
        }
    }
    return worst;
}

void comparison_free(struct comparison *comparison)
{
    VEC_EACH (quantity, &comparison->quantities)
        free(quantity->by_side);
    VEC_EACH (gate, &comparison->gates)
        free(gate->name);
    VEC_EACH (side, &comparison->sides)
        side_free(side);
    VEC_FREE(&comparison->quantities);
    VEC_FREE(&comparison->gates);
    VEC_FREE(&comparison->sides);
}
