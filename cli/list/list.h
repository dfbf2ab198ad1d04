/* list.h - list the events and metrics of this machine. */
#pragma once

#include "measure/measure.h"
#include "pmu-events/inventory.h"

/* print.c: write a sorted inventory to stdout, in the shapes of `perf list`. */
struct list_style {
    bool no_descriptions, long_descriptions, details;
};

void list_print_text(const struct inventory *inventory, struct list_style style);
void list_print_json(const struct inventory *inventory);
/* On one line, for shell completion. */
void list_print_names(const struct inventory *inventory);

struct list_settings {
    struct list_style style;
    bool json, names_only, deprecated;
    const char *unit, *path;
};

int list_run(struct measure *measure, const struct list_settings *settings, char **args,
             struct error *err);

/* For completion: append the names that -e takes. `shared` is a struct measure. */
void list_event_names(void *shared, string_list *names);
