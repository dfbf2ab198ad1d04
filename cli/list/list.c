
#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "cli/cli.h"
#include "cli/list/list.h"
#include "metrics/metrics.h"
#include "pmu-events/tables.h"
#include "stat/events/events.h"
#include "util/text.h"

/* What the arguments ask for: all of some kinds, and whatever some patterns match. */
struct selection {
    uint32_t kinds;
    string_list patterns;
};

static const struct {
    char word[16];
    uint32_t kinds;
} kind_words[] = {
    {"hw", LISTED(HARDWARE)},
    {"hardware", LISTED(HARDWARE)},
    {"sw", LISTED(SOFTWARE) | LISTED(TOOL)},
    {"software", LISTED(SOFTWARE) | LISTED(TOOL)},
    {"tool", LISTED(TOOL)},
    {"cache", LISTED(CACHE)},
    {"hwcache", LISTED(CACHE)},
    {"pmu", LISTED(SYSFS) | LISTED(TABLE)},
    {"pfm", LISTED(LIBPFM)},
    {"tracepoint", LISTED(TRACEPOINT)},
    {"metric", LISTED(METRIC)},
    {"metrics", LISTED(METRIC)},
    {"metricgroup", LISTED(METRIC_GROUP)},
    {"metricgroups", LISTED(METRIC_GROUP)},
};

static void selection_free(struct selection *selection)
{
    string_list_free(&selection->patterns);
}

/* A word without a glob matches anywhere in a name. */
static void select_word(struct selection *selection, const char *word)
{
    for (size_t i = 0; i < ARRAY_SIZE(kind_words); i++) {
        if (text_equal(word, kind_words[i].word)) {
            selection->kinds |= kind_words[i].kinds;
            return;
        }
    }
    *VEC_PUSH(&selection->patterns) =
        strpbrk(word, "*?[") ? xstrdup(word) : xasprintf("*%s*", word);
}

static bool matches(const char *pattern, const char *text)
{
    return text && fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

static bool is_selected(const struct selection *selection, const struct listed *item)
{
    if (selection->kinds & 1U << item->kind || (!selection->kinds && !selection->patterns.length))
        return true;
    VEC_EACH (pattern, &selection->patterns)
        if (item->kind != LISTED_FORM &&
            (matches(*pattern, item->name) || matches(*pattern, item->alias) ||
             matches(*pattern, item->topic) || matches(*pattern, item->groups)))
            return true;
    return false;
}

/* libpfm4's names are of use where there is a PMU, and the vendor's tables are missing. */
static bool wants_libpfm(struct event_catalog *catalog)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    struct error ignored;
    pmu_find_cores(&catalog->pmus, &cores);
    return cores.length && tables_have_vendor(catalog, &ignored) == 0;
}

static bool needs_tracefs(const struct selection *selection)
{
    return selection->patterns.length == 1 && !selection->kinds &&
           strchr(selection->patterns.items[0], ':');
}

/* A kind that this user cannot see is an error only if it was asked for. */
static int add_kind(struct measure *measure, const struct selection *selection,
                    enum listed_kind kind, struct inventory *inventory, struct error *err)
{
    const bool is_named = selection->kinds & 1U << kind;
    if (!is_named && ((selection->kinds && !selection->patterns.length) ||
                      (kind == LISTED_LIBPFM && !wants_libpfm(&measure->config.catalog))))
        return 0;
    if (kind == LISTED_METRIC || kind == LISTED_METRIC_GROUP)
        return metrics_add_to_inventory(&measure->config, kind, inventory, err);
    const int result = events_list(&measure->config, kind, inventory, err);
    if (result == 0 || is_named || (kind != LISTED_TRACEPOINT && kind != LISTED_LIBPFM) ||
        (kind == LISTED_TRACEPOINT && needs_tracefs(selection)))
        return result;
    if (isatty(STDOUT_FILENO))
        cli_print_error(err);
    return 0;
}

static bool is_shown(struct measure *measure, const struct list_settings *settings,
                     const struct selection *selection, const struct listed *item)
{
    if (!is_selected(selection, item) || (item->is_deprecated && !settings->deprecated) ||
        (settings->unit && !matches(settings->unit, item->pmu)))
        return false;
    /* perf's callers count all that it lists, and cstat's own families would swamp them. */
    if (measure->outputs.imitates_perf && item->is_own && !selection->patterns.length)
        return false;
    const bool is_generic = item->kind == LISTED_HARDWARE || item->kind == LISTED_CACHE;
    return !is_generic || events_can_count(&measure->config, item->name);
}

static int compare_texts(const char *a, const char *b)
{
    return strcasecmp(a ? a : "", b ? b : "");
}

static int compare_items(const void *first, const void *second)
{
    const struct listed *a = first, *b = second;
    int order = (int)a->kind - (int)b->kind;
    if (!order)
        order = compare_texts(a->topic, b->topic);
    if (!order)
        order = compare_texts(a->name, b->name);
    return order ? order : compare_texts(a->pmu, b->pmu);
}

static void keep_shown(struct measure *measure, const struct list_settings *settings,
                       const struct selection *selection, struct inventory *inventory)
{
    struct listed *items = inventory->items.items;
    size_t kept = 0;
    if (inventory->items.length)
        qsort(items, inventory->items.length, sizeof(*items), compare_items);
    VEC_EACH (item, &inventory->items)
        if (!(kept && compare_items(&items[kept - 1], item) == 0) &&
            is_shown(measure, settings, selection, item))
            items[kept++] = *item;
    inventory->items.length = kept;
}

int list_run(struct measure *measure, const struct list_settings *settings, char **args,
             struct error *err)
{
    AUTO(selection_free) struct selection selection = {0};
    AUTO(inventory_free) struct inventory inventory = {0};
    for (char **word = args; *word; word++)
        select_word(&selection, *word);
    TRY(events_add_named(measure, err));
    for (enum listed_kind kind = 0; kind < LISTED_KINDS; kind++)
        TRY(add_kind(measure, &selection, kind, &inventory, err));
    keep_shown(measure, settings, &selection, &inventory);
    if (settings->path && !freopen(settings->path, "we", stdout))
        return error_system(err, errno, "cannot write to '%s'", settings->path);
    if (settings->json)
        list_print_json(&inventory);
    else if (settings->names_only)
        list_print_names(&inventory);
    else if (inventory.items.length)
        list_print_text(&inventory, settings->style);
    else if (isatty(STDERR_FILENO))
        fputs("cstat: this machine has no such event or metric\n", stderr);
    return 0;
}

void list_event_names(void *shared, string_list *names)
{
    struct measure *measure = shared;
    const struct selection everything = {0};
    AUTO(inventory_free) struct inventory inventory = {0};
    struct error ignored;
    events_add_named(measure, &ignored);
    for (enum listed_kind kind = 0; kind <= LISTED_TRACEPOINT; kind++)
        if (kind != LISTED_FORM)
            add_kind(measure, &everything, kind, &inventory, &ignored);
    keep_shown(measure, &(struct list_settings){0}, &everything, &inventory);
    VEC_EACH (item, &inventory.items) {
        string_list_add(names, item->name);
        if (item->alias)
            string_list_add(names, item->alias);
    }
}
