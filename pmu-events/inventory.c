#include "pmu-events/inventory.h"

#include <linux/perf_event.h>

#include "pmu-events/forms.h"
#include "pmu-events/generic.h"
#include "pmu-events/libpfm.h"
#include "pmu-events/tables.h"
#include "pmu-events/tracefs.h"
#include "util/file.h"
#include "util/text.h"

/* Hand the inventory a string, or NULL, to free in the end. */
static const char *inventory_keep(struct inventory *inventory, char *text)
{
    if (text)
        *VEC_PUSH(&inventory->strings) = text;
    return text;
}

struct listed *inventory_add(struct inventory *inventory, enum listed_kind kind, const char *name)
{
    struct listed *item = VEC_PUSH(&inventory->items);
    *item = (struct listed){.kind = kind, .name = inventory_keep(inventory, xstrdup(name))};
    return item;
}

void inventory_free(struct inventory *inventory)
{
    VEC_FREE(&inventory->items);
    string_list_free(&inventory->strings);
}

static void add_generic(struct inventory *inventory, enum listed_kind kind, uint32_t type)
{
    for (const struct generic_event *event = generic_events; event->name; event++) {
        if (event->type != type)
            continue;
        struct listed *item = inventory_add(inventory, kind, event->name);
        item->alias = event->alias;
        item->description = event->description;
    }
}

static void add_caches(struct inventory *inventory)
{
    AUTO(string_list_free) string_list names = {0};
    generic_list_cache_events(&names);
    VEC_EACH (name, &names)
        inventory_add(inventory, LISTED_CACHE, *name);
}

/* The PMUs to list: the first instance of each unit that the filter allows. */
static void choose_units(struct event_catalog *catalog, pmu_list *units)
{
    const pmu_list *pmus = pmu_all(&catalog->pmus);
    VEC_EACH (pmu, pmus)
        if (catalog_allows(catalog, *pmu) &&
            !(units->length && pmu_same_unit(units->items[units->length - 1], *pmu)))
            *VEC_PUSH(units) = *pmu;
}

static void add_alias(struct inventory *inventory, const struct pmu *pmu, const char *alias)
{
    const char *unit_name = inventory_keep(inventory, pmu_unit_name(pmu));
    AUTO_FREE char *full_name = xasprintf("%s/%s/", unit_name, alias);
    AUTO_FREE char *fields = file_read_text("%s/events/%s", pmu->directory, alias);
    AUTO_FREE char *scale = file_read_text("%s/events/%s.scale", pmu->directory, alias);
    AUTO_FREE char *unit = file_read_text("%s/events/%s.unit", pmu->directory, alias);
    /* As in perf, only a core PMU's events are offered bare. */
    struct listed *item = inventory_add(inventory, LISTED_SYSFS, pmu->is_core ? alias : full_name);
    item->alias = pmu->is_core ? inventory_keep(inventory, xstrdup(full_name)) : NULL;
    item->pmu = unit_name;
    item->encoding =
        inventory_keep(inventory, xasprintf("%s/%s/", unit_name, fields ? fields : ""));
    if (scale || unit)
        item->scale_unit =
            inventory_keep(inventory, xasprintf("%s%s", scale ? scale : "1", unit ? unit : ""));
}

static void add_sysfs(struct inventory *inventory, struct event_catalog *catalog)
{
    AUTO(pmu_list_free) pmu_list units = {0};
    choose_units(catalog, &units);
    VEC_EACH (pmu, &units) {
        const string_list *aliases = pmu_aliases(*pmu);
        VEC_EACH (alias, aliases)
            add_alias(inventory, *pmu, *alias);
    }
}

/* "floating point" for floating-point.json. */
static char *topic_of(const char *path)
{
    const char *name = basename(path);
    char *topic = xstrndup(name, strcspn(name, "."));
    for (char *hyphen = topic; (hyphen = strchr(hyphen, '-'));)
        *hyphen = ' ';
    return topic;
}

