#include "pmu-events/catalog.h"

#include "pmu-events/tables.h"

void event_catalog_free(struct event_catalog *catalog)
{
    tables_free(catalog->tables);
    pmu_set_free(&catalog->pmus);
}
