#include "pmu-events/resolve.h"

#include <stdio.h>

#include "pmu-events/generic.h"
#include "pmu-events/terms.h"
#include "util/text.h"

/* The slash that closes a list of terms, or NULL. */
static const char *closing_slash(const char *terms)
{
    bool quoted = false;
    for (; *terms; terms++) {
        if (*terms == '\'')
            quoted = !quoted;
        else if (*terms == '/' && !quoted)
            return terms;
    }
    return NULL;
}

size_t event_text_length(const char *list)
{
    const char *end = list + strcspn(list, ",{}/");
    if (*end == '/') {
        const char *slash = closing_slash(end + 1);
        end = slash ? slash + strcspn(slash, ",{}") : end + strlen(end);
    }
    return (size_t)(end - list);
}

static void add_on_pmu(encoding_list *encodings, const struct pmu *pmu)
{
    const struct pmu *previous =
        encodings->length ? encodings->items[encodings->length - 1].pmu : NULL;
    encoding_list_add(encodings, pmu, pmu->type)->joins_previous =
        previous && pmu_same_unit(previous, pmu);
}

/* A finder adds the encodings of a bare name, or none if it does not know the name. */
typedef int finder(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                   struct error *err);

static int find_generic(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                        struct error *err)
{
    uint32_t type = 0;
    uint64_t config = 0;
    if (generic_event_find(name, &type, &config))
        encoding_list_add(encodings, NULL, type)->config[0] = config;
    return 0;
}

static int find_in_sysfs(struct event_catalog *catalog, const char *name, encoding_list *encodings,
                         struct error *err)
{
    const string_list *names = pmu_names(&catalog->pmus);
    VEC_EACH (pmu_name, names) {
        const struct pmu *pmu = pmu_find(&catalog->pmus, *pmu_name);
        AUTO_FREE char *alias = pmu ? pmu_find_alias(pmu, name) : NULL;
        if (!alias)
            continue;
        add_on_pmu(encodings, pmu);
        TRY(term_apply(&(struct event_term){.key = alias}, &encodings->items[encodings->length - 1],
                       err));
    }
    return 0;
}

static finder *const finders[] = {find_generic, find_in_sysfs};

static int refuse_unknown(struct event_catalog *catalog, const char *name, bool may_be_pmu,
                          struct error *err)
{
    AUTO(string_list_free) string_list known = {0};
    struct suggestion suggestion = {.typed = name};
    for (const struct generic_event *event = generic_events; event->name; event++) {
        string_list_add(&known, event->name);
        if (event->alias)
            string_list_add(&known, event->alias);
    }
    generic_list_cache_events(&known);
    const string_list *names = pmu_names(&catalog->pmus);
    VEC_EACH (pmu_name, names) {
        const struct pmu *pmu = pmu_find(&catalog->pmus, *pmu_name);
        if (pmu)
            pmu_list_aliases(pmu, &known);
        if (may_be_pmu)
            string_list_add(&known, *pmu_name);
    }
    VEC_EACH (candidate, &known)
        suggestion_offer(&suggestion, *candidate);
    error_format(err, ENOENT, false, "unknown %s '%s'", may_be_pmu ? "PMU or event" : "event",
                 name);
    return *suggestion.best ? error_hint(err, "did you mean '%s'?", suggestion.best) : -ENOENT;
}

static int find_named(struct event_catalog *catalog, const char *name, bool may_be_pmu,
                      encoding_list *encodings, struct error *err)
{
    AUTO(pmu_list_free) pmu_list pmus = {0};
    if (may_be_pmu)
        pmu_match(&catalog->pmus, name, &pmus);
    VEC_EACH (pmu, &pmus)
        add_on_pmu(encodings, *pmu);
    for (size_t i = 0; i < ARRAY_SIZE(finders) && !encodings->length; i++)
        TRY(finders[i](catalog, name, encodings, err));
    return encodings->length ? 0 : refuse_unknown(catalog, name, may_be_pmu, err);
}

static int apply_terms(const char *text, encoding_list *encodings, size_t *fault, struct error *err)
{
    AUTO(terms_free) term_list terms = {0};
    TRY(terms_parse(text, &terms, fault, err));
    VEC_EACH (term, &terms) {
        *fault = term->offset;
        VEC_EACH (encoding, encodings)
            TRY(term_apply(term, encoding, err));
    }
    return 0;
}

static void give_clocks_their_unit(encoding_list *encodings)
{
    VEC_EACH (encoding, encodings) {
        if (encoding_is_clock(encoding)) {
            encoding->scale = 1e-6;
            snprintf(encoding->unit, sizeof(encoding->unit), "msec");
        }
    }
}

int event_resolve(struct event_catalog *catalog, const char *text, encoding_list *encodings,
                  size_t *offset, struct error *err)
{
    const char *rest = text + strcspn(text, "/:");
    AUTO_FREE char *name = xstrndup(text, (size_t)(rest - text));
    *offset = 0;
    if (!*name)
        return error_set(err, EINVAL, "an event's name is missing");
    TRY(find_named(catalog, name, *rest == '/', encodings, err));
    if (*rest == '/') {
        const char *slash = closing_slash(rest + 1);
        *offset = (size_t)(rest - text);
        if (!slash)
            return error_set(err, EINVAL, "no slash closes the terms of '%s'", name);
        AUTO_FREE char *terms = xstrndup(rest + 1, (size_t)(slash - rest - 1));
        size_t fault = 0;
        const int result = apply_terms(terms, encodings, &fault, err);
        *offset += 1 + fault;
        TRY(result);
        rest = slash + 1;
    }
    give_clocks_their_unit(encodings);
    *offset = (size_t)(rest - text) + (*rest == ':');
    return 0;
}
