#include "pmu-events/terms.h"

#include <stdio.h>

#include "pmu-events/pmu.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

static const char *const config_names[ENCODING_CONFIGS] = {"config", "config1", "config2",
                                                           "config3"};

static const char *const sampling_terms[] = {
    "freq",      "time",         "call-graph", "stack-size",      "max-stack",   "nr",
    "overwrite", "no-overwrite", "aux-output", "aux-sample-size", "branch_type",
};

static char *take_until(const char **at, const char *stops)
{
    const size_t length = strcspn(*at, stops);
    AUTO_FREE char *piece = xstrndup(*at, length);
    *at += length;
    return xstrdup(text_trim(piece));
}

static int parse_value(const char **at, struct event_term *term, struct error *err)
{
    *at += strspn(*at, " ");
    if (**at != '\'') {
        term->value = take_until(at, ",");
        return *term->value ? 0 : error_set(err, EINVAL, "the term '%s' has no value", term->key);
    }
    const char *end = strchr(*at + 1, '\'');
    if (!end)
        return error_set(err, EINVAL, "the quote is never closed");
    term->value = xstrndup(*at + 1, (size_t)(end - *at - 1));
    *at = end + 1 + strspn(end + 1, " ");
    return **at && **at != ',' ? error_set(err, EINVAL, "a comma must follow the quote") : 0;
}

int terms_parse(const char *text, term_list *terms, size_t *fault, struct error *err)
{
    if (!text[strspn(text, " ")])
        return 0;
    for (const char *at = text;; at++) {
        struct event_term *term = VEC_PUSH(terms);
        *fault = term->offset = (size_t)(at - text) + strspn(at, " ");
        term->key = take_until(&at, "=,");
        if (!*term->key)
            return error_set(err, EINVAL, "a term is missing");
        if (*at == '=') {
            at++;
            TRY(parse_value(&at, term, err));
        }
        if (!*at)
            return 0;
    }
}

void terms_free(term_list *terms)
{
    VEC_EACH (term, terms) {
        free(term->key);
        free(term->value);
    }
    VEC_FREE(terms);
}

static int term_number(const struct event_term *term, uint64_t *value, struct error *err)
{
    *value = 1;
    if (term->value && !number_parse_u64(term->value, 0, value))
        return error_set(err, EINVAL, "the term '%s' needs a number of at most 64 bits, not '%s'",
                         term->key, term->value);
    return 0;
}

static int config_index(const char *name, size_t length)
{
    for (int i = 0; i < ENCODING_CONFIGS; i++)
        if (strlen(config_names[i]) == length && strncmp(name, config_names[i], length) == 0)
            return i;
    return -1;
}

/* Spread a value over the bits that a format such as "config:0-7,32-35" names. */
static int apply_format(const char *format, const struct event_term *term,
                        struct event_encoding *encoding, struct error *err)
{
    AUTO(cpu_list_free) cpu_list bits = {0};
    const char *colon = strchr(format, ':');
    const int index = colon ? config_index(format, (size_t)(colon - format)) : -1;
    if (index < 0 || cpu_list_parse(colon + 1, &bits, err) < 0 || bits.items[bits.length - 1] > 63)
        return error_set(err, EINVAL, "cannot use the format '%s' of the term '%s'", format,
                         term->key);
    uint64_t value = 0;
    TRY(term_number(term, &value, err));
    VEC_EACH (bit, &bits) {
        encoding->config[index] |= (value & 1) << *bit;
        value >>= 1;
    }
    if (value)
        return error_set(err, ERANGE, "%s is too large for the term '%s', which has %zu bits",
                         term->value, term->key, bits.length);
    return 0;
}

/* Returns -ENOENT, without a message, for a term that is no field. */
static int apply_field(const struct event_term *term, struct event_encoding *encoding,
                       struct error *err)
{
    const int index = config_index(term->key, strlen(term->key));
    if (index >= 0)
        return term_number(term, &encoding->config[index], err);
    if (strcmp(term->key, "period") == 0)
        return term_number(term, &encoding->period, err);
    AUTO_FREE char *format =
        encoding->pmu ? file_read_text("%s/format/%s", encoding->pmu->directory, term->key) : NULL;
    if (!format)
        return -ENOENT;
    /* sysfs writes "?" for a field that it leaves to the user. */
    return text_equal(term->value, "?") ? 0 : apply_format(format, term, encoding, err);
}

