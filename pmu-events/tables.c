#include "pmu-events/tables.h"

#include <strings.h>

#include "pmu-events/catalog.h"
#include "pmu-events/forms.h"
#include "pmu-events/vendor.h"
#include "util/file.h"
#include "util/text.h"

/* Names and texts in turn, each ended by a zero; then an empty name. */
static const unsigned char builtin_tables[] = {
#include "builtin_tables.inc"
    0};

/* In order of precedence. */
enum origin { FROM_USER, FROM_MODEL, FROM_UNCORE, FROM_BUILTIN, FROM_STANDARD };

struct table {
    char *path;
    enum origin origin;
    const struct pmu *core;
    struct buffer text; /* kept until it is parsed */
    bool is_read, is_parsed;
    struct table_file file;
};

struct table_set {
    VEC(struct table *) tables;
    bool vendor_searched, has_vendor;
};

void table_entry_list_free(table_entry_list *list)
{
    VEC_FREE(list);
}

void metric_table_free(struct metric_table *table)
{
    VEC_FREE(&table->metrics);
    VEC_FREE(&table->groups);
}

void tables_free(struct table_set *set)
{
    if (!set)
        return;
    VEC_EACH (table, &set->tables) {
        table_file_free(&(*table)->file);
        buffer_free(&(*table)->text);
        free((*table)->path);
        free(*table);
    }
    VEC_FREE(&set->tables);
    free(set);
}

static struct table_set *set_of(struct event_catalog *catalog)
{
    if (!catalog->tables)
        catalog->tables = xcalloc(1, sizeof(*catalog->tables));
    return catalog->tables;
}

/* A file that is asked for twice is read once, since it may be a pipe. */
static struct table *table_for(struct table_set *set, const char *path, enum origin origin,
                               const struct pmu *core)
{
    VEC_EACH (known, &set->tables)
        if ((*known)->origin == origin && (*known)->core == core &&
            text_equal((*known)->path, path))
            return *known;
    struct table *table = *VEC_PUSH(&set->tables) = xcalloc(1, sizeof(*table));
    *table = (struct table){.path = xstrdup(path), .origin = origin, .core = core};
    return table;
}

static enum origin origin_of(const struct vendor_file *file)
{
    if (file->role == VENDOR_STANDARD)
        return FROM_STANDARD;
    const bool is_uncore = text_starts_with(basename(file->path), "uncore");
    return is_uncore || file->role == VENDOR_SYSTEM ? FROM_UNCORE : FROM_MODEL;
}

int tables_have_vendor(struct event_catalog *catalog, struct error *err)
{
    struct table_set *set = set_of(catalog);
    AUTO(vendor_file_list_free) vendor_file_list files = {0};
    if (!set->vendor_searched)
        TRY(vendor_find_files(catalog, &files, err));
    set->vendor_searched = true;
    VEC_EACH (file, &files) {
        table_for(set, file->path, origin_of(file), file->core);
        set->has_vendor |= file->role == VENDOR_MODEL;
    }
    return set->has_vendor;
}

static int read_text(struct table *table, struct error *err)
{
    const int result =
        table->is_read ? 0 : file_read_all(table->path, TABLE_SIZE_LIMIT, &table->text);
    table->is_read = result == 0;
    if (table->is_read)
        return 0;
    buffer_free(&table->text);
    if (result == -EFBIG)
        return error_set(err, EFBIG, "%s is larger than a table may be, %u MiB", table->path,
                         TABLE_SIZE_LIMIT >> 20);
    /* To callers, ENOENT means an unknown name. */
    return error_set(err, EIO, "cannot read %s: %s", table->path, strerror(-result));
}

static int parse(struct table_set *set, struct table *table, const char *word, struct error *err);

static bool is_named(const char *actual, const char *wanted)
{
    return actual && strcasecmp(actual, wanted) == 0;
}

static int inherit_standard(struct table_set *set, struct table_entry *entry, struct error *err)
{
    VEC_EACH (table, &set->tables) {
        if ((*table)->origin != FROM_STANDARD)
            continue;
        TRY(parse(set, *table, entry->standard_name, err));
        VEC_EACH (standard, &(*table)->file.entries) {
            if (is_named(standard->event_name, entry->standard_name) ||
                is_named(standard->metric_name, entry->standard_name)) {
                table_entry_inherit(entry, standard);
                return 0;
            }
        }
    }
    return error_set(err, EINVAL, "%s:%u: no file beside mapfile.csv defines the ArchStdEvent '%s'",
                     entry->file, entry->line, entry->standard_name);
}

static int complete_entries(struct table_set *set, struct table *table, struct error *err)
{
    VEC_EACH (entry, &table->file.entries) {
        if (entry->standard_name && table->origin != FROM_STANDARD)
            TRY(inherit_standard(set, entry, err));
        if (!entry->unit && table->core)
            entry->unit = table->core->name;
        if (entry->metric_name && !entry->expression)
            return error_set(err, EINVAL, "%s:%u: the metric '%s' has no MetricExpr", entry->file,
                             entry->line, entry->metric_name);
        if (entry->scale_unit && *scale_unit_split(entry->scale_unit, &(double){0}) == ',')
            return error_set(err, EINVAL,
                             "%s:%u: the ScaleUnit '%s' needs a decimal point, not a comma",
                             entry->file, entry->line, entry->scale_unit);
        if (table->origin == FROM_USER && !entry->metric_name && !entry->event_name)
            return error_set(err, EINVAL, "%s:%u: this entry has no MetricName or EventName",
                             entry->file, entry->line);
    }
    return 0;
}

