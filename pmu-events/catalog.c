#include "pmu-events/catalog.h"

#include "pmu-events/libpfm.h"
#include "pmu-events/tables.h"
#include "util/buffer.h"

/* "atom" stands for cpu_atom. */
static void match_filter(struct event_catalog *catalog, pmu_list *chosen)
{
    AUTO_FREE char *as_core = xasprintf("cpu_%s", catalog->pmu_filter);
    pmu_match(&catalog->pmus, catalog->pmu_filter, chosen);
    if (!chosen->length)
        pmu_match(&catalog->pmus, as_core, chosen);
}

static int check_filter(struct event_catalog *catalog, struct error *err)
{
    AUTO(pmu_list_free) pmu_list chosen = {0};
    AUTO(pmu_list_free) pmu_list cores = {0};
    AUTO_BUFFER struct buffer names = {0};
    match_filter(catalog, &chosen);
    if (chosen.length && !chosen.items[0]->is_unused)
        return 0;
    pmu_find_cores(&catalog->pmus, &cores);
    VEC_EACH (core, &cores)
        buffer_printf(&names, " %s", (*core)->name);
    error_format(err, EINVAL, false, "this machine has no PMU or CPU type '%s'",
                 catalog->pmu_filter);
    return error_hint(err, "its core PMUs:%s", cores.length ? buffer_text(&names) : " none");
}

int catalog_check(struct event_catalog *catalog, struct error *err)
{
    if (catalog->tables_directory)
        TRY(tables_have_vendor(catalog, err));
    return catalog->pmu_filter ? check_filter(catalog, err) : 0;
}

bool catalog_allows(struct event_catalog *catalog, const struct pmu *pmu)
{
    AUTO(pmu_list_free) pmu_list chosen = {0};
    bool has_rival = false;
    if (catalog->pmu_filter)
        match_filter(catalog, &chosen);
    VEC_EACH (each, &chosen) {
        if (*each == pmu)
            return true;
        has_rival |= (*each)->is_core == pmu->is_core;
    }
    return !has_rival;
}

void event_catalog_free(struct event_catalog *catalog)
{
    libpfm_free(catalog->libpfm);
    tables_free(catalog->tables);
    pmu_set_free(&catalog->pmus);
}
