/* select.c - from the names of metrics and groups to compiled metrics. */
#include <strings.h>

#include "metrics/set.h"
#include "pmu-events/vendor.h"
#include "util/buffer.h"
#include "util/text.h"

/* One name of -M, and what has come of it. */
struct choice {
    const char *name, *modifiers;
    bool as_topdown; /* opens no events for thresholds */
    size_t found, added;
    struct error failure; /* the first, of a definition that lacks an event */
    VEC(const struct metric_definition *) failed;
};

static struct metric *find_selected(const struct metric_set *set, const struct metric *wanted)
{
    VEC_EACH (metric, &set->metrics)
        if (strcasecmp((*metric)->definition->name, wanted->definition->name) == 0 &&
            (!(*metric)->pmu || !wanted->pmu || text_equal((*metric)->pmu, wanted->pmu)) &&
            text_equal((*metric)->modifiers, wanted->modifiers))
            return *metric;
    return NULL;
}

static void note_hidden_definition(struct metric_set *set, const struct metric_definition *used,
                                   const struct metric_definition *hidden)
{
    if (used->origin == ORIGIN_FILE && hidden->origin == ORIGIN_FILE && !hidden->is_recorded &&
        !used->is_recorded && !text_equal(used->expression, hidden->expression))
        note_add(&set->config->notes, NOTE_WARNING, 0,
                 "%s:%u: the metric '%s' is ignored, since %s:%u has defined it", hidden->file,
                 hidden->line, hidden->name, used->file, used->line);
}

static int compile_checked(struct metric_set *set, const struct metric *wanted, bool with_threshold,
                           struct metric **result, struct error *err)
{
    struct metric *metric = xcalloc(1, sizeof(*metric));
    *metric = *wanted;
    int status = metric_compile(set, metric, with_threshold, err);
    if (status == 0)
        status = trial_check_inputs(set, metric, err);
    if (status < 0)
        metric_free(metric);
    *result = status < 0 ? NULL : metric;
    return status;
}

static int add_one(struct metric_set *set, const struct metric *wanted,
                   const struct metric_request *request, struct error *err)
{
    struct metric *metric = NULL;
    struct metric *namesake = find_selected(set, wanted);
    if (namesake) {
        namesake->node.is_alone &= wanted->node.is_alone;
        note_hidden_definition(set, namesake->definition, wanted->definition);
        return 0;
    }
    if (set->metrics.length >= METRIC_LIMIT)
        return error_set(err, E2BIG, "at most %d metrics can be shown at once", METRIC_LIMIT);
    TRY(compile_checked(set, wanted, !request->no_threshold, &metric, err));
    metric->is_ungrouped |= request->no_group;
    *VEC_PUSH(&set->metrics) = metric;
    return 0;
}

/* A metric that names one of a single kind of core is made for each kind that has its parts. */
int select_add(struct metric_set *set, const struct metric *wanted,
               const struct metric_request *request, struct error *err)
{
    int result = add_one(set, wanted, request, err);
    if (result != -EXDEV)
        return result;
    VEC_EACH (pmu, &set->library.pmus) {
        struct metric narrower = *wanted;
        narrower.pmu = *pmu;
        const int added = add_one(set, &narrower, request, err);
        if (added != -ENOENT)
            TRY(added);
        result = result < 0 ? added : result;
    }
    return result;
}

bool select_is_available(struct metric_set *set, const struct metric_definition *definition)
{
    return select_is_available_on(set, definition, definition->pmu);
}

bool select_is_available_on(struct metric_set *set, const struct metric_definition *definition,
                            const char *pmu)
{
    struct metric *metric = NULL;
    const struct metric wanted = {.definition = definition, .pmu = pmu};
    if (compile_checked(set, &wanted, false, &metric, &(struct error){0}) < 0)
        return false;
    metric_free(metric);
    return true;
}

