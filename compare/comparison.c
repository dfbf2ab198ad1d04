#include "compare/comparison.h"

#include <sys/param.h>

#include "util/buckets.h"
#include "util/text.h"

/* In AB BA, one short disturbance can hit B in both pairs. If each run's noise carries a share r
 * into the next, that adds r * (1 - r) / 2 to the variance: at most an eighth. */
#define BLOCK_WIDENING 0.06
/* Stopping when the result looks clear favours runs that happened to scatter little. */
#define EARLY_STOP_WIDENING 0.12

bool comparison_pairs(const struct comparison *comparison, size_t first, size_t second)
{
    const struct side *sides = comparison->sides.items;
    return !comparison->is_sequential && !sides[first].recording && !sides[second].recording;
}

static double widening_for_stopping(const struct comparison *comparison, size_t side)
{
    const bool applies = comparison->stopped_early && !comparison->sides.items[side].recording;
    return applies ? EARLY_STOP_WIDENING : 0;
}

/* Runs that fall into one bucket agree exactly, though each is known only to the bucket's width. */
static struct change allow_for_buckets(struct change change)
{
    const double width = 100.0 / OCTAVE_BUCKETS;
    change.percent = interval_add_drift(change.percent, width);
    change.strict = interval_add_drift(change.strict, width);
    change.significant &= interval_excludes_zero(change.percent);
    return change;
}

struct change comparison_between(const struct comparison *comparison, const char *name, size_t from,
                                 size_t to, double widening)
{
    const struct series *first = side_find(&comparison->sides.items[from], name);
    const struct series *second = side_find(&comparison->sides.items[to], name);
    if (from == to || !first || !second || !text_equal(first->unit, second->unit))
        return (struct change){0};
    const bool paired = comparison_pairs(comparison, from, to);
    const double by_design =
        (paired ? BLOCK_WIDENING : 0) +
        MAX(widening_for_stopping(comparison, from), widening_for_stopping(comparison, to));
    const struct design design = {
        .paired = paired,
        .widening = by_design + widening * (1 + by_design),
        .drift = !paired && first->is_timing ? comparison->drift : 0,
    };
    const struct change change = change_between(&first->values, &second->values, design);
    return first->is_bucketed && change.known ? allow_for_buckets(change) : change;
}

struct interval comparison_mean(const struct comparison *comparison, const char *name, size_t side)
{
    const struct series *series = side_find(&comparison->sides.items[side], name);
    return interval_of_mean(series ? &series->values : &(value_list){0},
                            widening_for_stopping(comparison, side));
}

/* Lack of privilege may have added the modifier "u" to the name that the user knows. */
static bool name_means(const char *typed, const char *name)
{
    if (!text_starts_with(name, typed))
        return false;
    const char *rest = name + strlen(typed);
    return text_equal(rest, ":u") || (text_equal(rest, "u") && strpbrk(typed, ":/"));
}

/* `option` and `text` are what the user typed to name it. */
static int refuse_unknown(const struct side *side, const char *option, const char *text,
                          const char *name, struct error *err)
{
    struct suggestion near = {.typed = name};
    VEC_EACH (series, &side->series)
        suggestion_offer(&near, series->name);
    error_format(err, ENOENT, false, "%s '%s': '%s' has no counter or metric named '%s'", option,
                 text, side->name, name);
    if (*near.best)
        return error_hint(err, "did you mean '%s'?", near.best);
    return error_hint(err,
                      "it takes events, the metrics of -M and --define-metric, and " ELAPSED_NAME
                      " for elapsed time");
}

/* A gate that could never fail must not pass for one that does not. */
static int check_gate_on(const struct side *side, const struct gate *gate, struct error *err)
{
    const struct series *series = side_find(side, gate->name);
    if (!series)
        return refuse_unknown(side, "--fail-if", gate->text, gate->name, err);
    if (series->mismatch) {
        error_format(err, ENOTSUP, false, "--fail-if '%s' cannot be judged: %s", gate->text,
                     series->mismatch);
        return error_hint(err, "count both sides as the same user and with the same options");
    }
    if (!series->reason && !series->distorted)
        return 0;
    error_format(err, ENOTSUP, false, "--fail-if '%s' cannot be judged: %s is %s for '%s'",
                 gate->text, gate->name, series->distorted ? "distorted" : "not counted",
                 side->name);
    return series->reason ? error_hint(err, "%s", series->reason) : error_result(err);
}

