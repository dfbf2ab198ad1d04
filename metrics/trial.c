/* trial.c - find out what an event's name would add, and add nothing. */
#include <stdio.h>

#include "metrics/expr/token.h"
#include "metrics/set.h"
#include "pmu-events/pmu.h"
#include "stat/events/events.h"
#include "util/number.h"
#include "util/text.h"

static void run_trial(struct perf_stat_config *config, struct trial *trial)
{
    const counter_list real = config->counters;
    struct error failure;
    config->counters = (counter_list){0};
    const int result = events_add_one(config, trial->event, &failure);
    trial->counters = config->counters;
    config->counters = real;
    if (result < 0) {
        trial->failure = xcalloc(1, sizeof(failure));
        *trial->failure = failure;
    } else if (trial->counters.length == 1 &&
               !strstr(trial->counters.items[0].name, trial->event)) {
        /* It is found again by this name, whatever a `name=` term says. */
        free(trial->counters.items[0].name);
        trial->counters.items[0].name = xstrdup(trial->event);
    }
}

static const struct trial *try_event(struct metric_set *set, const char *event)
{
    VEC_EACH (trial, &set->trials)
        if (text_equal((*trial)->event, event))
            return *trial;
    struct trial *trial = *VEC_PUSH(&set->trials) = xcalloc(1, sizeof(*trial));
    trial->event = xstrdup(event);
    set->config->catalog.is_probing = true;
    run_trial(set->config, trial);
    set->config->catalog.is_probing = false;
    return trial;
}

int trial_resolve(struct metric_set *set, const char *event, const char *pmu,
                  const counter_list **counters, struct error *err)
{
    const struct trial *trial = try_event(set, event);
    const bool may_be_core =
        trial->failure ||
        (trial->counters.length && encoding_is_core_event(&trial->counters.items[0].encoding));
    if (pmu && may_be_core && !strchr(event, '/')) {
        AUTO_FREE char *on_pmu = event_name_on_pmu(event, pmu);
        const struct trial *narrower = try_event(set, on_pmu);
        trial = narrower->failure && trial->failure ? trial : narrower;
    }
    *counters = &trial->counters;
    if (trial->failure)
        *err = *trial->failure;
    return trial->failure ? error_result(err) : 0;
}

static int count_recorded(const struct metric_set *set, const char *event, const char *pmu,
                          struct error *err)
{
    const counter_list *counters = &set->config->counters;
    struct suggestion suggestion = {.typed = event};
    VEC_EACH (counter, counters) {
        const counter_list alone = {counter, 1, 1};
        AUTO(input_pool_free)
        struct input_pool pool = {&alone, counter->cgroup, .is_recorded = true};
        input_pool_update(&pool);
        if (input_pool_find(&pool, event, pmu ? pmu : pool.members.items[0].name.pmu, 0) !=
            NO_INDEX)
            return 1 + (int)counter->instances.length;
        suggestion_offer(&suggestion, counter->name);
    }
    error_format(err, ENOENT, false, "the recording has no event '%s'", event);
    return *suggestion.best ? error_hint(err, "did you mean '%s'?", suggestion.best) : -ENOENT;
}

int trial_count_sources(struct metric_set *set, const char *event, const char *pmu,
                        struct error *err)
{
    const counter_list *counters = NULL;
    if (set_is_replayed(set))
        return count_recorded(set, event, pmu, err);
    TRY(trial_resolve(set, event, pmu, &counters, err));
    if (!counters->length || counters->items[0].hidden)
        return error_set(err, EINVAL, "'%s' is a pattern, and a metric needs one event", event);
    return 1 + (int)counters->items[0].instances.length;
}

/* Whether the name is a known one and a hyphen, followed by anything. */
static bool looks_like_subtraction(struct metric_set *set, const char *event)
{
    enum { MOST_HYPHENS = 4 };
    const char *hyphen = strchr(event, '-');
    for (int i = 0; hyphen && i < MOST_HYPHENS; i++, hyphen = strchr(hyphen + 1, '-')) {
        AUTO_FREE char *left = xstrndup(event, (size_t)(hyphen - event));
        if (number_parse_real(left, &(double){0}) ||
            metric_library_find(&set->library, left, ORIGIN_COMMAND_LINE, NULL) ||
            trial_count_sources(set, left, NULL, &(struct error){0}) > 0)
            return true;
    }
    return false;
}

/* The two dialects differ in just this, so it is a likely cause of an unknown name. */
static const char *explain_hyphen(struct metric_set *set, const struct metric_input *input)
{
    if (input->definition->dialect == EXPR_COMMAND_LINE)
        return looks_like_subtraction(set, input->event)
                   ? "a hyphen belongs to the name; to subtract, put spaces around it"
                   : NULL;
    const struct token name = token_read(input->text + input->offset, EXPR_PERF);
    return token_read(name.start, EXPR_COMMAND_LINE).length > name.length
               ? "in a file a hyphen subtracts; in a name, write it as \\\\-"
               : NULL;
}

/* Small Arm instances lack the slot events of their core's tables. Without the vendor's level 1,
 * the built-in one on stalled cycles is used. */
static int check_listed(struct metric_set *set, const struct metric *metric, const char *event,
                        struct error *err)
{
    const counter_list *counters = NULL;
    if (set_is_replayed(set) || metric->definition->origin != ORIGIN_VENDOR ||
        !metric_groups_have(metric->definition->groups, "TopdownL1"))
        return 0;
    TRY(trial_resolve(set, event, metric->pmu, &counters, err));
    const struct event_encoding *encoding = &counters->items[0].encoding;
    return encoding_is_unlisted(encoding) && pmu_find_alias(encoding->pmu, "stall_frontend")
               ? error_set(err, ENOENT, "this core does not count %s", event)
               : 0;
}

int trial_check_inputs(struct metric_set *set, const struct metric *metric, struct error *err)
{
    /* A threshold may lack events, but in a user's own that is more likely a slip. */
    const bool checks_all = metric->definition->origin == ORIGIN_FILE && !set_is_replayed(set);
    for (size_t i = 0; i < (checks_all ? metric->inputs.length : metric->value_inputs); i++) {
        const struct metric_input *input = &metric->inputs.items[i];
        if (trial_count_sources(set, input->event, metric->pmu, err) >= 0 &&
            check_listed(set, metric, input->event, err) == 0)
            continue;
        /* The search for a near name reads every table. */
        if (err->code == ENOENT && input->definition->origin <= ORIGIN_FILE &&
            !set_is_replayed(set))
            events_suggest(set->config, input->event, err);
        const char *remedy = explain_hyphen(set, input);
        if (remedy)
            snprintf(err->hint, sizeof(err->hint), "%s", remedy);
        return metric_definition_blame(input->definition, input->text, input->offset, err);
    }
    return 0;
}

void trial_free_all(struct metric_set *set)
{
    VEC_EACH (trial, &set->trials) {
        free((*trial)->event);
        free((*trial)->failure);
        counter_list_free(&(*trial)->counters);
        free(*trial);
    }
    VEC_FREE(&set->trials);
}
