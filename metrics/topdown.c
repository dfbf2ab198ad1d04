/* topdown.c - what cstat knows of topdown metrics beyond their formulas. */
#include <strings.h>

#include "metrics/set.h"
#include "pmu-events/vendor.h"
#include "util/number.h"
#include "util/text.h"

#define VENDOR_HINT "the vendor's tables (cstat doctor --fetch-tables)"

/* The shares of levels 1 and 2, in the order shown. */
enum part_id {
    RETIRING,
    HEAVY,
    LIGHT,
    BAD_SPECULATION,
    MISPREDICTS,
    CLEARS,
    FRONTEND,
    LATENCY,
    BANDWIDTH,
    BACKEND,
    MEMORY,
    RESOURCE,
    CORE,
    SMT,
    OTHER,
};

/* A metric is the first part whose word its name has, so that the vendors' spellings agree. */
static const struct {
    char word[16];
    enum part_id part;
} words[] = {
    {"heavy", HEAVY},
    {"microcode", HEAVY},
    {"light", LIGHT},
    {"fastpath", LIGHT},
    {"retiring", RETIRING},
    {"mispredicts", MISPREDICTS},
    {"clears", CLEARS},
    {"restarts", CLEARS},
    {"bad_speculation", BAD_SPECULATION},
    {"latency", LATENCY},
    {"bandwidth", BANDWIDTH},
    {"frontend", FRONTEND},
    {"memory", MEMORY},
    {"_mem_", MEMORY},
    {"resource", RESOURCE},
    {"core", CORE},
    {"cpu", CORE},
    {"backend", BACKEND},
    {"smt_contention", SMT},
};

static const struct part {
    enum part_id root;
    const char *related; /* what helps where there is no deeper level; NULL for useful work */
    const char *meaning, *advice;
} parts[] = {
    [RETIRING] = {RETIRING, NULL, "The pipeline is busy with work that is kept.",
                  "Execute fewer instructions: a better algorithm, or vector instructions."},
    [HEAVY] =
        {RETIRING, NULL,
         "Much of the work comes from instructions that take several operations or microcode.",
         "Look for string instructions, gathers, divisions and denormal numbers in hot code."},
    [LIGHT] = {RETIRING, NULL, "The pipeline is busy with simple instructions, and runs them well.",
               "Execute fewer instructions: a better algorithm, or vector instructions."},
    [BAD_SPECULATION] =
        {BAD_SPECULATION, "-M Branch",
         "The core did work that it had to throw away, mostly after a wrong guess at a branch.",
         "Make hot branches predictable, or replace them with conditional moves."},
    [MISPREDICTS] = {BAD_SPECULATION, "-M Branch",
                     "The core guessed wrongly at branches, and threw away the work behind them.",
                     "Sort the data that hot branches test, replace them with conditional moves, "
                     "or build with profile-guided optimisation."},
    [CLEARS] =
        {BAD_SPECULATION, VENDOR_HINT,
         "The core emptied its pipeline for a reason other than a branch.",
         "Look for cache lines that threads share, and for code that is written while it runs."},
    [FRONTEND] = {FRONTEND, "-M Cache,TLB,Branch",
                  "The core was ready for more operations, but had none fetched and decoded.",
                  "Make the hot code smaller and straighter, as profile-guided and link-time "
                  "optimisation do."},
    [LATENCY] = {FRONTEND, "-M Cache,TLB,Branch",
                 "No instructions arrived for whole cycles, after misses of the instruction cache "
                 "or TLB, or after a branch.",
                 "Keep the hot code together with profile-guided optimisation, inline less, or put "
                 "the code on huge pages."},
    [BANDWIDTH] = {FRONTEND, VENDOR_HINT,
                   "Instructions arrived, but fewer in a cycle than the core could take.",
                   "Keep hot loops small and aligned, with few taken branches."},
    [BACKEND] = {BACKEND, "-M Cache,TLB",
                 "Operations were ready, but the core was still waiting for data or for its "
                 "execution units.",
                 "Check cache and TLB misses first, then long chains of dependent instructions."},
    [MEMORY] = {BACKEND, "-M Cache,TLB", "The core waited for loads and stores.",
                "Touch less memory and in order: pack the data, work in blocks that fit the cache, "
                "or use huge pages."},
    [RESOURCE] = {BACKEND, "-M Cache,TLB",
                  "The core's queues were full, most often of operations that wait for memory.",
                  "Check cache and TLB misses first, then long chains of dependent instructions."},
    [CORE] = {BACKEND, VENDOR_HINT,
              "The core waited for its own execution units rather than for memory.",
              "Break up chains of dependent instructions, avoid divisions, or vectorise."},
    [SMT] = {SMT, "-a -A, which shows the sibling threads",
             "The core's other thread took these slots.",
             "Run one thread on each core, with taskset."},
    [OTHER] = {OTHER, VENDOR_HINT},
};

