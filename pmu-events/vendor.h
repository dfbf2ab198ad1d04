/* vendor.h - find the files of the vendor's tables for this machine. None of them is read here. */
#pragma once

#include "pmu-events/catalog.h"

enum vendor_role {
    VENDOR_MODEL,    /* describes this CPU */
    VENDOR_STANDARD, /* holds what ArchStdEvent refers to */
    VENDOR_SYSTEM,   /* describes the uncore PMUs of some system, which Compat tells */
};

struct vendor_file {
    char *path;
    enum vendor_role role;
    const struct pmu *core; /* where cores of several kinds each have their files; else NULL */
};

typedef VEC(struct vendor_file) vendor_file_list;

/* Finding none is an error only if the user named a directory, and it holds no tables at all. */
int vendor_find_files(struct event_catalog *catalog, vendor_file_list *files, struct error *err);
void vendor_file_list_free(vendor_file_list *files);
