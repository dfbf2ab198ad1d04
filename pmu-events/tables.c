#include "pmu-events/tables.h"

#include <strings.h>

#include "pmu-events/catalog.h"
#include "pmu-events/forms.h"
#include "pmu-events/vendor.h"
#include "pmu-events/vendors/formats.h"
#include "util/file.h"
#include "util/key_index.h"
#include "util/text.h"

/* Names and texts in turn, each ended by a zero; then an empty name. */
static const unsigned char builtin_tables[] = {
#include "builtin_tables.inc"
    0};

/* In order of precedence. */
enum origin { FROM_USER, FROM_MODEL, FROM_UNCORE, FROM_FURTHER, FROM_BUILTIN, FROM_STANDARD };

/* What is looked for in a table, so that no run reads a file in vain. */
enum content { HAS_EVENTS = 1, HAS_METRICS = 2, HAS_BOTH = 3 };

struct table {
    char *path, *companion;
    enum origin origin;
    enum content content;
    const char *unit;
    struct table_text text; /* in perf's schema, kept only until it is parsed */
    bool is_read, is_parsed, is_listed;
    struct table_file file;
    /* A file in a vendor's own format has its events apart, and only the metrics in `file`. */
    const struct vendor_format *format;
    struct table_file events;
};

struct table_set {
    VEC(struct table *) tables;
    VEC(struct table_entry *) variants; /* such as EVENT+c1 */
    struct table_file variant_strings;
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
        table_file_free(&(*table)->events);
        table_text_free(&(*table)->text);
        free((*table)->companion);
        free((*table)->path);
        free(*table);
    }
    VEC_EACH (variant, &set->variants)
        free(*variant);
    VEC_FREE(&set->variants);
    table_file_free(&set->variant_strings);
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
                               const char *unit)
{
    VEC_EACH (known, &set->tables)
        if ((*known)->origin == origin && text_equal((*known)->unit, unit) &&
            text_equal((*known)->path, path))
            return *known;
    struct table *table = *VEC_PUSH(&set->tables) = xcalloc(1, sizeof(*table));
    *table = (struct table){.path = xstrdup(path), .origin = origin, .unit = unit};
    return table;
}

static const char *name_of_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void add_vendor_file(struct table_set *set, const vendor_file_list *files,
                            const struct vendor_file *file)
{
    static const struct {
        enum origin origin;
        enum content content;
    } uses[VENDOR_ADVICE + 1] = {
        [VENDOR_MODEL] = {FROM_MODEL, HAS_BOTH},
        [VENDOR_STANDARD] = {FROM_STANDARD, HAS_BOTH},
        [VENDOR_SYSTEM] = {FROM_UNCORE, HAS_BOTH},
        [VENDOR_FURTHER] = {FROM_FURTHER, HAS_EVENTS},
        [VENDOR_CORE_EVENTS] = {FROM_MODEL, HAS_EVENTS},
        [VENDOR_UNCORE_EVENTS] = {FROM_UNCORE, HAS_EVENTS},
        [VENDOR_METRICS] = {FROM_MODEL, HAS_METRICS},
    };
    if (!uses[file->role].content)
        return;
    const bool is_uncore =
        file->role == VENDOR_MODEL && text_starts_with(name_of_file(file->path), "uncore");
    struct table *table =
        table_for(set, file->path, is_uncore ? FROM_UNCORE : uses[file->role].origin, file->unit);
    table->content |= uses[file->role].content;
    if (!table->companion)
        table->companion = xstrdup_or_null(vendor_companion_of(files, file));
    set->has_vendor |= file->role == VENDOR_MODEL || file->role == VENDOR_CORE_EVENTS;
}

int tables_have_vendor(struct event_catalog *catalog, struct error *err)
{
    struct table_set *set = set_of(catalog);
    AUTO(vendor_file_list_free) vendor_file_list files = {0};
    if (!set->vendor_searched)
        TRY(vendor_find_files(catalog, &files, err));
    set->vendor_searched = true;
    VEC_EACH (file, &files)
        add_vendor_file(set, &files, file);
    return set->has_vendor;
}

static struct vendor_text source_of(const struct table *table)
{
    return (struct vendor_text){table->path, table->text.bytes, table->text.length,
                                table->companion};
}

static int read_text(struct table *table, struct error *err)
{
    if (table->is_read)
        return 0;
    TRY(table_text_read(table->path, &table->text, err));
    const struct vendor_text source = source_of(table);
    table->format = vendor_format_of(&source);
    table->is_read = true;
    return 0;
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
        if (!entry->unit)
            entry->unit = table->unit;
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
    const struct vendor_text source = source_of(table);
    if (!table->format && word && !has_string(source.text, word))
        return 0;
    int result = 0;
    if (!table->format)
        result = table_file_parse(&table->file, table->path, source.text, source.length, err);
    else if (table->format->read_metrics)
        result = table->format->read_metrics(&table->file, &source, err);
    if (result == 0)
        result = complete_entries(set, table, err);
    table->is_parsed = result == 0;
    if (!table->is_parsed)
        table_file_free(&table->file);
    else if (!table->format)
        table_text_free(&table->text);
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
        if (((*each)->origin != FROM_MODEL && (*each)->origin != FROM_UNCORE) ||
            !((*each)->content & HAS_METRICS))
            continue;
        const bool is_for_metrics = strcasestr(name_of_file((*each)->path), "metric");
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
        builtin->text = (struct table_text){xstrdup(text), strlen(text)};
    builtin->is_read = true;
    builtin->content = HAS_BOTH;
    TRY(parse(catalog->tables, builtin, NULL, err));
    collect_metrics(catalog, builtin, table);
    return 0;
}

