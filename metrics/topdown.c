/* topdown.c - what cstat knows of topdown metrics beyond their formulas. */
#include <strings.h>

#include "metrics/set.h"
#include "util/number.h"
#include "util/text.h"

#define VENDOR_HINT "the vendor's tables (--pmu-events)"

/* In the order shown. A metric is the first part whose word its name has, so that the vendors'
 * spellings agree. Useful work has no `related`, and is never a bottleneck. */
static const struct part {
    char word[16];
    uint8_t position;
    char related[40]; /* what helps where there is no deeper level */
} parts[] = {
    {"heavy", 2, ""},
    {"microcode", 2, ""},
    {"light", 3, ""},
    {"fastpath", 3, ""},
    {"retiring", 1, ""},
    {"mispredicts", 5, "-M Branch"},
    {"clears", 6, VENDOR_HINT},
    {"restarts", 6, VENDOR_HINT},
    {"bad_speculation", 4, "-M Branch"},
    {"latency", 8, "-M Cache,TLB,Branch"},
    {"bandwidth", 9, VENDOR_HINT},
    {"frontend", 7, "-M Cache,TLB,Branch"},
    {"memory", 11, "-M Cache,TLB"},
    {"resource", 11, "-M Cache,TLB"},
    {"core", 12, VENDOR_HINT},
    {"cpu", 12, VENDOR_HINT},
    {"backend", 10, "-M Cache,TLB"},
    {"smt_contention", 13, "-a -A, which shows the sibling threads"},
};

static const struct part unknown_part = {"", UINT8_MAX, VENDOR_HINT};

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

static const struct part *find_part(const struct metric *metric, int32_t level)
{
    for (size_t i = 0; level <= 2 && i < ARRAY_SIZE(parts); i++)
        if (strcasestr(metric->definition->name, parts[i].word))
            return &parts[i];
    return &unknown_part;
}

/* Big cores first. */
static int compare_metrics(const void *first, const void *second, void *level)
{
    const struct metric *a = *(struct metric *const *)first, *b = *(struct metric *const *)second;
    if (!text_equal(a->pmu, b->pmu)) {
        const int by_size = text_equal(b->pmu, "cpu_core") - text_equal(a->pmu, "cpu_core");
        return by_size ? by_size : strcmp(a->pmu ? a->pmu : "", b->pmu ? b->pmu : "");
    }
    const int by_part =
        find_part(a, *(int32_t *)level)->position - find_part(b, *(int32_t *)level)->position;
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
    const struct part *part = find_part(metric, level);
    if (!*part->related || metric_groups_have(definition->groups, "tma_light_operations_group") ||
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
    if (deepest && deepest < level) {
        error_format(err, ENOTSUP, false, "topdown goes down to level %d on this CPU, not %d",
                     deepest, level);
        return tables_have_vendor(&set->config->catalog, &(struct error){0}) > 0
                   ? -ENOTSUP
                   : error_hint(err, VENDOR_HINT " may go deeper");
    }
    error_format(err, ENOTSUP, false, "the kernel offers no topdown events for this CPU (%s)",
                 facts_cpuid(set));
    return error_hint(err,
                      "try -M Summary, or " VENDOR_HINT "; cstat doctor tells what is offered");
}
