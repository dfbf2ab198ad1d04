/* comparison.h - several sides, the first of them the baseline, and what follows from their runs.
 *
 *     fill in the sides and gates  comparison_bind_gates  add runs  comparison_conclude
 */
#pragma once

#include "compare/side.h"
#include "compare/statistics.h"
#include "stat/notes.h"

/* One side's part in a quantity. */
struct side_result {
    const struct series *series; /* NULL if the side lacks it */
    struct summary summary;
    struct change change; /* not known for the baseline */
};

/* A counter or metric that the baseline and at least one other side have. */
struct quantity {
    const char *name, *unit;
    enum series_kind kind;
    struct side_result *by_side;
};

struct comparison {

    VEC(struct side) sides;
    VEC(struct gate) gates;
    bool stopped_early;              /* because the result looked clear */
    VEC(struct quantity) quantities; /* once concluded, in the order shown */
};

/* Give each gate the full name of its counter. Fails if some side cannot judge one. */
int comparison_bind_gates(struct comparison *comparison, struct error *err);

/* Work out the quantities, and note what is left out of them. The sides must not change after. */
void comparison_conclude(struct comparison *comparison, note_list *notes);

/* NULL if it was left out. */
const struct quantity *comparison_find(const struct comparison *comparison, const char *name);
/* Fails if a gate's counter turned out to have too few values, or distorted ones. */
int comparison_check_gates(const struct comparison *comparison, struct error *err);
/* Not known if the name was left out. */
struct change comparison_change(const struct comparison *comparison, const char *name, size_t side);
enum verdict comparison_judge(const struct comparison *comparison, const struct gate *gate,
                              size_t side);
enum verdict comparison_worst_verdict(const struct comparison *comparison);

/* How a side's runs stand to the baseline's. */
struct design comparison_design(const struct comparison *comparison, size_t side);

static inline char comparison_letter(size_t side)
{
    return (char)('A' + side);
}

void comparison_free(struct comparison *comparison);