int tables_read_file(struct event_catalog *catalog, const char *path, struct metric_table *table,
                     struct error *err)
{
    TRY(tables_have_vendor(catalog, err)); /* for ArchStdEvent */
    struct table *users = table_for(catalog->tables, path, FROM_USER, NULL);
    users->content = HAS_BOTH;
    TRY(parse(catalog->tables, users, NULL, err));
    collect_metrics(catalog, users, table);
    return 0;
}

static int list_vendors_events(struct table *table, const struct vendor_text *source,
                               struct error *err)
{
    if (table->is_listed || !table->format->list_events)
        return 0;
    const int result = table->format->list_events(&table->events, source, err);
    table->is_listed = result == 0;
    if (result < 0)
        table_file_free(&table->events);
    return result;
}

static void offer(const struct table *table, struct table_entry *entry, table_entry_list *events)
{
    entry->unit = entry->unit ? entry->unit : table->unit;
    if (entry->event_name)
        *VEC_PUSH(events) = entry;
}

static int find_in_vendors_own(struct table *table, const char *name, table_entry_list *events,
                               struct error *err)
{
    const struct vendor_text source = source_of(table);
    TRY(list_vendors_events(table, &source, err));
    VEC_EACH (entry, &table->events.entries)
        if (!name || is_named(entry->event_name, name))
            offer(table, entry, events);
    VEC_EACH (event, &table->events.index) {
        if (name && !is_named(event->name, name))
            continue;
        TRY(vendor_read_indexed(table->format, &table->events, &source, event, err));
        offer(table, event->entry, events);
    }
    return 0;
}

static int find_in(struct table_set *set, struct table *table, const char *name,
                   table_entry_list *events, struct error *err)
{
    TRY(read_text(table, err));
    if (table->format)
        return find_in_vendors_own(table, name, events, err);
    TRY(parse(set, table, name, err));
    VEC_EACH (entry, &table->file.entries)
        if (name ? is_named(entry->event_name, name) : entry->event_name != NULL)
            *VEC_PUSH(events) = entry;
    return 0;
}

/* Of the events from `first` on, drop those that an earlier one hides. */
static void drop_hidden(table_entry_list *events, size_t first)
{
    AUTO(key_index_free) struct key_index names = {0};
    size_t kept = first;
    for (size_t i = 0; first < events->length && i < events->length; i++) {
        AUTO_FREE char *name = text_lower_case(events->items[i]->event_name);
        AUTO_FREE char *pmu = table_entry_pmu(events->items[i]);
        AUTO_FREE char *key = xasprintf("%s/%s", pmu ? pmu : "", name);
        const uint32_t known = key_index_count(&names);
        if (key_index_add_name(&names, key) == known && i >= first)
            events->items[kept++] = events->items[i];
    }
    events->length = kept;
}

static int find_in_all(struct table_set *set, const char *name, table_entry_list *events,
                       struct error *err)
{
    for (enum origin origin = FROM_USER; origin <= FROM_BUILTIN; origin++) {
        /* The uncore files are most of a server's megabytes. */
        const bool is_last_resort = name && (origin == FROM_UNCORE || origin == FROM_FURTHER);
        const size_t before = events->length;
        VEC_EACH (table, &set->tables) {
            const bool has_enough = before || (events->length && (*table)->content == HAS_EVENTS &&
                                               origin == FROM_UNCORE);
            if ((*table)->origin == origin && (*table)->content & HAS_EVENTS &&
                !(is_last_resort && has_enough))
                TRY(find_in(set, *table, name, events, err));
        }
        if (origin == FROM_FURTHER)
            drop_hidden(events, before);
    }
    return 0;
}

static int find_variants(struct table_set *set, const char *name, table_entry_list *events,
                         struct error *err)
{
    AUTO(table_entry_list_free) table_entry_list plain = {0};
    AUTO_FREE char *base = xstrndup(name, (size_t)(strchr(name, TABLE_VARIATION_MARK) - name));
    TRY(find_in_all(set, base, &plain, err));
    VEC_EACH (entry, &plain) {
        struct table_entry *variant = *VEC_PUSH(&set->variants) = xcalloc(1, sizeof(*variant));
        *variant = **entry;
        if (table_event_vary(&set->variant_strings, variant, name))
            *VEC_PUSH(events) = variant;
    }
    return 0;
}

int tables_find_events(struct event_catalog *catalog, const char *name, table_entry_list *events,
                       struct error *err)
{
    const size_t before = events->length;
    TRY(tables_have_vendor(catalog, err));
    if (name && strchr(name, TABLE_VARIATION_MARK))
        TRY(find_variants(catalog->tables, name, events, err));
    return events->length > before ? 0 : find_in_all(catalog->tables, name, events, err);
}
