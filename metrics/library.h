/* library.h - the definitions of all the metrics that can be asked for. */
#pragma once

#include "metrics/expr/expr.h"
#include "pmu-events/tables.h"

/* In order of precedence. */
enum metric_origin {
    ORIGIN_COMMAND_LINE,
    ORIGIN_FILE,
    ORIGIN_VENDOR,
    ORIGIN_BUILTIN,
};

/* The fields of perf's schema. All but the name and the expression may be NULL. */
struct metric_definition {
    const char *name, *expression, *threshold;
    const char *pmu; /* the core PMU that it is for, on a machine with several */
    const char *groups, *no_group_in, *constraint;
    const char *scale_unit;
    const char *description, *long_description;
    /* Of a topdown node, from the vendor: what it is a share of, what to try, and where to go on.
     */
    const char *share_of, *advice, *next_step;

    enum expr_dialect dialect;
    enum metric_origin origin;
    bool is_recorded;
    const char *file;
    uint32_t line;
    struct metric_definition *next_namesake, *last_namesake; /* the latter in the first only */
};

typedef VEC(struct metric_definition *) metric_definition_list;

/* The strings of its definitions are borrowed, or in `strings`. */
struct metric_library {
    metric_definition_list definitions; /* the first of a name takes precedence */
    void *by_name;                      /* a search tree of those first ones, which owns nothing */
    VEC(struct group_description) groups;
    string_list pmus; /* those that definitions name */
    string_list strings;
};

void metric_library_free(struct metric_library *library);

/* A copy of `text`, which may be NULL, that lasts as long as the library. */
const char *metric_library_keep(struct metric_library *library, const char *text);

struct metric_definition *metric_library_add(struct metric_library *library,
                                             struct metric_definition definition);
/* Add "NAME=EXPR". */
int metric_library_define(struct metric_library *library, const char *text, struct error *err);
void metric_library_add_entry(struct metric_library *library, const struct table_entry *entry,
                              enum metric_origin origin, const char *pmu);

/* What `name` means in a definition of this origin that is compiled for `pmu`; or NULL. Without a
 * PMU, the result may still be for one. */
const struct metric_definition *metric_library_find(const struct metric_library *library,
                                                    const char *name, enum metric_origin origin,
                                                    const char *pmu);

/* Whether a list such as "TopdownL1;tma_L1_group", which may be NULL, has this name in any case. */
bool metric_groups_have(const char *groups, const char *name);

/* Append its name and its groups', but for those that are there already. */
void metric_definition_list_names(const struct metric_definition *definition, string_list *names);

/* Parse the definition's expression or threshold. An error says where the fault is. */
int metric_definition_parse(const struct metric_definition *definition, const char *text,
                            expr *steps, struct error *err);
/* Add to an error where in a definition's `text` it lies. */
int metric_definition_blame(const struct metric_definition *definition, const char *text,
                            size_t offset, struct error *err);
