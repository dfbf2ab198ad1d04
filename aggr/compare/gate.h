/* gate.h - a limit on the change of one counter or metric, as in --fail-if 'task-clock>3%'. */
#pragma once

#include "aggr/compare/change.h"

struct gate {
    const char *text; /* as typed; borrowed */
    char *name;
    bool fails_above;
    double threshold; /* in percent */
};

/* The worst of several is the greatest. */
enum verdict { VERDICT_PASS, VERDICT_UNDECIDED, VERDICT_FAIL };

/* Free `name` afterwards, even after a failure. */
int gate_parse(struct gate *gate, const char *text, struct error *err);

enum verdict gate_judge(const struct gate *gate, struct interval percent);
