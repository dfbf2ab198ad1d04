#include "metrics/library.h"

#include <search.h>
#include <strings.h>

#include "metrics/expr/token.h"
#include "util/text.h"

static void leave_alone(void *definition)
{
}

void metric_library_free(struct metric_library *library)
{
    tdestroy(library->by_name, leave_alone);
    VEC_EACH (definition, &library->definitions)
        free(*definition);
    VEC_FREE(&library->definitions);
    VEC_FREE(&library->groups);
    string_list_free(&library->pmus);
    string_list_free(&library->strings);
}

const char *metric_library_keep(struct metric_library *library, const char *text)
{
    return text ? *VEC_PUSH(&library->strings) = xstrdup(text) : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(((const struct metric_definition *)a)->name,
                      ((const struct metric_definition *)b)->name);
}

static void index_by_name(struct metric_library *library, struct metric_definition *added)
{
    struct metric_definition **first = xtsearch(added, &library->by_name, compare_names);
    if (*first != added)
        (*first)->last_namesake->next_namesake = added;
    (*first)->last_namesake = added;
}

struct metric_definition *metric_library_add(struct metric_library *library,
                                             struct metric_definition definition)
{
    struct metric_definition *added = xcalloc(1, sizeof(*added));
    *added = definition;
    added->pmu = metric_library_keep(library, definition.pmu);
    if (added->pmu && !string_list_has(&library->pmus, added->pmu))
        string_list_add(&library->pmus, added->pmu);
    index_by_name(library, added);
    return *VEC_PUSH(&library->definitions) = added;
}

/* So that -M and other expressions can name it. */
static bool is_plain_name(const char *name)
{
    const struct token token = token_read(name, EXPR_COMMAND_LINE);
    return token.kind == TOKEN_NAME && token.length == strlen(name) && !strpbrk(name, ":@?\\");
}

int metric_library_define(struct metric_library *library, const char *text, struct error *err)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return error_set(err, EINVAL, "--define-metric takes NAME=EXPR, not '%s'", text);
    AUTO_FREE char *before = xstrndup(text, (size_t)(equals - text));
    const char *name = text_trim(before);
    if (!is_plain_name(name)) {
        error_format(err, EINVAL, false, "--define-metric: '%s' cannot be a metric's name", name);
        return error_hint(err, "write NAME=EXPR, with letters, digits, '_', '.' and '-' in NAME");
    }
    if (metric_library_find(library, name, ORIGIN_COMMAND_LINE, NULL))
        return error_set(err, EINVAL, "--define-metric: '%s' is defined twice", name);
    metric_library_add(library, (struct metric_definition){
                                    .name = metric_library_keep(library, name),
                                    .expression = metric_library_keep(library, equals + 1),
                                    .dialect = EXPR_COMMAND_LINE,
                                    .origin = ORIGIN_COMMAND_LINE,
                                });
    return 0;
}

void metric_library_add_entry(struct metric_library *library, const struct table_entry *entry,
                              enum metric_origin origin, const char *pmu)
{
    metric_library_add(library, (struct metric_definition){
                                    .name = entry->metric_name,
                                    .expression = entry->expression,
                                    .threshold = entry->threshold,
                                    .pmu = pmu,
                                    .groups = entry->groups,
                                    .no_group_in = entry->no_group_in,
                                    .constraint = entry->constraint,
                                    .scale_unit = entry->scale_unit,
                                    .description = entry->description,
                                    .long_description = entry->long_description,
                                    .share_of = entry->share_of,
                                    .advice = entry->advice,
                                    .next_step = entry->next_step,
                                    .dialect = entry->is_converted ? EXPR_CONVERTED : EXPR_PERF,
                                    .origin = origin,
                                    .file = entry->file,
                                    .line = entry->line,
                                });
}

/* A table keeps to its own definitions, so that no name that a user picks can change it. */
const struct metric_definition *metric_library_find(const struct metric_library *library,
                                                    const char *name, enum metric_origin origin,
                                                    const char *pmu)
{
    const struct metric_definition *foreign = NULL;
    struct metric_definition **first =
        tfind(&(struct metric_definition){.name = name}, &library->by_name, compare_names);
    for (const struct metric_definition *definition = first ? *first : NULL; definition;
         definition = definition->next_namesake) {
        if (pmu && definition->pmu && !text_equal(pmu, definition->pmu))
            continue;
        if (definition->origin == origin)
            return definition;
        if (!foreign && origin <= ORIGIN_FILE)
            foreign = definition;
    }
    return foreign;
}

bool metric_groups_have(const char *groups, const char *name)
{
    for (const char *at = groups; at && *at; at += strcspn(at, ";")) {
        at += strspn(at, "; ");
        if (!*name || strncasecmp(at, name, strlen(name)) != 0)
            continue;
        const char *end = at + strlen(name);
        end += strspn(end, " ");
        if (!*end || *end == ';')
            return true;
    }
    return false;
}

void metric_definition_list_names(const struct metric_definition *definition, string_list *names)
{
    AUTO(string_list_free) string_list own = {0};
    text_split(definition->groups ? definition->groups : "", ';', &own);
    string_list_add(&own, definition->name);
    VEC_EACH (entry, &own) {
        const char *name = text_trim(*entry);
        if (*name && !string_list_has(names, name))
            string_list_add(names, name);
    }
}

int metric_definition_parse(const struct metric_definition *definition, const char *text,
                            expr *steps, struct error *err)
{
    size_t fault = 0;
    return expr_parse(text, definition->dialect, steps, &fault, err) < 0
               ? metric_definition_blame(definition, text, fault, err)
               : 0;
}

int metric_definition_blame(const struct metric_definition *definition, const char *text,
                            size_t offset, struct error *err)
{
    const struct error cause = *err;
    AUTO_FREE char *before = xstrndup(text, offset);
    AUTO_FREE char *place =
        definition->file ? xasprintf("%s:%u: ", definition->file, definition->line) : xstrdup("");
    error_format(err, cause.code, false, "%s%smetric '%s', column %zu: %s", place,
                 text == definition->threshold ? "threshold of " : "", definition->name,
                 text_width(before) + 1, cause.what);
    memcpy(err->hint, cause.hint, strcspn(cause.hint, "\n"));
    err->hint[strcspn(cause.hint, "\n")] = '\0';
    return error_point_at(err, text, offset);
}
