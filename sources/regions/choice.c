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

bool regions_are_of_ranks(const struct perf_stat_config *config)
{
    if (!config->options.in_regions)
        return false;
    VEC_EACH (scope, &config->scopes.all)
        if (scope->kind == SCOPE_RANK)
            return true;
    return false;
}

static bool is_chosen(const struct perf_stat_config *config, const struct reading *reading)
{
    const struct stat_options *options = &config->options;
    const uint32_t region = scope_ancestor(&config->scopes, reading->scope, SCOPE_REGION);
    if (!options->region || region == NO_INDEX)
        return true;
    const char *rest = after_match(config->scopes.all.items[region].name, options->region);
    return rest && (!*rest || options->rows_by == SCOPE_REGION);
}

/* Give each rank a row, with 0 calls if it never entered the region that others did. */
static void add_idle_ranks(const struct perf_stat_config *config, struct round *round)
{
    AUTO_FREE bool *has_calls = xcalloc(config->scopes.all.length, sizeof(*has_calls));
    uint32_t calls = NO_INDEX;
    VEC_EACH (reading, &round->readings) {
        if (reading->scope == NO_INDEX ||
            !text_equal(config->counters.items[reading->counter].name, REGION_PREFIX "calls"))
            continue;
        calls = reading->counter;
        has_calls[reading->scope] = true;
    }
    for (uint32_t i = 0; calls != NO_INDEX && i < config->scopes.all.length; i++)
        if (config->scopes.all.items[i].kind == SCOPE_RANK && !has_calls[i])
            round_add_reading(round, calls, 0)->scope = i;
}

void regions_keep_chosen(const struct perf_stat_config *config, struct round *round)
{
    const bool has_rows = config->options.rows_by == SCOPE_REGION;
    /* The spread between threads does not add up over paths or ranks. */
    const bool has_spread = has_rows && !regions_are_of_ranks(config);
    size_t kept = 0;
    VEC_EACH (reading, &round->readings) {
        const struct counter *counter = &config->counters.items[reading->counter];
        const bool is_spread = counter->hide_zero && counter->fold == FOLD_MAXIMUM;
        if (!is_chosen(config, reading) || (is_spread && !has_spread))
            continue;
        if (config->options.region && !has_rows)
            reading->scope = scope_ancestor(&config->scopes, reading->scope, SCOPE_RANK);
        round->readings.items[kept++] = *reading;
    }
    round->readings.length = kept;
    if (config->options.region && scope_kind_is_of_job(config->options.rows_by))
        add_idle_ranks(config, round);
}

char *regions_explain_absence(const struct scope_table *scopes, const char *name)
{
    struct buffer text = {0};
    AUTO(key_index_free) struct key_index paths = {0}; /* each rank has scopes of its own */
    uint32_t count = 0;
    buffer_printf(&text, "no region '%s' was counted", name);
    VEC_EACH (scope, &scopes->all)
        if (scope->kind == SCOPE_REGION &&
            key_index_add(&paths, scope->name, strlen(scope->name)) == count &&
            count++ < NAMES_LISTED)
            buffer_printf(&text, "%s%s", count == 1 ? "; the regions are " : ", ", scope->name);
    if (count > NAMES_LISTED)
        buffer_printf(&text, " and %u more", count - NAMES_LISTED);
    return buffer_release(&text);
}
