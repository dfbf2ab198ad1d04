/* tables.h - events and metrics from JSON tables: a user's files, the vendor's, and cstat's own.
 * A file is parsed only when its text holds what is asked for. The catalog owns the entries. */
#pragma once

#include "pmu-events/catalog.h"
#include "pmu-events/table_file.h"

typedef VEC(const struct table_entry *) table_entry_list;
void table_entry_list_free(table_entry_list *list);

/* Each metric has a name and an expression. Names may repeat, and their order is the files'. */
struct metric_table {
    table_entry_list metrics;
    VEC(struct group_description) groups;
};
void metric_table_free(struct metric_table *table);

/* These append to `table`. A machine without vendor tables has no vendor metrics, and no error.
 * The events that a built-in table or a user's file defines can be found by name from then on. */
int tables_read_vendor_metrics(struct event_catalog *catalog, struct metric_table *table,
                               struct error *err);
/* `name` is that of pmu-events/tables/NAME.json. */
int tables_read_builtin(struct event_catalog *catalog, const char *name, struct metric_table *table,
                        struct error *err);
int tables_read_file(struct event_catalog *catalog, const char *path, struct metric_table *table,
                     struct error *err);

/* Append the events of this name, in any case, or with NULL all; the one that takes precedence
 * comes first. An entry is there even if this machine lacks its PMU. */
int tables_find_events(struct event_catalog *catalog, const char *name, table_entry_list *events,
                       struct error *err);

/* Whether an event of a table belongs to this PMU. */
bool tables_entry_is_for(const struct table_entry *entry, const struct pmu *pmu);

/* Returns 1 if there are vendor tables for this CPU, else 0 or an error. */
int tables_have_vendor(struct event_catalog *catalog, struct error *err);

void tables_free(struct table_set *set);