static void complete_name(const struct side *baseline, char **name)
{
    VEC_EACH (series, &baseline->series) {
        if (side_find(baseline, *name) || !name_means(*name, series->name))
            continue;
        free(*name);
        *name = xstrdup(series->name);
    }
}

static int bind_goal(struct comparison *comparison, struct error *err)
{
    const char *option = comparison->maximizes ? "--maximize" : "--minimize";
    complete_name(&comparison->sides.items[0], &comparison->goal);
    VEC_EACH (side, &comparison->sides) {
        const struct series *series = side_find(side, comparison->goal);
        if (!series)
            return refuse_unknown(side, option, comparison->goal, comparison->goal, err);
        if (series->reason && !series->distorted)
            return error_set(err, ENOTSUP, "%s '%s': it is not counted: %s", option,
                             comparison->goal, series->reason);
    }
    return 0;
}

int comparison_bind_gates(struct comparison *comparison, struct error *err)
{
    VEC_EACH (gate, &comparison->gates) {
        complete_name(&comparison->sides.items[0], &gate->name);
        VEC_EACH (side, &comparison->sides)
            TRY(check_gate_on(side, gate, err));
    }
    return comparison->goal ? bind_goal(comparison, err) : 0;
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

/* A run that was cut off would have counted more. So it can prove that its side counts too much,
 * and nothing else. Returns the side whose cut runs leave the gate open, or NO_INDEX. */
static size_t find_cut_side(const struct comparison *comparison, const struct gate *gate,
                            size_t side)
{
    const struct side *sides = comparison->sides.items;
    const struct quantity *quantity = comparison_find(comparison, gate->name);
    const struct change change = comparison_change(comparison, gate->name, side);
    const size_t lower = gate->fails_above ? 0 : side, higher = gate->fails_above ? side : 0;
    const bool is_proven = change.known && quantity->kind == SERIES_COUNTER &&
                           gate_judge(gate, change.percent) == VERDICT_FAIL;
    if (side_count_cut(&sides[lower]))
        return lower;
    return side_count_cut(&sides[higher]) && !is_proven ? higher : NO_INDEX;
}

static int check_runs_for_gate(const struct comparison *comparison, const struct gate *gate,
                               size_t side, struct error *err)
{
    const size_t cut = find_cut_side(comparison, gate, side);
    if (!comparison_change(comparison, gate->name, side).known)
        return error_set(err, ENODATA,
                         "--fail-if '%s' cannot be judged: fewer than two runs gave %s a value",
                         gate->text, gate->name);
    if (cut == NO_INDEX)
        return 0;
    const struct side *own = &comparison->sides.items[cut];
    error_format(err, ETIMEDOUT, false,
                 "--fail-if '%s' cannot be judged: %u of the %u runs of '%s' were cut off",
                 gate->text, side_count_cut(own), own->runs, own->name);
    VEC_EACH (end, &own->ends)
        if (end->lacks_entries && !end->was_cut)
            return error_hint(err, "entries of a region were left open or lost, so only a part of "
                                   "its work was counted");
    return error_hint(err, "a run that timed out or was killed counted only a part of its work");
}

int comparison_check_gates(const struct comparison *comparison, struct error *err)
{
    VEC_EACH (gate, &comparison->gates) {
        VEC_EACH (side, &comparison->sides)
            TRY(check_gate_on(side, gate, err));
        for (size_t side = 1; side < comparison->sides.length; side++)
            TRY(check_runs_for_gate(comparison, gate, side, err));
    }
    return 0;
}

enum verdict comparison_judge(const struct comparison *comparison, const struct gate *gate,
                              size_t side)
{
    const struct change change = comparison_change(comparison, gate->name, side);
    struct error refusal;
    if (!change.known || find_cut_side(comparison, gate, side) != NO_INDEX ||
        check_gate_on(comparison->sides.items, gate, &refusal) < 0 ||
        check_gate_on(&comparison->sides.items[side], gate, &refusal) < 0)
        return VERDICT_UNDECIDED;
    return gate_judge(gate, change.percent);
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
    parameters_free(&comparison->parameters);
    free(comparison->goal);
}