static int refuse_unknown(const struct event_term *term, const struct pmu *pmu, struct error *err)
{
    for (size_t i = 0; i < ARRAY_SIZE(sampling_terms); i++)
        if (strcmp(term->key, sampling_terms[i]) == 0)
            return error_set(err, EINVAL, "the term '%s' is for sampling, and cstat counts",
                             term->key);
    AUTO(string_list_free) string_list known = {0};
    if (pmu) {
        file_list_directory(&known, "%s/format", pmu->directory);
        pmu_list_aliases(pmu, &known);
    }
    struct suggestion suggestion = {.typed = term->key};
    VEC_EACH (name, &known)
        suggestion_offer(&suggestion, *name);
    suggestion_offer(&suggestion, "name");
    suggestion_offer(&suggestion, "config");
    error_format(err, ENOENT, false, "unknown term '%s'%s%s", term->key, pmu ? " for the PMU " : "",
                 pmu ? pmu->name : "");
    return *suggestion.best ? error_hint(err, "did you mean '%s'?", suggestion.best) : -ENOENT;
}

int terms_apply_text(const char *text, struct event_encoding *encoding, struct error *err)
{
    AUTO(terms_free) term_list terms = {0};
    size_t fault = 0;
    TRY(terms_parse(text, &terms, &fault, err));
    VEC_EACH (term, &terms) {
        const int result = apply_field(term, encoding, err);
        TRY(result == -ENOENT ? refuse_unknown(term, encoding->pmu, err) : result);
    }
    return 0;
}

static int apply_alias(const char *alias, struct event_encoding *encoding, struct error *err)
{
    const char *directory = encoding->pmu->directory;
    AUTO_FREE char *fields = file_read_text("%s/events/%s", directory, alias);
    AUTO_FREE char *scale = file_read_text("%s/events/%s.scale", directory, alias);
    AUTO_FREE char *unit = file_read_text("%s/events/%s.unit", directory, alias);
    if (!fields)
        return error_set(err, EIO, "cannot read %s/events/%s", directory, alias);
    if (scale && !number_parse_real(text_trim(scale), &encoding->scale))
        return error_set(err, EINVAL, "%s/events/%s.scale holds no number", directory, alias);
    if (unit)
        snprintf(encoding->unit, sizeof(encoding->unit), "%s", text_trim(unit));
    return terms_apply_text(fields, encoding, err);
}

static int apply_name(const struct event_term *term, struct event_encoding *encoding,
                      struct error *err)
{
    if (!term->value || !*term->value)
        return error_set(err, EINVAL, "the term 'name' needs a value");
    free(encoding->name);
    encoding->name = xstrdup(term->value);
    return 0;
}

int term_apply(const struct event_term *term, struct event_encoding *encoding, struct error *err)
{
    uint64_t value = 0;
    if (strcmp(term->key, "name") == 0)
        return apply_name(term, encoding, err);
    if (strcmp(term->key, "metric-id") == 0)
        return 0; /* perf's own label for an event, which it never shows */
    if (strcmp(term->key, "percore") == 0) {
        TRY(term_number(term, &value, err));
        encoding->percore = value != 0;
        return 0;
    }
    const int result = apply_field(term, encoding, err);
    if (result != -ENOENT)
        return result;
    const char *word = strcmp(term->key, "event") == 0 ? term->value : term->key;
    const bool is_bare = !term->value || word == term->value;
    AUTO_FREE char *alias =
        encoding->pmu && word && is_bare ? pmu_find_alias(encoding->pmu, word) : NULL;
    if (alias)
        return apply_alias(alias, encoding, err);
    if (!term->value && term->key[0] == 'r' && number_parse_u64(term->key + 1, 16, &value)) {
        encoding->config[0] = value;
        return 0;
    }
    return refuse_unknown(term, encoding->pmu, err);
}
