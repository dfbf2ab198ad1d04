#include "pmu-events/resolve.h"

#include <ctype.h>
#include <stdio.h>

#include "pmu-events/forms.h"
#include "pmu-events/lookup.h"
#include "pmu-events/terms.h"
#include "util/text.h"

#define MODIFIER_LETTERS "ukhGHIpPDeSWbXR"

/* Intel's eight topdown pseudo events: event code 0, with the unit masks 0x80 to 0x87. */
#define FIRST_PSEUDO_EVENT 0x8000
#define PSEUDO_EVENT_BITS UINT64_C(0x700)

struct resolution {
    struct event_catalog *catalog;
    const char *text;
    const char *at; /* what is left of it; after a failure, the fault */
    encoding_list *encodings;
    struct error *err;
};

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
    const char *end =
        list + (text_starts_with(list, BREAKPOINT_PREFIX) ? breakpoint_text_length(list) : 0);
    end += strcspn(end, ",{}/");
    if (*end == '/') {
        const char *slash = closing_slash(end + 1);
        end = slash ? slash + strcspn(slash, ",{}") : end + strlen(end);
    }
    return (size_t)(end - list);
}

char *event_text_on_pmu(const char *text, const struct pmu *pmu)
{
    const char *rest = text + strcspn(text, "/:");
    AUTO_FREE char *head = xstrndup(text, (size_t)(rest - text));
    if (*rest != '/')
        return xasprintf("%s/%s/%s", pmu->name, head, rest + (*rest == ':'));
    if (pmu_matches(pmu, head))
        return xasprintf("%s%s", pmu->name, rest);
    return xasprintf("%s/%s%s%s", pmu->name, head, rest[1] == '/' ? "" : ",", rest + 1);
}

/* Each take_ function returns 1 if the text starts with its kind of event, and steps over that. */

static int take_breakpoint(struct resolution *job)
{
    AUTO_FREE char *text = xstrndup(job->text, breakpoint_text_length(job->text));
    job->at += strlen(BREAKPOINT_PREFIX);
    TRY(breakpoint_encode(job->catalog, text, job->encodings, job->err));
    job->at = job->text + strlen(text);
    return 1;
}

static int take_name(struct resolution *job)
{
    const size_t length = strcspn(job->text, "/:");
    AUTO_FREE char *name = xstrndup(job->text, length);
    if (job->text[length] == '/')
        lookup_pmus(job->catalog, name, job->encodings);
    if (!job->encodings->length)
        TRY(lookup_event(job->catalog, name, job->encodings, job->err));
    job->at += job->encodings->length ? length : 0;
    return job->encodings->length > 0;
}

static int take_tracepoints(struct resolution *job)
{
    const char *colon = job->text + strcspn(job->text, "/:");
    const size_t length = (size_t)(colon + 1 - job->text) + strcspn(colon + 1, "/:");
    AUTO_FREE char *pattern = xstrndup(job->text, length);
    TRY(lookup_tracepoints(pattern, job->encodings, job->err));
    job->at += length;
    VEC_EACH (encoding, job->encodings) {
        AUTO_FREE char *name = encoding->name;
        encoding->name = xasprintf("%s%s", name, job->at);
    }
    return 1;
}

static bool are_modifiers(const char *text)
{
    return !text[strspn(text, MODIFIER_LETTERS)];
}

/* libpfm4 has modifiers of its own, with other meanings (its `e` is edge), and those come first. */
static int take_libpfm_event(struct resolution *job)
{
    const char *end = strchrnul(job->text, '/');
    AUTO_FREE char *text = xstrndup(job->text, (size_t)(end - job->text));
    char *colon = strrchr(text, ':');
    int result = lookup_in_libpfm(job->catalog, text, job->encodings, job->err);
    if (result == -EINVAL && colon && are_modifiers(colon + 1)) {
        *colon = '\0';
        result = lookup_in_libpfm(job->catalog, text, job->encodings, job->err);
    }
    TRY(result);
    job->at += strlen(text);
    return 1;
}

/* "EVENT:UMASK". No system of tracepoints is in capitals. */
static bool is_in_libpfms_style(const char *text)
{
    const size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return text[length] == ':' && isupper((unsigned char)text[length + 1]);
}

/* Keeps the error at hand, unless libpfm4 knows the event and has its own complaint. */
static int fall_back_on_libpfm(struct resolution *job)
{
    const struct error earlier = *job->err;
    const int result = take_libpfm_event(job);
    if (result > 0 || result == -EINVAL || (result == -ELIBACC && is_in_libpfms_style(job->text)))
        return result;
    *job->err = earlier;
    return error_result(job->err);
}

static int take_single_name(struct resolution *job, const char *rest)
{
    const int taken = take_name(job);
    if (taken)
        return taken;
    /* A probe's name may happen to consist of modifier letters. */
    if (*rest == ':' && take_tracepoints(job) > 0)
        return 1;
    encoding_list_free(job->encodings);
    error_format(job->err, ENOENT, false, "unknown %s '%.*s'",
                 *rest == '/' ? "PMU or event" : "event", (int)(rest - job->text), job->text);
    snprintf(job->err->unknown_event, sizeof(job->err->unknown_event), "%.*s",
             (int)(rest - job->text), job->text);
    return fall_back_on_libpfm(job);
}

