/* catalog.h - everything that knows event names. All zeros is a catalog that has read nothing.
 * It must outlive the encodings and table entries that it hands out. */
#pragma once

#include "pmu-events/pmu.h"

struct event_catalog {
    const char *tables_directory; /* --pmu-events, or NULL */

    struct pmu_set pmus;
    struct table_set *tables;
};

void event_catalog_free(struct event_catalog *catalog);
