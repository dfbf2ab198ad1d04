#include "stat/events/events.h"

#include "pmu-events/lookup.h"
#include "pmu-events/tables.h"
#include "pmu-events/vendor.h"
#include "stat/perf/access.h"
#include "stat/perf/fit.h"
#include "stat/source.h"
#include "util/text.h"

int events_list(struct perf_stat_config *config, enum listed_kind kind, struct inventory *inventory,
                struct error *err)
{
    VEC_EACH (offer, &config->sources)
        if (offer->ops->list && offer->ops->listed_as == kind)
            offer->ops->list(inventory);
    return inventory_add_kind(inventory, &config->catalog, kind, err);
}

bool events_can_count(struct perf_stat_config *config, const char *name)
{
    AUTO(encoding_list_free) encoding_list encodings = {0};
    AUTO(pmu_list_free) pmu_list cores = {0};
    struct error ignored;
    lookup_event(&config->catalog, name, &encodings, &ignored);
    pmu_find_cores(&config->catalog.pmus, &cores);
    VEC_EACH (encoding, &encodings) {
        encoding->is_hybrid = cores.length > 1;
        const int code = perf_try_encoding(encoding);
        /* Without the privilege to try the event, assume that a PMU has it. */
        if (!code || (perf_is_denial(code) && cores.length))
            return true;
    }
    return false;
}

static void offer_pmus(struct pmu_set *set, bool by_name, struct suggestion *suggestion)
{
    const pmu_list *pmus = pmu_all(set);
    VEC_EACH (pmu, pmus) {
        const string_list *aliases = pmu_aliases(*pmu);
        AUTO_FREE char *unit = pmu_unit_name(*pmu);
        if (by_name)
            suggestion_offer(suggestion, unit);
        VEC_EACH (alias, aliases)
            suggestion_offer(suggestion, *alias);
    }
}

static void offer_events(struct perf_stat_config *config, struct suggestion *suggestion)
{
    AUTO(inventory_free) struct inventory inventory = {0};
    struct error ignored;
    for (enum listed_kind kind = 0; kind <= LISTED_TRACEPOINT; kind++)
        if (kind != LISTED_FORM && kind != LISTED_SYSFS)
            events_list(config, kind, &inventory, &ignored);
    VEC_EACH (item, &inventory.items) {
        suggestion_offer(suggestion, item->name);
        if (item->alias)
            suggestion_offer(suggestion, item->alias);
        /* A tracepoint without its system. */
        const char *colon = item->kind == LISTED_TRACEPOINT ? strchr(item->name, ':') : NULL;
        if (colon && text_equal(colon + 1, suggestion->typed) &&
            strlen(item->name) < sizeof(suggestion->best)) {
            memcpy(suggestion->best, item->name, strlen(item->name) + 1);
            suggestion->distance = 0;
        }
    }
}

/* Where the name is not mistyped, what the machine lacks. */
static const char *explain_absence(struct event_catalog *catalog, const char *name, bool is_pmu)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    pmu_find_cores(&catalog->pmus, &cores);
    if (is_pmu && text_equal(name, "cpu") && cores.length)
        return "this CPU's core PMUs have other names: see cstat list pmu";
    if (is_pmu ? !text_starts_with(name, "cpu") : !strpbrk(name, "._"))
        return NULL;
    if (!cores.length)
        return "the kernel sees no hardware counters here: see cstat doctor";
    return NULL;
}

static bool may_be_in_absent_tables(struct event_catalog *catalog, const char *name)
{
    return strpbrk(name, "._") && tables_have_vendor(catalog, &(struct error){0}) == 0;
}

void events_suggest(struct perf_stat_config *config, const char *text, struct error *err)
{
    if (err->hint[0] || config->catalog.is_probing || !err->unknown_event[0])
        return;
    AUTO_FREE char *name = xstrndup(text, strcspn(text, "/:"));
    const bool is_pmu = text[strlen(name)] == '/';
    const char *absence = explain_absence(&config->catalog, name, is_pmu);
    struct suggestion suggestion = {.typed = name};
    offer_events(config, &suggestion);
    offer_pmus(&config->catalog.pmus, is_pmu, &suggestion);
    if (*suggestion.best && !(is_pmu && absence))
        error_format_hint(err, "did you mean '%s'?", suggestion.best);
    else if (absence)
        error_format_hint(err, "%s", absence);
    if (!absence && !is_pmu && may_be_in_absent_tables(&config->catalog, name))
        error_format_hint(err, "a vendor's name needs its tables: %s",
                          vendor_remedy(&config->catalog));
}