/* "a:b" is a tracepoint, libpfm4's event with a unit mask, or a name with mistyped modifiers. */
static int take_pair(struct resolution *job)
{
    int taken = take_tracepoints(job);
    if (taken > 0 || job->encodings->length)
        return taken;
    taken = fall_back_on_libpfm(job);
    const struct error earlier = *job->err;
    if (taken > 0 || take_name(job) > 0)
        return 1;
    *job->err = earlier;
    return taken;
}

static int take_event(struct resolution *job)
{
    const char *rest = job->text + strcspn(job->text, "/:");
    if (rest == job->text)
        return error_set(job->err, EINVAL, "an event's name is missing");
    if (text_starts_with(job->text, BREAKPOINT_PREFIX))
        return take_breakpoint(job);
    return *rest == ':' && !are_modifiers(rest + 1) ? take_pair(job) : take_single_name(job, rest);
}

/* "cpu_core/cycles/" is how the generic event is shown, so that is what it means. */
static bool apply_as_generic(struct resolution *job, const term_list *terms,
                             struct event_encoding *encoding)
{
    return terms->length == 1 && !terms->items[0].value && encoding->pmu &&
           encoding->pmu->is_core && pmu_set_is_hybrid(&job->catalog->pmus) &&
           terms_apply_generic(job->catalog, terms->items[0].key, encoding);
}

static int apply_terms(struct resolution *job, const term_list *terms,
                       struct event_encoding *encoding, size_t *fault)
{
    if (apply_as_generic(job, terms, encoding))
        return 0;
    VEC_EACH (term, terms) {
        *fault = term->offset;
        TRY(term_apply(job->catalog, term, encoding, job->err));
    }
    return 0;
}

/* Of the PMUs that a pattern matches, those that know the terms are meant. */
static int apply_terms_to_all(struct resolution *job, const char *text, size_t *fault)
{
    AUTO(terms_free) term_list terms = {0};
    TRY(terms_parse(text, &terms, fault, job->err));
    for (size_t i = job->encodings->length; i-- > 0;) {
        const int result = apply_terms(job, &terms, &job->encodings->items[i], fault);
        if (result == -ENOENT && job->encodings->length > 1)
            encoding_list_remove(job->encodings, i);
        else
            TRY(result);
    }
    return 0;
}

static int take_terms(struct resolution *job)
{
    if (*job->at != '/')
        return 0;
    const char *slash = closing_slash(job->at + 1);
    if (!slash)
        return error_set(job->err, EINVAL, "no slash closes the terms of '%.*s'",
                         (int)(job->at - job->text), job->text);
    AUTO_FREE char *terms = xstrndup(job->at + 1, (size_t)(slash - job->at - 1));
    size_t fault = 0;
    const int result = apply_terms_to_all(job, terms, &fault);
    job->at = result < 0 ? job->at + 1 + fault : slash + 1;
    return result;
}

static void complete(struct event_catalog *catalog, struct event_encoding *encoding,
                     const struct pmu *previous)
{
    const struct pmu *pmu = encoding->pmu;
    if (encoding_is_clock(encoding)) {
        encoding->scale = 1e-6;
        snprintf(encoding->unit, sizeof(encoding->unit), "msec");
    }
    if (!pmu)
        return;
    encoding->joins_previous = previous && pmu_same_unit(previous, pmu);
    encoding->is_hybrid = pmu->is_core && pmu_set_is_hybrid(&catalog->pmus);
    encoding->needs_slots = (encoding->config[0] & ~PSEUDO_EVENT_BITS) == FIRST_PSEUDO_EVENT &&
                            encoding->type == pmu->type && pmu_has_slots(pmu);
}

static int resolve_by(int (*take)(struct resolution *), struct resolution *job, size_t *offset)
{
    int result = take(job);
    if (result >= 0)
        result = take_terms(job);
    *offset = (size_t)(job->at - job->text) + (result >= 0 && *job->at == ':');
    TRY(result);
    for (size_t i = 0; i < job->encodings->length; i++)
        complete(job->catalog, &job->encodings->items[i],
                 i ? job->encodings->items[i - 1].pmu : NULL);
    return 0;
}

int event_resolve(struct event_catalog *catalog, const char *text, encoding_list *encodings,
                  size_t *offset, struct error *err)
{
    return resolve_by(take_event, &(struct resolution){catalog, text, text, encodings, err},
                      offset);
}

int event_resolve_in_libpfm(struct event_catalog *catalog, const char *text,
                            encoding_list *encodings, size_t *offset, struct error *err)
{
    return resolve_by(take_libpfm_event, &(struct resolution){catalog, text, text, encodings, err},
                      offset);
}
