/* substitute.c - what takes the place of an event in a formula, where cstat cannot count it. */
#include <math.h>

#include "metrics/set.h"
#include "util/number.h"
#include "util/text.h"

#define STAND_IN_PREFIX "in_place_of."

const struct metric_definition *substitute_find_stand_in(struct metric_set *set, const char *event,
                                                         const char *pmu)
{
    AUTO(event_name_free) struct event_name name = event_name_parse(event);
    AUTO_FREE char *wanted = xasprintf(STAND_IN_PREFIX "%s", name.event);
    const struct metric_definition *found =
        name.exclusions ? NULL : metric_library_find(&set->library, wanted, ORIGIN_BUILTIN, pmu);
    if (found && found->long_description)
        note_alert(&set->config->notes, "%s", found->long_description);
    return found;
}

/* The EVENT of "EVENT:R" or "PMU/EVENT/R", for the caller to free; or NULL. */
static char *latency_event(const struct expr_step *step)
{
    if (step->op != EXPR_NAME ||
        !(text_ends_with(step->name, ":R") || text_ends_with(step->name, "/R")))
        return NULL;
    AUTO_FREE char *event = xstrndup(step->name, strlen(step->name) - strlen(":R"));
    const char *slash = strchr(event, '/');
    return xstrdup(slash ? slash + 1 : event);
}

static double read_mean_latency(struct metric_set *set, const char *event)
{
    AUTO(table_entry_list_free) table_entry_list entries = {0};
    double mean = 0;
    if (!set_is_replayed(set))
        tables_find_events(&set->config->catalog, event, &entries, &(struct error){0});
    VEC_EACH (entry, &entries)
        if ((*entry)->retire_latency && number_parse_real((*entry)->retire_latency, &mean))
            return mean;
    return NAN;
}

/* It is kept as a fact, so that a recording has it. */
static double mean_latency(struct metric_set *set, const char *event)
{
    AUTO_FREE char *question = xasprintf("retirement_latency(%s)", event);
    VEC_EACH (fact, &set->facts)
        if (text_equal(fact->question, question))
            return fact->answer;
    const double mean = read_mean_latency(set, event);
    *VEC_PUSH(&set->facts) = (struct fact){xstrdup(question), mean};
    return mean;
}

static bool is_compared(const expr *steps, const struct expr_step *operand)
{
    const uint32_t index = (uint32_t)(operand - steps->items);
    VEC_EACH (step, steps)
        if (step->op >= EXPR_LESS && step->op <= EXPR_AT_LEAST &&
            (step->operands[0] == index || step->operands[1] == index))
            return true;
    return false;
}

/* A formula that has a fallback tests for a latency above 0, or of at least 0, so there an unknown
 * one is -1. Anywhere else a number would give a false result. */
void substitute_latencies(struct metric_set *set, expr *steps)
{
    VEC_EACH (step, steps) {
        AUTO_FREE char *event = latency_event(step);
        if (!event)
            continue;
        const double mean = mean_latency(set, event);
        step->op = EXPR_NUMBER;
        step->number = isnan(mean) && is_compared(steps, step) ? -1 : mean;
        note_alert(&set->config->notes, "retirement latencies need sampling, so %s",
                   isnan(mean) ? "a metric that has one takes its formula's fixed cost, or is empty"
                               : "metrics that have one are estimates from the vendor's means");
    }
}
