#include "pmu-events/terms.h"

#include <ctype.h>
#include <stdio.h>

#include "pmu-events/forms.h"
#include "pmu-events/generic.h"
#include "pmu-events/vendor.h"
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
    if (type_is_generic_hardware(encoding->type))
        return error_set(err, EINVAL, "a generic event has no field '%s': use the CPU's own event",
                         term->key);
    /* sysfs writes "?" for a field that it leaves to the user. */
    return text_equal(term->value, "?") ? 0 : apply_format(format, term, encoding, err);
}

static void offer_events(struct event_catalog *catalog, const struct pmu *pmu,
                         struct suggestion *suggestion)
{
    AUTO(table_entry_list_free) table_entry_list entries = {0};
    const string_list *aliases = pmu_aliases(pmu);
    struct error ignored;
    VEC_EACH (alias, aliases)
        suggestion_offer(suggestion, *alias);
    if (!catalog->is_probing)
        tables_find_events(catalog, NULL, &entries, &ignored);
    VEC_EACH (entry, &entries)
        if (tables_entry_is_for(*entry, pmu))
            suggestion_offer(suggestion, (*entry)->event_name);
}

static int refuse_unknown(struct event_catalog *catalog, const struct event_term *term,
                          const struct pmu *pmu, struct error *err)
{
    for (size_t i = 0; i < ARRAY_SIZE(sampling_terms); i++)
        if (strcmp(term->key, sampling_terms[i]) == 0)
            return error_set(err, EINVAL, "the term '%s' is for sampling, and cstat counts",
                             term->key);
    AUTO(string_list_free) string_list fields = {0};
    struct suggestion suggestion = {.typed = term->key};
    if (pmu)
        file_list_directory(&fields, "%s/format", pmu->directory);
    VEC_EACH (field, &fields)
        suggestion_offer(&suggestion, *field);
    if (pmu && !term->value)
        offer_events(catalog, pmu, &suggestion);
    suggestion_offer(&suggestion, "name");
    suggestion_offer(&suggestion, "config");
    error_format(err, ENOENT, false, "unknown term '%s'%s%s", term->key, pmu ? " for the PMU " : "",
                 pmu ? pmu->name : "");
    if (*suggestion.best)
        return error_hint(err, "did you mean '%s'?", suggestion.best);
    return pmu && !term->value && !catalog->is_probing &&
                   tables_have_vendor(catalog, &(struct error){0}) == 0
               ? error_hint(err, "a vendor's name needs its tables: %s", vendor_remedy(catalog))
               : -ENOENT;
}

/* The drivers of uncore PMUs have two more names for the counter mask. */
static int apply_under_any_name(struct event_term term, struct event_encoding *encoding,
                                struct error *err)
{
    static const char others[][12] = {"thresh", "threshold"};
    const bool is_mask = text_equal(term.key, "cmask");
    int result = apply_field(&term, encoding, err);
    for (size_t i = 0; is_mask && result == -ENOENT && i < ARRAY_SIZE(others); i++) {
        term.key = (char *)others[i];
        result = apply_field(&term, encoding, err);
    }
    return result;
}

/* Apply a list of fields that sysfs or a table holds, such as "event=0x3c,umask=1". */
static int apply_fields(const char *text, struct event_encoding *encoding, struct error *err)
{
    AUTO(terms_free) term_list terms = {0};
    size_t fault = 0;
    TRY(terms_parse(text, &terms, &fault, err));
    VEC_EACH (term, &terms) {
        const int result = apply_under_any_name(*term, encoding, err);
        if (result == -ENOENT)
            return error_set(err, ENOENT, "the kernel's PMU %s has no field '%s'",
                             encoding->pmu->name, term->key);
        TRY(result);
    }
    return 0;
}

int terms_apply_alias(const char *alias, struct event_encoding *encoding, struct error *err)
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
    encoding->per_package = file_exists("%s/events/%s.per-pkg", directory, alias);
    encoding->is_level = file_exists("%s/events/%s.snapshot", directory, alias);
    return apply_fields(fields, encoding, err);
}

