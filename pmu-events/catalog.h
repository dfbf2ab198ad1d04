/* catalog.h - everything that knows event names. All zeros is a catalog that has read nothing.
 * It must outlive the encodings and table entries that it hands out. */
#pragma once

#include "pmu-events/pmu.h"
#include "util/alloc.h"

struct event_catalog {
    /* Settings; each may be NULL. */
    const char *tables_directory; /* --pmu-events */
    const char *pmu_filter;       /* --cputype and --pmu-filter */
    const char *cpuid; /* a recording's, whose tables are wanted in place of this CPU's */

    /* Whose symbols `mem:` means: the ids of -p or -t, else a command, else the kernel. */
    const char *tasks, *program;
    bool counts_cpus;

    bool is_probing; /* an unknown name is no surprise, so no time is spent on suggestions */

    struct pmu_set pmus;
    struct table_set *tables;
    struct libpfm *libpfm;
};

/* Fail if a setting names nothing on this machine. */
int catalog_check(struct event_catalog *catalog, struct error *err);

/* Whether the filter lets an event that does not name this PMU use it. A filter for a core PMU
 * chooses among core PMUs only, and another among the others. */
bool catalog_allows(struct event_catalog *catalog, const struct pmu *pmu);

void event_catalog_free(struct event_catalog *catalog);

/* cpuid.c: the string that names a CPU model, as mapfile.csv knows it:
 * "GenuineIntel-6-8F-8" on x86, and the MIDR register, "0x00000000410fd493", on arm64. */
/* That of one CPU, or perf's $PERF_CPUID; empty if it is unknown. The caller frees it. */
NEVER_NULL char *cpuid_read(int32_t cpu);

bool cpuid_is_arm64(const char *cpuid);

/* Whether the id of a mapfile row, or of strcmp_cpuid_str(), covers this CPU. */
bool cpuid_matches(const char *id, const char *cpuid);

/* Whether a POSIX extended regex covers the whole of `text`. A faulty one covers nothing. */
bool regex_covers(const char *regex, const char *text);
