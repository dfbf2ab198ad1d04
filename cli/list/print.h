/* print.h - write a sorted inventory to stdout, in the shapes of `perf list`. */
#pragma once

#include "pmu-events/inventory.h"

struct list_style {
    bool no_descriptions, long_descriptions, details;
};

void list_print_text(const struct inventory *inventory, struct list_style style);
void list_print_json(const struct inventory *inventory);
/* On one line, for shell completion. */
void list_print_names(const struct inventory *inventory);
