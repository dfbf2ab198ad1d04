/* comparison.h - several sides, the first of them the baseline, and what follows from their runs.
 *
 *     fill in the sides and gates  comparison_bind_gates  comparison_is_clear*  comparison_conclude
 */
#pragma once

#include "aggr/compare/gate.h"
#include "aggr/compare/side.h"
#include "stat/notes.h"

/* One side's part in a quantity. */
struct finding {
    const struct series *series; /* NULL if the side lacks it */
    struct summary summary;
    struct change change; /* not known for the baseline */
};

/* A counter or metric that the baseline and at least one other side have. */
struct quantity {
    const char *name, *unit;
    enum series_kind kind;
    struct finding *by_side;
};

struct comparison {
    struct logarithms logarithms;
    VEC(struct side) sides;
    VEC(struct gate) gates;
    VEC(struct quantity) quantities; /* once concluded, in the order shown */
};

/* Give each gate the full name of its counter. Fails if some side cannot judge one. */
int comparison_bind_gates(struct comparison *comparison, struct error *err);

/* Whether the runs so far settle the gates; without any, the elapsed and the CPU time. */
bool comparison_is_clear(const struct comparison *comparison);

/* Work out the quantities, and note what is left out of them. The sides must not change after. */
void comparison_conclude(struct comparison *comparison, note_list *notes);

/* NULL if it was left out. */
const struct quantity *comparison_find(const struct comparison *comparison, const char *name);
/* Fails if a gate's counter turned out to have too few values, or distorted ones. */
int comparison_check_gates(const struct comparison *comparison, struct error *err);
/* The change that a gate judges on one side; not known if it was left out. */
struct change comparison_change(const struct comparison *comparison, const char *name, size_t side);
enum verdict comparison_judge(const struct comparison *comparison, const struct gate *gate,
                              size_t side);
enum verdict comparison_worst_verdict(const struct comparison *comparison);

/* Whether a side's runs were interleaved with the baseline's. */
bool comparison_is_paired(const struct comparison *comparison, size_t side);
/* Whether a name, as a user would type it, means this one, which lack of privilege may have given
 * the modifier "u". */
bool comparison_name_means(const char *typed, const char *name);

static inline char comparison_letter(size_t side)
{
    return (char)('A' + side);
}

void comparison_free(struct comparison *comparison);
