/* vendor.h - find the files of the vendor's tables for this machine. None of them is read here. */
#pragma once

#include "pmu-events/catalog.h"

#define VENDOR_FETCH_COMMAND "cstat doctor --fetch-tables"

enum vendor_role {
    /* In the kernel's tables, or a plain directory. */
    VENDOR_MODEL,    /* describes this CPU */
    VENDOR_STANDARD, /* holds what ArchStdEvent refers to */
    VENDOR_SYSTEM,   /* describes the uncore PMUs of some system, which Compat tells */
    VENDOR_FURTHER,  /* adds events to tables that were found before it */
    /* In the vendors' own repositories. */
    VENDOR_CORE_EVENTS,
    VENDOR_UNCORE_EVENTS,
    VENDOR_METRICS,
    VENDOR_LATENCIES,
    VENDOR_ADVICE,
};

struct vendor_file {
    char *path;
    enum vendor_role role;
    const char *unit; /* where cores of several kinds each have their files, the PMU; else NULL */
};

typedef VEC(struct vendor_file) vendor_file_list;

/* Finding none is an error only if the user named a directory, and it holds no tables at all. */
int vendor_find_files(struct event_catalog *catalog, vendor_file_list *files, struct error *err);
/* The path of the first file with this role, or NULL. */
const char *vendor_find_role(const vendor_file_list *files, enum vendor_role role);
void vendor_file_list_free(vendor_file_list *files);

/* Each model of core in the machine. Arm's big and little cores are different models; Intel's are
 * one. There is at least one. */
struct vendor_core {
    char *cpuid;
    const char *unit; /* its PMU; NULL if it is the only one */
};
typedef VEC(struct vendor_core) vendor_core_list;
void vendor_list_cores(struct event_catalog *catalog, vendor_core_list *cores);
void vendor_core_list_free(vendor_core_list *cores);

/* The user's own directory of tables, for the caller to free; NULL without a home. */
char *vendor_user_directory(void);

/* How to get tables for this CPU, as the end of a sentence or a line of remedy. */
const char *vendor_remedy(const struct event_catalog *catalog);

/* A cell of a mapfile's row, without the quotes that a spreadsheet may have put around it. */
const char *vendor_cell_of(const string_list *row, size_t column);

/* vendors/find.c: look in `directory`, in its subdirectories, and in those of the set that was
 * fetched into it for this CPU. Returns 1 if any is a copy of a repository. */
int vendor_find_in_repositories(struct event_catalog *catalog, const char *directory,
                                vendor_file_list *files, struct error *err);
/* The name of that set's directory, for the caller to free. */
NEVER_NULL char *vendor_set_name(const char *cpuid);
/* The path of the file among `files` that adds to this one, or NULL. */
const char *vendor_companion_of(const vendor_file_list *files, const struct vendor_file *file);