/* A group may have members for PMUs that this machine lacks; the others are still of use. */
static int offer(struct metric_set *set, const struct metric_definition *definition,
                 struct choice *choice, const struct metric_request *request, struct error *err)
{
    const struct metric wanted = {
        .definition = definition,
        .pmu = definition->pmu,
        .modifiers = choice->modifiers,
        .is_ungrouped = metric_groups_have(definition->no_group_in, choice->name),
        .counts_threshold = !choice->as_topdown,
    };
    const int result = select_add(set, &wanted, request, err);
    choice->found++;
    choice->added += result == 0;
    if (result != -ENOENT || (definition->origin <= ORIGIN_FILE && !set_is_replayed(set)))
        return result;
    if (!choice->failure.code)
        choice->failure = *err;
    /* Other built-in groups offer whatever the machine has. */
    if (definition->origin != ORIGIN_BUILTIN || topdown_level_of(choice->name))
        *VEC_PUSH(&choice->failed) = definition;
    return 0;
}

/* A name means the first origin's metrics of that name. A group also takes the user's additions
 * to the vendor's group or, for want of that, to cstat's own. */
static int offer_matches(struct metric_set *set, struct choice *choice,
                         const struct metric_request *request, struct error *err)
{
    const struct metric_definition *named =
        metric_library_find(&set->library, choice->name, ORIGIN_COMMAND_LINE, NULL);
    AUTO(string_list_free) string_list served = {0}; /* the PMUs for which the vendor has it */
    VEC_EACH (entry, &set->library.definitions) {
        const struct metric_definition *definition = *entry;
        const bool is_named = named && definition->origin == named->origin &&
                              strcasecmp(definition->name, choice->name) == 0;
        const char *pmu = definition->pmu ? definition->pmu : "";
        const bool is_served = string_list_has(&served, pmu) || string_list_has(&served, "") ||
                               (served.length && !definition->pmu);
        const bool is_member = metric_groups_have(definition->groups, choice->name) &&
                               !(is_served && definition->origin == ORIGIN_BUILTIN);
        const size_t added = choice->added;
        if (is_named || is_member)
            TRY(offer(set, definition, choice, request, err));
        if (choice->added > added && definition->origin == ORIGIN_VENDOR && !is_served)
            string_list_add(&served, pmu);
    }
    return 0;
}

static int refuse_unknown(struct metric_set *set, const char *name, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    VEC_EACH (definition, &set->library.definitions) {
        AUTO(string_list_free) string_list names = {0};
        metric_definition_list_names(*definition, &names);
        VEC_EACH (known, &names)
            suggestion_offer(&suggestion, *known);
    }
    error_format(err, ENOENT, false, "unknown metric or group '%s'", name);
    if (*suggestion.best)
        error_format_hint(err, "did you mean '%s'?", suggestion.best);
    if (set_is_replayed(set))
        return error_hint(err, "--define-metric, --metrics-file and --pmu-events add metrics");
    if (tables_have_vendor(&set->config->catalog, &(struct error){0}) > 0)
        return error_hint(err, "cstat list metric shows this machine's");
    return error_hint(err, "a vendor's metric needs its tables: %s",
                      vendor_remedy(&set->config->catalog));
}

static int refuse_choice(struct metric_set *set, const struct choice *choice, struct error *err)
{
    const int32_t level = topdown_level_of(choice->name);
    if (level && (choice->found || !strcasestr(choice->name, "Pipeline") ||
                  text_starts_with(facts_cpuid(set), "AuthenticAMD")))
        return topdown_refuse(set, level, err);
    if (level) {
        error_format(err, ENOENT, false, "'%s' is AMD's name for topdown, and not this CPU's",
                     choice->name);
        return error_hint(err, "-M TopdownL%d is its name on any CPU", level);
    }
    if (!choice->found)
        return refuse_unknown(set, choice->name, err);
    const struct metric_definition *named =
        metric_library_find(&set->library, choice->name, ORIGIN_COMMAND_LINE, NULL);
    *err = choice->failure;
    if (named && named->origin != ORIGIN_BUILTIN)
        return -ENOENT;
    error_format(err, ENOENT, false, "%s lacks the events of '%s'",
                 set_is_replayed(set) ? "the recording" : "this machine", choice->name);
    return error_hint(err, "%s", choice->failure.what);
}