int32_t topdown_level_of(const char *group)
{
    static const char prefixes[][12] = {"TopdownL", "PipelineL"};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
        int64_t level = 0;
        if (strncasecmp(group, prefixes[i], strlen(prefixes[i])) == 0 &&
            number_parse_i64(group + strlen(prefixes[i]), &level) && level > 0 &&
            level <= INT32_MAX)
            return (int32_t)level;
    }
    return 0;
}

static enum part_id find_part(const char *name, int32_t level)
{
    for (size_t i = 0; level <= 2 && i < ARRAY_SIZE(words); i++)
        if (strcasestr(name, words[i].word))
            return words[i].part;
    return OTHER;
}

bool topdown_is_useful_work(const char *name)
{
    return parts[find_part(name, 1)].root == RETIRING;
}

bool topdown_is_part_of(const char *name, const char *parent)
{
    return parts[find_part(name, 2)].root == find_part(parent, 1);
}

const char *topdown_advice(const char *name, int32_t level)
{
    return parts[find_part(name, level)].advice;
}

const char *topdown_meaning(const struct metric *node)
{
    const struct metric_definition *definition = node->definition;
    const char *own = parts[find_part(definition->name, (int32_t)node->node.level)].meaning;
    return own && (definition->origin != ORIGIN_FILE || !definition->description)
               ? own
               : definition->description;
}

const char *topdown_whole_of(const struct metric *node)
{
    const char *in_unit = node->unit ? strstr(node->unit, " of ") : NULL;
    if (node->definition->share_of)
        return node->definition->share_of;
    if (in_unit)
        return in_unit + strlen(" of ");
    return node->node.level <= 2 ? "slots" : NULL;
}

char *topdown_next_step(const struct metric *node)
{
    const struct metric_definition *definition = node->definition;
    const char *related = parts[find_part(definition->name, (int32_t)node->node.level)].related;
    if (node->node.is_cut)
        return xasprintf("Look deeper with --td-level %u.", node->node.level + 1);
    if (definition->next_step || definition->origin != ORIGIN_BUILTIN || !related)
        return xstrdup(definition->next_step ? definition->next_step : "");
    return xasprintf("Look deeper with %s.", related);
}

void topdown_sort(metric_definition_list *siblings, int32_t level)
{
    struct metric_definition **items = siblings->items;
    for (size_t sorted = 1; sorted < siblings->length; sorted++) {
        struct metric_definition *next = items[sorted];
        size_t i = sorted;
        for (; i && find_part(items[i - 1]->name, level) > find_part(next->name, level); i--)
            items[i] = items[i - 1];
        items[i] = next;
    }
}

/* Big cores first. */
static int compare_metrics(const void *first, const void *second, void *level)
{
    const struct metric *a = *(struct metric *const *)first, *b = *(struct metric *const *)second;
    if (!text_equal(a->pmu, b->pmu)) {
        const int by_size = text_equal(b->pmu, "cpu_core") - text_equal(a->pmu, "cpu_core");
        return by_size ? by_size : strcmp(a->pmu ? a->pmu : "", b->pmu ? b->pmu : "");
    }
    const int by_part = (int)find_part(a->definition->name, *(int32_t *)level) -
                        (int)find_part(b->definition->name, *(int32_t *)level);
    return by_part ? by_part : strcmp(a->definition->name, b->definition->name);
}