static int add_entry(struct inventory *inventory, const struct table_entry *entry,
                     const struct pmu *pmu, struct error *err)
{
    AUTO_FREE char *terms = NULL;
    AUTO_FREE char *name = text_lower_case(entry->event_name);
    TRY(table_event_terms(entry, &terms, err));
    struct listed *item = inventory_add(inventory, LISTED_TABLE, name);
    item->pmu = inventory_keep(inventory, pmu_unit_name(pmu));
    item->topic = inventory_keep(inventory, topic_of(entry->file));
    item->description = entry->description ? entry->description : entry->long_description;
    item->long_description = entry->long_description;
    item->encoding = inventory_keep(inventory, xasprintf("%s/%s/", item->pmu, terms));
    item->scale_unit = entry->scale_unit;
    item->is_deprecated = table_flag_is_set(entry->deprecated);
    return 0;
}

static int add_tables(struct inventory *inventory, struct event_catalog *catalog, struct error *err)
{
    AUTO(table_entry_list_free) table_entry_list entries = {0};
    AUTO(pmu_list_free) pmu_list units = {0};
    TRY(tables_find_events(catalog, NULL, &entries, err));
    choose_units(catalog, &units);
    VEC_EACH (entry, &entries)
        VEC_EACH (pmu, &units)
            if (tables_entry_is_for(*entry, *pmu))
                TRY(add_entry(inventory, *entry, *pmu, err));
    return 0;
}

static void add_from_libpfm(void *inventory, const char *pmu, const char *name,
                            const char *description)
{
    struct listed *item = inventory_add(inventory, LISTED_LIBPFM, name);
    item->pmu = pmu;
    item->description = description;
}

static void add_form(struct inventory *inventory, const char *form, const char *topic)
{
    inventory_add(inventory, LISTED_FORM, form)->topic = topic;
}

static void add_forms(struct inventory *inventory, struct event_catalog *catalog)
{
    AUTO(pmu_list_free) pmu_list units = {0};
    choose_units(catalog, &units);
    add_form(inventory, "rNNN", "Raw event descriptor");
    VEC_EACH (pmu, &units) {
        AUTO(string_list_free) string_list fields = {0};
        AUTO_BUFFER struct buffer form = {0};
        AUTO_FREE char *unit = pmu_unit_name(*pmu);
        file_list_directory(&fields, "%s/format", (*pmu)->directory);
        VEC_EACH (field, &fields)
            buffer_printf(&form, "%s%s%s=N", form.length ? "" : unit, form.length ? "," : "/",
                          *field);
        buffer_append_text(&form, "/modifier");
        if (fields.length)
            add_form(inventory, buffer_text(&form), "Raw event descriptor");
    }
    add_form(inventory, "mem:<addr>[/len][:access]", "Hardware breakpoint");
}

static int add_tracepoints(struct inventory *inventory, struct error *err)
{
    AUTO(tracepoint_list_free) tracepoint_list all = {0};
    TRY(tracepoints_match("*:*", &all, err));
    VEC_EACH (tracepoint, &all)
        inventory_add(inventory, LISTED_TRACEPOINT, tracepoint->name);
    return 0;
}

int inventory_add_kind(struct inventory *inventory, struct event_catalog *catalog,
                       enum listed_kind kind, struct error *err)
{
    switch (kind) {
    case LISTED_HARDWARE:
        add_generic(inventory, kind, PERF_TYPE_HARDWARE);
        return 0;
    case LISTED_SOFTWARE:
        add_generic(inventory, kind, PERF_TYPE_SOFTWARE);
        return 0;
    case LISTED_CACHE:
        add_caches(inventory);
        return 0;
    case LISTED_SYSFS:
        add_sysfs(inventory, catalog);
        return 0;
    case LISTED_TABLE:
        return add_tables(inventory, catalog, err);
    case LISTED_LIBPFM:
        return libpfm_list(&catalog->libpfm, add_from_libpfm, inventory, err);
    case LISTED_FORM:
        add_forms(inventory, catalog);
        return 0;
    case LISTED_TRACEPOINT:
        return add_tracepoints(inventory, err);
    default:
        return 0;
    }
}
