/* fetch.h - get the vendor's tables for this CPU. Nothing else in cstat uses the network. */
#pragma once

#include "display/table.h"
#include "pmu-events/catalog.h"

/* Install them in the user's data directory, all or none, and list them in `table`.
 * `*directory` is where they are, for the caller to free. */
int fetch_tables(struct event_catalog *catalog, struct table *table, char **directory,
                 struct error *err);