/* Returns whether any was. */
static bool note_left_out(struct metric_set *set, const struct choice *choice)
{
    AUTO_BUFFER struct buffer names = {0};
    AUTO(string_list_free) string_list named = {0};
    VEC_EACH (definition, &choice->failed) {
        const struct metric wanted = {*definition, (*definition)->pmu, choice->modifiers};
        if (find_selected(set, &wanted) || string_list_has(&named, (*definition)->name))
            continue;
        string_list_add(&named, (*definition)->name);
        buffer_printf(&names, "%s%s", names.length ? ", " : "", (*definition)->name);
    }
    if (names.length)
        note_add(&set->config->notes, NOTE_LOST, 0, "left out of %s for want of events: %s",
                 choice->name, buffer_text(&names));
    return names.length;
}

static void choice_free(struct choice *choice)
{
    VEC_FREE(&choice->failed);
}

/* `text` is NAME[:MODIFIERS]. */
static int choose(struct metric_set *set, const char *text, bool as_topdown,
                  const struct metric_request *request, struct error *err)
{
    AUTO_FREE char *name = xstrndup(text, strcspn(text, ":"));
    const char *letters = text[strlen(name)] ? text + strlen(name) + 1 : NULL;
    AUTO(choice_free)
    struct choice choice = {text_trim(name), metric_library_keep(&set->library, letters),
                            as_topdown};
    const size_t first = set->metrics.length;
    if (!*choice.name)
        return error_set(err, EINVAL, "-M: the name of a metric is missing");
    if (letters)
        TRY(modifiers_parse(letters, &(struct modifiers){0}, &(size_t){0}, err));
    TRY(offer_matches(set, &choice, request, err));
    if (!choice.added)
        return refuse_choice(set, &choice, err);
    const bool is_whole = !note_left_out(set, &choice);
    if (topdown_level_of(choice.name))
        topdown_arrange(set, first, topdown_level_of(choice.name));
    /* The bottleneck might be among the shares that are missing. */
    for (size_t i = first; i < set->metrics.length && !is_whole; i++)
        set->metrics.items[i]->deeper = NULL;
    return 0;
}

static int choose_list(struct metric_set *set, const char *list,
                       const struct metric_request *request, struct error *err)
{
    AUTO(string_list_free) string_list names = {0};
    AUTO_FREE char *joined = text_list_from_lines(list);
    text_split(joined, ',', &names);
    VEC_EACH (name, &names)
        TRY(choose(set, *name, false, request, err));
    return 0;
}

static int add_all_of(struct metric_set *set, enum metric_origin origin,
                      const struct metric_request *request, struct error *err)
{
    VEC_EACH (entry, &set->library.definitions) {
        const struct metric wanted = {*entry, (*entry)->pmu, .counts_threshold = true};
        if ((*entry)->origin == origin && !(*entry)->is_recorded)
            TRY(select_add(set, &wanted, request, err));
    }
    return 0;
}

/* The vendor's metrics say 0 where the CPU has no transactions, which would be a false number. */
static int choose_transaction(struct metric_set *set, const struct metric_request *request,
                              struct error *err)
{
    if (trial_count_sources(set, "cycles-t", NULL, err) == -ENOENT)
        return error_set(err, ENOTSUP,
                         "-T needs Intel's transactional memory (TSX), and %s has no "
                         "event cycles-t",
                         set_is_replayed(set) ? "the recording" : "this machine");
    return choose(set, "transaction", false, request, err);
}

bool select_names_any(const struct metric_request *request)
{
    return request->lists.length || request->topdown || request->transaction || request->smi_cost ||
           request->tree;
}

int select_metrics(struct metric_set *set, const struct metric_request *request, struct error *err)
{
    AUTO_FREE char *topdown =
        xasprintf("TopdownL%d", request->topdown_level ? request->topdown_level : 1);
    if (request->tree)
        TRY(tree_select(set, request, err));
    else if (request->topdown)
        TRY(choose(set, topdown, true, request, err));
    if (request->transaction)
        TRY(choose_transaction(set, request, err));
    if (request->smi_cost)
        TRY(choose(set, "smi", false, request, err));
    VEC_EACH (list, &request->lists)
        TRY(choose_list(set, *list, request, err));
    if (!select_names_any(request))
        TRY(add_all_of(set, ORIGIN_FILE, request, err));
    return add_all_of(set, ORIGIN_COMMAND_LINE, request, err);
}
