/* comparison.h - several sides, the first of them the baseline, and what follows from their runs.
 *
 *     fill in the sides and gates  comparison_bind_gates  add runs  comparison_conclude
 */
#pragma once

#include "compare/parameters.h"
#include "compare/side.h"
#include "compare/statistics.h"
#include "stat/notes.h"

/* One side's part in a quantity. */
struct side_result {
    const struct series *series; /* NULL if the side lacks it */
    struct summary summary;
    struct interval mean;
    struct change change; /* not known for the baseline */
};

/* A counter or metric that the baseline and at least one other side have; or, where the sides
 * are too few or have too few runs to be compared, that any has. */
struct quantity {
    const char *name, *unit;
    enum series_kind kind;
    struct side_result *by_side;
};

struct comparison {
    VEC(struct side) sides;
    parameter_list parameters; /* with any, it is a scan */
    VEC(struct gate) gates;
    char *goal; /* what makes one side better than another; NULL for the elapsed time */
    bool maximizes;
    bool is_simulated;               /* every side ran under valgrind */
    bool is_sequential;              /* the commands ran one after the other */
    double drift;                    /* in percent: of the machine's speed between unpaired sides */
    bool stopped_early;              /* because the result looked clear */
    VEC(struct quantity) quantities; /* once concluded, in the order shown */
};

static inline const char *comparison_goal(const struct comparison *comparison)
{
    return comparison->goal ? comparison->goal : ELAPSED_NAME;
}

/* Give the goal and each gate the full name of its counter. Fails if some side cannot judge one. */
int comparison_bind_gates(struct comparison *comparison, struct error *err);

/* Work out the quantities, and note what is left out of them. The sides must not change after. */
void comparison_conclude(struct comparison *comparison, note_list *notes);

/* NULL if it was left out. */
const struct quantity *comparison_find(const struct comparison *comparison, const char *name);
/* Fails if a gate's counter turned out to have too few values, distorted ones, or those of runs
 * that were cut off. */
int comparison_check_gates(const struct comparison *comparison, struct error *err);
/* Not known if the name was left out. */
struct change comparison_change(const struct comparison *comparison, const char *name, size_t side);
enum verdict comparison_judge(const struct comparison *comparison, const struct gate *gate,
                              size_t side);
enum verdict comparison_worst_verdict(const struct comparison *comparison);

/* Whether two sides ran in the same turns. */
bool comparison_pairs(const struct comparison *comparison, size_t first, size_t second);
/* The change from one side to another, from their runs so far. The margins grow by the share
 * `widening`, besides what the design asks for. */
struct change comparison_between(const struct comparison *comparison, const char *name, size_t from,
                                 size_t to, double widening);
struct interval comparison_mean(const struct comparison *comparison, const char *name, size_t side);

/* scan.c: which point is best, by the typical value of the goal. */
/* NO_INDEX if no side has a value. */
size_t scan_find_best(const struct comparison *comparison);
/* For comparison_between() from the best point. */
double scan_widening(const struct comparison *comparison, size_t best);
/* Give each side its standing. */
void scan_rank(struct comparison *comparison);

void comparison_free(struct comparison *comparison);
