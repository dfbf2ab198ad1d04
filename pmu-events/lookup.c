#include "pmu-events/lookup.h"

#include <strings.h>

#include "pmu-events/generic.h"
#include "pmu-events/libpfm.h"
#include "pmu-events/terms.h"
#include "pmu-events/tracefs.h"
#include "util/text.h"

typedef int finder(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                   struct error *err);

static struct event_encoding *add_on_pmu(encoding_list *encodings, const struct pmu *pmu)
{
    return encoding_list_add(encodings, pmu, pmu->type);
}

static bool is_in_sysfs(struct event_catalog *catalog, const char *name)
{
    const pmu_list *pmus = pmu_all(&catalog->pmus);
    VEC_EACH (pmu, pmus)
        if (pmu_find_alias(*pmu, name))
            return true;
    return false;
}

/* On a hybrid CPU, the kernel counts a hardware event on one kind of core only. */
static int find_generic(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                        struct error *err)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    uint32_t type = 0;
    uint64_t config = 0;
    if (!generic_event_find(name, &type, &config))
        return 0;
    /* "read" is a raw code only where no PMU has an event of that name. */
    if (type == PERF_TYPE_RAW && !strpbrk(name, "0123456789") && is_in_sysfs(catalog, name))
        return 0;
    if (type != PERF_TYPE_SOFTWARE)
        pmu_find_cores(&catalog->pmus, &cores);
    if (cores.length < 2) {
        const struct pmu *core = type == PERF_TYPE_RAW && cores.length ? cores.items[0] : NULL;
        encoding_list_add(encodings, core, type)->config[0] = config;
        return 0;
    }
    VEC_EACH (core, &cores) {
        struct event_encoding *encoding = add_on_pmu(encodings, *core);
        if (!terms_apply_generic(catalog, name, encoding))
            encoding->config[0] = config;
    }
    return 0;
}

static int find_in_sysfs(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                         struct error *err)
{
    const pmu_list *pmus = pmu_all(&catalog->pmus);
    VEC_EACH (pmu, pmus) {
        const char *alias = pmu_find_alias(*pmu, name);
        if (alias)
            TRY(terms_apply_alias(alias, add_on_pmu(encodings, *pmu), err));
    }
    return 0;
}

static int refuse_without_pmu(const struct table_entry *entry, struct error *err)
{
    AUTO_FREE char *pmu = table_entry_pmu(entry);
    return error_set(err, ENOENT, "the event '%s' needs the %s PMU, which this machine lacks",
                     entry->event_name, pmu ? pmu : "core");
}

static int find_in_tables(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                          struct error *err)
{
    AUTO(table_entry_list_free) table_entry_list entries = {0};
    TRY(tables_find_events(catalog, name, &entries, err));
    const pmu_list *pmus = pmu_all(&catalog->pmus);
    VEC_EACH (pmu, pmus) {
        VEC_EACH (entry, &entries) {
            if (tables_entry_is_for(*entry, *pmu)) {
                TRY(terms_apply_entry(*entry, add_on_pmu(encodings, *pmu), err));
                break;
            }
        }
    }
    return entries.length && !encodings->length ? refuse_without_pmu(entries.items[0], err) : 0;
}

/* Tools probe for topdown under Intel's name for `slots`, whether or not there are tables. */
static int find_synonym(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                        struct error *err)
{
    return strcasecmp(name, "topdown.slots") == 0 ? find_in_sysfs(catalog, "slots", encodings, err)
                                                  : 0;
}

static int apply_filter(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                        struct error *err)
{
    const size_t found = encodings->length;
    for (size_t i = found; i-- > 0;)
        if (encodings->items[i].pmu && !catalog_allows(catalog, encodings->items[i].pmu))
            encoding_list_remove(encodings, i);
    if (found && !encodings->length)
        return error_set(err, ENOENT, "the event '%s' is not on the chosen PMU, %s", name,
                         catalog->pmu_filter);
    return 0;
}

int lookup_event(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                 struct error *err)
{
    finder *const finders[] = {find_generic, find_in_sysfs, find_in_tables, find_synonym};
    for (size_t i = 0; i < ARRAY_SIZE(finders) && !encodings->length; i++)
        TRY(finders[i](catalog, name, encodings, err));
    return apply_filter(catalog, name, encodings, err);
}

void lookup_pmus(struct event_catalog *catalog, const char *pattern, encoding_list *encodings)
{
    AUTO(pmu_list_free) pmu_list pmus = {0};
    pmu_match(&catalog->pmus, pattern, &pmus);
    VEC_EACH (pmu, &pmus)
        if (pmus.length == 1 || catalog_allows(catalog, *pmu))
            add_on_pmu(encodings, *pmu);
}

int lookup_tracepoints(const char *pattern, encoding_list *encodings, struct error *err)
{
    AUTO(tracepoint_list_free) tracepoint_list matches = {0};
    TRY(tracepoints_match(pattern, &matches, err));
    VEC_EACH (match, &matches) {
        struct event_encoding *encoding = encoding_list_add(encodings, NULL, PERF_TYPE_TRACEPOINT);
        encoding->name = xstrdup(match->name);
        TRY(tracepoint_read_id(match, &encoding->config[0], err));
    }
    return 0;
}

static const struct pmu *pmu_of_type(struct event_catalog *catalog, uint32_t type)
{
    const pmu_list *pmus = pmu_all(&catalog->pmus);
    VEC_EACH (pmu, pmus)
        if ((*pmu)->type == type && type >= PERF_TYPE_RAW)
            return *pmu;
    return NULL;
}

/* libpfm4 4.13 drops the event code of these on Sapphire Rapids, so other events would count. */
static bool is_misencoded(const char *text, const struct libpfm_encoding *found)
{
    return found->type == PERF_TYPE_RAW && !(found->config & UINT8_MAX) &&
           strcasestr(text, "TOPDOWN") && strcasestr(text, "_SLOTS") && found->config < 0x8000;
}

int lookup_in_libpfm(struct event_catalog *catalog, const char *text, encoding_list *encodings,
                     struct error *err)
{
    struct libpfm_encoding found;
    TRY(libpfm_encode(&catalog->libpfm, text, &found, err));
    if (is_misencoded(text, &found)) {
        error_format(err, EINVAL, false, "this libpfm4 encodes '%s' wrongly", text);
        return error_hint(err, "use the vendor's tables, with --pmu-events");
    }
    struct event_encoding *encoding =
        encoding_list_add(encodings, pmu_of_type(catalog, found.type), found.type);
    encoding->config[0] = found.config;
    encoding->config[1] = found.config1;
    encoding->config[2] = found.config2;
    encoding->from_libpfm = true;
    encoding->excludes_user = found.excludes_user;
    encoding->excludes_kernel = found.excludes_kernel;
    encoding->excludes_host = found.excludes_host;
    return 0;
}