int terms_apply_entry(const struct table_entry *entry, struct event_encoding *encoding,
                      struct error *err)
{
    AUTO_FREE char *fields = NULL;
    struct error cause;
    TRY(table_event_terms(entry, &fields, err));
    if (entry->scale_unit)
        snprintf(encoding->unit, sizeof(encoding->unit), "%s",
                 scale_unit_split(entry->scale_unit, &encoding->scale));
    encoding->per_package = table_flag_is_set(entry->per_package);
    if (apply_fields(fields, encoding, &cause) == 0)
        return 0;
    /* A kernel with a narrower field than the table assumes does not have the event. */
    return error_set(err, cause.code == ERANGE ? ENOENT : cause.code,
                     "%s:%u: cannot encode '%s': %s", entry->file, entry->line, entry->event_name,
                     cause.what);
}

bool terms_apply_generic(struct event_catalog *catalog, const char *name,
                         struct event_encoding *encoding)
{
    uint32_t type = 0;
    uint64_t config = 0;
    if (!encoding->pmu || !encoding->pmu->is_core || !generic_event_find(name, &type, &config) ||
        !type_is_generic_hardware(type))
        return false;
    encoding->type = type;
    encoding->config[0] = config;
    if (pmu_set_is_hybrid(&catalog->pmus))
        encoding->config[0] |= (uint64_t)encoding->pmu->type << PERF_PMU_TYPE_SHIFT;
    return true;
}

/* Returns 1 if the encoding's PMU has an event of this name. */
static int apply_event(struct event_catalog *catalog, const char *name,
                       struct event_encoding *encoding, struct error *err)
{
    AUTO(table_entry_list_free) table_entry_list entries = {0};
    const char *alias = pmu_find_alias(encoding->pmu, name);
    if (alias)
        return terms_apply_alias(alias, encoding, err) < 0 ? error_result(err) : 1;
    TRY(tables_find_events(catalog, name, &entries, err));
    VEC_EACH (entry, &entries)
        if (tables_entry_is_for(*entry, encoding->pmu))
            return terms_apply_entry(*entry, encoding, err) < 0 ? error_result(err) : 1;
    uint32_t type = 0;
    uint64_t config = 0;
    if (encoding->type == PERF_TYPE_SOFTWARE && generic_event_find(name, &type, &config) &&
        type == PERF_TYPE_SOFTWARE) {
        encoding->config[0] = config;
        return 1;
    }
    return terms_apply_generic(catalog, name, encoding);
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

/* A bare word may be an event's name, and so may the value of `event`. */
static const char *event_named_by(const struct event_term *term)
{
    if (!term->value)
        return term->key;
    return text_equal(term->key, "event") && isalpha((unsigned char)*term->value) ? term->value
                                                                                  : NULL;
}

static int apply_cpus(const struct event_term *term, struct event_encoding *encoding,
                      struct error *err)
{
    AUTO(cpu_list_free) cpu_list cpus = {0};
    TRY(cpu_list_parse(term->value ? term->value : "", &cpus, err));
    if (encoding->cpu_count || (size_t)(cpus.items[cpus.length - 1] - cpus.items[0]) >= cpus.length)
        return error_set(err, EINVAL, "the term 'cpu' takes one CPU or one range, such as 0-3");
    encoding->first_cpu = cpus.items[0];
    encoding->cpu_count = (int32_t)cpus.length;
    return 0;
}

int term_apply(struct event_catalog *catalog, const struct event_term *term,
               struct event_encoding *encoding, struct error *err)
{
    uint64_t value = 0;
    if (strcmp(term->key, "name") == 0)
        return apply_name(term, encoding, err);
    if (strcmp(term->key, "cpu") == 0)
        return apply_cpus(term, encoding, err);
    if (strcmp(term->key, "metric-id") == 0)
        return 0; /* perf's own label for an event, which it never shows */
    if (strcmp(term->key, "percore") == 0) {
        TRY(term_number(term, &value, err));
        encoding->percore = value != 0;
        return 0;
    }
    const char *event = event_named_by(term);
    const int result = event && term->value ? -ENOENT : apply_field(term, encoding, err);
    if (result != -ENOENT)
        return result;
    const int found = event && encoding->pmu ? apply_event(catalog, event, encoding, err) : 0;
    if (found)
        return found < 0 ? found : 0;
    if (!term->value && term->key[0] == 'r' && number_parse_u64(term->key + 1, 16, &value)) {
        encoding->config[0] |= value;
        return 0;
    }
    return refuse_unknown(catalog, event ? &(struct event_term){.key = (char *)event} : term,
                          encoding->pmu, err);
}