static bool has_group(const struct metric_set *set, const char *group, const char *pmu)
{
    VEC_EACH (definition, &set->library.definitions)
        if (metric_groups_have((*definition)->groups, group) &&
            (!pmu || text_equal((*definition)->pmu, pmu)))
            return true;
    return false;
}

static bool has_level(const struct metric_set *set, int32_t level, const char *pmu)
{
    AUTO_FREE char *group = xasprintf("TopdownL%d", level);
    return has_group(set, group, pmu);
}

static const char *find_deeper(struct metric_set *set, const struct metric *metric, int32_t level)
{
    const struct metric_definition *definition = metric->definition;
    const struct part *part = &parts[find_part(definition->name, level)];
    if (!part->related || metric_groups_have(definition->groups, "tma_light_operations_group") ||
        metric_groups_have(definition->groups, "tma_heavy_operations_group"))
        return NULL;
    if (level == 1 && has_level(set, 2, metric->pmu) && !strstr(definition->name, "smt"))
        return "--td-level 2";
    AUTO_FREE char *option = xasprintf("-M %s_group", definition->name);
    if (has_group(set, option + strlen("-M "), metric->pmu))
        return metric_library_keep(&set->library, option);
    const bool has_vendors = definition->origin == ORIGIN_VENDOR;
    return has_vendors && text_equal(part->related, VENDOR_HINT) ? "the events of cstat list"
                                                                 : part->related;
}

/* One share alone, as on Zen 2 and 3, cannot be called the largest. */
static void explain_stalls(struct metric_set *set, struct metric *metric, bool is_alone)
{
    note_list *notes = &set->config->notes;
    note_add(notes, NOTE_INFO, 0,
             "this CPU counts no pipeline slots: these are shares of cycles stalled, "
             "which do not add up to 100%%");
    if (!is_alone || !metric->deeper)
        return;
    note_add(notes, NOTE_INFO, 0,
             "the main bottleneck is unknown, as this CPU counts no back-end stalls; look deeper "
             "with %s",
             metric->deeper);
    metric->deeper = NULL;
}

void topdown_arrange(struct metric_set *set, size_t first, int32_t level)
{
    struct metric **metrics = set->metrics.items + first;
    const size_t count = set->metrics.length - first;
    if (!count)
        return;
    qsort_r(metrics, count, sizeof(*metrics), compare_metrics, &level);
    for (size_t i = 0; i < count; i++) {
        metrics[i]->deeper = find_deeper(set, metrics[i], level);
        if (text_ends_with(metrics[i]->definition->name, "_stalled_cycles"))
            explain_stalls(set, metrics[i], count == 1);
    }
}

int topdown_refuse(struct metric_set *set, int32_t level, struct error *err)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    int32_t deepest = 0;
    while (has_level(set, deepest + 1, NULL))
        deepest++;
    if (set_is_replayed(set))
        return error_set(err, ENOTSUP, "the recording lacks the events of topdown level %d", level);
    pmu_find_cores(&set->config->catalog.pmus, &cores);
    if (!cores.length) {
        error_format(err, ENOTSUP, false,
                     "topdown needs the CPU's hardware counters, and this machine offers none");
        return error_hint(err, "cstat doctor tells why, and what can be counted here");
    }
    struct event_catalog *catalog = &set->config->catalog;
    const bool has_tables = tables_have_vendor(catalog, &(struct error){0}) > 0;
    if (deepest && deepest < level) {
        error_format(err, ENOTSUP, false, "topdown goes down to level %d on this CPU, not %d",
                     deepest, level);
        return has_tables
                   ? error_hint(err,
                                "the vendor's tables that were found have no deeper metrics for it")
                   : error_hint(err, "the vendor's tables may go deeper: %s",
                                vendor_remedy(catalog));
    }
    error_format(err, ENOTSUP, false, "the kernel offers no topdown events for this CPU (%s)",
                 facts_cpuid(set));
    if (!has_tables)
        error_format_hint(err, "the vendor's tables may have some: %s", vendor_remedy(catalog));
    return error_hint(err, "try -M Summary; cstat doctor tells what is offered");
}
