/* pmu.h - the PMUs that sysfs describes. Each is read when it is first needed. */
#pragma once

#include "util/cpu_list.h"

struct pmu {
    char *name;
    char *directory;
    uint32_t type;
    bool is_core;   /* counts what a CPU executes */
    bool is_uncore; /* has a `cpumask`: counts for CPUs only, never for a task */
    bool is_unused; /* a kind of core without CPUs: found only by its exact name */
    cpu_list cpus;  /* where it can be opened; empty for anywhere */

    /* Read on first need, by pmu_aliases(). */
    string_list aliases;
    bool aliases_listed;
};

/* Borrowed from a pmu_set. */
typedef VEC(const struct pmu *) pmu_list;

struct pmu_set {
    VEC(struct pmu *) loaded;
    string_list names;
    pmu_list all;
    bool listed;
};

void pmu_set_free(struct pmu_set *set);
void pmu_list_free(pmu_list *list);

/* All PMUs, in the same order. */
const pmu_list *pmu_all(struct pmu_set *set);

/* The PMU of exactly this name, or NULL. */
const struct pmu *pmu_find(struct pmu_set *set, const char *name);

/* Append the PMUs that a user means by `pattern`: a name, a glob, or a name without its `uncore_`
 * prefix and instance number. */
void pmu_match(struct pmu_set *set, const char *pattern, pmu_list *matches);

/* Append the core PMUs: none in most virtual machines, several on a hybrid CPU. */
void pmu_find_cores(struct pmu_set *set, pmu_list *cores);

/* Whether the cores are of several kinds, each with its PMU. */
bool pmu_set_is_hybrid(struct pmu_set *set);

/* Whether two PMUs are numbered instances of one unit. */
bool pmu_same_unit(const struct pmu *a, const struct pmu *b);

/* Its name without the instance number, for the caller to free. */
NEVER_NULL char *pmu_unit_name(const struct pmu *pmu);

/* Whether `unit` is the PMU's name, with or without its instance number. */
bool pmu_is_of_unit(const struct pmu *pmu, const char *unit);

/* Whether a user means this PMU by `pattern`; see pmu_match(). */
bool pmu_matches(const struct pmu *pmu, const char *pattern);

/* The names of the PMU's sysfs events. */
const string_list *pmu_aliases(const struct pmu *pmu);

/* The spelling that sysfs has for an event of this PMU, or NULL. */
const char *pmu_find_alias(const struct pmu *pmu, const char *name);

/* Whether it is a core PMU with Intel's `slots` counter. `pmu` may be NULL. */
bool pmu_has_slots(const struct pmu *pmu);
