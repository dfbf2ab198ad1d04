/* choice.c - pick regions by name. It needs only scopes, so a recording gives the same. */
#include "sources/regions/regions.h"

#include "util/buffer.h"
#include "util/text.h"

#define NAMES_LISTED 8

/* What follows the first part of the path that the name matches; NULL if none does. */
static const char *after_match(const char *path, const char *name)
{
    const size_t length = strlen(name);
    for (const char *part = path;; part++) {
        if (strncmp(part, name, length) == 0 && (!part[length] || part[length] == '/'))
            return part + length;
        part = strchr(part, '/');
        if (!part)
            return NULL;
    }
}

bool region_is_picked(const char *path, const char *name)
{
    const char *rest = after_match(path, name);
    return rest && !*rest;
}

void regions_keep_chosen(const struct perf_stat_config *config, struct round *round)
{
    const char *name = config->options.region;
    const bool has_rows = config->options.rows_by == SCOPE_REGION;
    size_t kept = 0;
    if (!name)
        return;
    VEC_EACH (reading, &round->readings) {
        if (reading->scope != NO_INDEX &&
            !scope_kind_is_of_job(config->scopes.all.items[reading->scope].kind)) {
            const char *rest = after_match(config->scopes.all.items[reading->scope].name, name);
            if (!rest || (*rest && !has_rows))
                continue;
        }
        if (!has_rows)
            reading->scope = scope_ancestor(&config->scopes, reading->scope, SCOPE_RANK);
        round->readings.items[kept++] = *reading;
    }
    round->readings.length = kept;
}

char *regions_explain_absence(const struct scope_table *scopes, const char *name)
{
    struct buffer text = {0};
    size_t count = 0;
    buffer_printf(&text, "no region '%s' was counted", name);
    VEC_EACH (scope, &scopes->all)
        if (scope->kind == SCOPE_REGION && count++ < NAMES_LISTED)
            buffer_printf(&text, "%s%s", count == 1 ? "; the regions are " : ", ", scope->name);
    if (count > NAMES_LISTED)
        buffer_printf(&text, " and %zu more", count - NAMES_LISTED);
    return buffer_release(&text);
}