/* Whether a JSON string is just this word. Expressions and descriptions mention many names. */
static bool has_string(const char *text, const char *word)
{
    for (const char *at = strcasestr(text, word); at && *at; at = strcasestr(at + 1, word)) {
        const char *before = at, *after = at + strlen(word);
        while (before > text && before[-1] == ' ')
            before--;
        if (before > text && before[-1] == '"' && after[strspn(after, " ")] == '"')
            return true;
    }
    return false;
}

/* Parse a table, unless `word` is given and none of its strings is that. */
static int parse(struct table_set *set, struct table *table, const char *word, struct error *err)
{
    if (table->is_parsed)
        return 0;
    TRY(read_text(table, err));
    const char *text = buffer_text(&table->text);
    if (word && !has_string(text, word))
        return 0;
    int result = table_file_parse(&table->file, table->path, text, table->text.length, err);
    if (result == 0)
        result = complete_entries(set, table, err);
    table->is_parsed = result == 0;
    if (table->is_parsed)
        buffer_free(&table->text);
    else
        table_file_free(&table->file);
    return result;
}

bool tables_entry_is_for(const struct table_entry *entry, const struct pmu *pmu)
{
    AUTO_FREE char *unit = table_entry_pmu(entry);
    if (unit ? !pmu_is_of_unit(pmu, unit) : !pmu->is_core)
        return false;
    AUTO_FREE char *identifier =
        entry->compat ? file_read_text("%s/identifier", pmu->directory) : NULL;
    return !entry->compat || (identifier && regex_covers(entry->compat, identifier));
}

static bool is_compatible(struct event_catalog *catalog, const struct table_entry *entry)
{
    if (!entry->compat)
        return true;
    const pmu_list *pmus = pmu_all(&catalog->pmus);
    VEC_EACH (pmu, pmus)
        if (tables_entry_is_for(entry, *pmu))
            return true;
    return false;
}

static void collect_metrics(struct event_catalog *catalog, const struct table *table,
                            struct metric_table *into)
{
    VEC_EACH (entry, &table->file.entries)
        if (entry->metric_name && is_compatible(catalog, entry))
            *VEC_PUSH(&into->metrics) = entry;
    VEC_EACH (group, &table->file.groups)
        *VEC_PUSH(&into->groups) = *group;
}

int tables_read_vendor_metrics(struct event_catalog *catalog, struct metric_table *table,
                               struct error *err)
{
    TRY(tables_have_vendor(catalog, err));
    VEC_EACH (each, &catalog->tables->tables) {
        if ((*each)->origin != FROM_MODEL && (*each)->origin != FROM_UNCORE)
            continue;
        const bool is_for_metrics = strcasestr(basename((*each)->path), "metric");
        TRY(parse(catalog->tables, *each, is_for_metrics ? NULL : "MetricExpr", err));
        collect_metrics(catalog, *each, table);
    }
    return 0;
}

static const char *find_builtin(const char *name)
{
    for (const char *at = (const char *)builtin_tables; *at;) {
        const char *text = at + strlen(at) + 1;
        if (strcmp(at, name) == 0)
            return text;
        at = text + strlen(text) + 1;
    }
    return NULL;
}

int tables_read_builtin(struct event_catalog *catalog, const char *name, struct metric_table *table,
                        struct error *err)
{
    const char *text = find_builtin(name);
    if (!text)
        return error_set(err, EINVAL, "cstat has no table named '%s'", name);
    AUTO_FREE char *path = xasprintf("built-in %s.json", name);
    struct table *builtin = table_for(set_of(catalog), path, FROM_BUILTIN, NULL);
    if (!builtin->is_read)
        buffer_append_text(&builtin->text, text);
    builtin->is_read = true;
    TRY(parse(catalog->tables, builtin, NULL, err));
    collect_metrics(catalog, builtin, table);
    return 0;
}

int tables_read_file(struct event_catalog *catalog, const char *path, struct metric_table *table,
                     struct error *err)
{
    TRY(tables_have_vendor(catalog, err)); /* for ArchStdEvent */
    struct table *users = table_for(catalog->tables, path, FROM_USER, NULL);
    TRY(parse(catalog->tables, users, NULL, err));
    collect_metrics(catalog, users, table);
    return 0;
}

static int find_in(struct table_set *set, struct table *table, const char *name,
                   table_entry_list *events, struct error *err)
{
    TRY(parse(set, table, name, err));
    VEC_EACH (entry, &table->file.entries)
        if (name ? is_named(entry->event_name, name) : entry->event_name != NULL)
            *VEC_PUSH(events) = entry;
    return 0;
}

int tables_find_events(struct event_catalog *catalog, const char *name, table_entry_list *events,
                       struct error *err)
{
    TRY(tables_have_vendor(catalog, err));
    for (enum origin origin = FROM_USER; origin <= FROM_BUILTIN; origin++) {
        /* The uncore files are most of a server's megabytes. */
        if (origin == FROM_UNCORE && name && events->length)
            continue;
        VEC_EACH (table, &catalog->tables->tables)
            if ((*table)->origin == origin)
                TRY(find_in(catalog->tables, *table, name, events, err));
    }
    return 0;
}
