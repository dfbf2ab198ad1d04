#include "compare/comparison.h"

#include <sys/param.h>

#include "util/text.h"

/* In AB BA, one short disturbance can hit B in both pairs. If each run's noise carries a share r
 * into the next, that adds r * (1 - r) / 2 to the variance: at most an eighth. */
#define BLOCK_WIDENING 0.06
/* Stopping when the result looks clear favours runs that happened to scatter little. */
#define EARLY_STOP_WIDENING 0.12

struct design comparison_design(const struct comparison *comparison, size_t side)
{
    const struct side *sides = comparison->sides.items;
    const int live = !sides[0].recording + !sides[side].recording;
    const double for_blocks = live == 2 ? BLOCK_WIDENING : 0;
    const double for_stopping = live && comparison->stopped_early ? EARLY_STOP_WIDENING : 0;
    return (struct design){.paired = live == 2, .widening = for_blocks + for_stopping};
}

/* Lack of privilege may have added the modifier "u" to the name that the user knows. */
static bool name_means(const char *typed, const char *name)
{
    if (!text_starts_with(name, typed))
        return false;
    const char *rest = name + strlen(typed);
    return text_equal(rest, ":u") || (text_equal(rest, "u") && strpbrk(typed, ":/"));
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
    return error_hint(err,
                      "it takes events, the metrics of -M and --define-metric, and " ELAPSED_NAME
                      " for elapsed time");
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
        if (side_find(baseline, gate->name) || !name_means(gate->name, series->name))
            continue;
        free(gate->name);
        gate->name = xstrdup(series->name);
    }
}

int comparison_bind_gates(struct comparison *comparison, struct error *err)
{
    VEC_EACH (gate, &comparison->gates) {
        complete_name(&comparison->sides.items[0], gate);
        VEC_EACH (side, &comparison->sides)
            TRY(check_gate_on(side, gate, err));
    }
    return 0;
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
