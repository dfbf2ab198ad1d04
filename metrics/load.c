/* load.c - fill the library from the command line, the user's files and the tables. */
#include "metrics/set.h"
#include "util/text.h"

static bool is_wanted(const struct metric_set *set, const char *pmu)
{
    struct event_catalog *catalog = &set->config->catalog;
    return !pmu || set_is_replayed(set) || catalog_allows(catalog, pmu_find(&catalog->pmus, pmu));
}

/* Returns false if the entry is for a kind of core that is absent or not counted. */
static bool find_pmu(const struct metric_set *set, const struct table_entry *entry, char **pmu)
{
    struct pmu_set *pmus = &set->config->catalog.pmus;
    AUTO_FREE char *unit = table_entry_pmu(entry);
    AUTO(pmu_list_free) pmu_list cores = {0};
    const bool names_core =
        unit && (text_starts_with(unit, "cpu_") || text_starts_with(unit, "armv"));
    if (!names_core)
        return true;
    if (!set_is_replayed(set))
        pmu_find_cores(pmus, &cores);
    /* With its small cores switched off, a hybrid CPU has one PMU, named cpu. */
    if (cores.length == 1)
        return strcmp(unit, cores.items[0]->name) == 0 || strcmp(unit, "cpu_core") == 0;
    *pmu = xstrdup(unit);
    return set_is_replayed(set) || (pmu_find(pmus, unit) && is_wanted(set, unit));
}

/* `pmu` is for the entries that name none. */
static void add_table(struct metric_set *set, const struct metric_table *table,
                      enum metric_origin origin, const char *pmu)
{
    VEC_EACH (entry, &table->metrics) {
        AUTO_FREE char *own_pmu = NULL;
        if (find_pmu(set, *entry, &own_pmu))
            metric_library_add_entry(&set->library, *entry, origin, own_pmu ? own_pmu : pmu);
    }
    VEC_EACH (group, &table->groups)
        *VEC_PUSH(&set->library.groups) = *group;
}

static int check_syntax(const struct metric_definition *definition, const char *text,
                        struct error *err)
{
    AUTO(expr_free) expr steps = {0};
    return text ? metric_definition_parse(definition, text, &steps, err) : 0;
}

static int load_file(struct metric_set *set, const char *path, struct error *err)
{
    AUTO(metric_table_free) struct metric_table table = {0};
    const size_t first = set->library.definitions.length;
    TRY(tables_read_file(&set->config->catalog, path, &table, err));
    add_table(set, &table, ORIGIN_FILE, NULL);
    if (set->library.definitions.length == first && !table.groups.length)
        return error_set(err, EINVAL, "%s defines no metric for this machine", path);
    for (size_t i = first; i < set->library.definitions.length; i++) {
        const struct metric_definition *definition = set->library.definitions.items[i];
        TRY(check_syntax(definition, definition->expression, err));
        TRY(check_syntax(definition, definition->threshold, err));
    }
    return 0;
}

int load_users_definitions(struct metric_set *set, const struct metric_request *request,
                           struct error *err)
{
    VEC_EACH (text, &request->definitions)
        TRY(metric_library_define(&set->library, *text, err));
    VEC_EACH (path, &request->files)
        TRY(load_file(set, *path, err));
    return 0;
}

static int load_builtin(struct metric_set *set, const struct table_choice *choice,
                        struct error *err)
{
    AUTO(metric_table_free) struct metric_table table = {0};
    const int result = tables_read_builtin(&set->config->catalog, choice->name, &table, err);
    add_table(set, &table, ORIGIN_BUILTIN, choice->pmu);
    /* Another version of cstat may have made the recording, with other tables. */
    return set_is_replayed(set) ? 0 : result;
}

/* A recording reads the same everywhere, so it takes only the tables that --pmu-events names. */
static int load_vendors(struct metric_set *set, struct error *err)
{
    AUTO(metric_table_free) struct metric_table vendors = {0};
    struct event_catalog *catalog = &set->config->catalog;
    if (set_is_replayed(set)) {
        if (!catalog->tables_directory)
            return 0;
        if (!set->cpuid)
            return error_set(err, EINVAL, "--pmu-events: the recording does not tell its CPU");
        catalog->cpuid = metric_library_keep(&set->library, set->cpuid);
    }
    TRY(tables_read_vendor_metrics(catalog, &vendors, err));
    add_table(set, &vendors, ORIGIN_VENDOR, NULL);
    return 0;
}

int load_tables(struct metric_set *set, struct error *err)
{
    TRY(load_vendors(set, err));
    builtin_choose_tables(set);
    VEC_EACH (choice, &set->tables)
        if (is_wanted(set, choice->pmu))
            TRY(load_builtin(set, choice, err));
    return 0;
}
