#include "metrics/scope.h"

#include "util/text.h"

bool counter_can_host(const struct counter *counter)
{
    return !counter->hidden && !counter->in_summary && !counter->hide_zero;
}

void scope_update(struct scope *scope)
{
    for (; scope->counters_seen < scope->counters->length; scope->counters_seen++) {
        const struct counter *counter = &scope->counters->items[scope->counters_seen];
        if (!text_equal(counter->cgroup, scope->cgroup))
            continue;
        struct scope_member *member = VEC_PUSH(&scope->members);
        member->counter = (uint32_t)scope->counters_seen;
        member->name = event_name_parse(counter->name);
        /* A group's modifiers are not in its members' names. A run binds its metrics before
         * --all-user or the lack of privilege has changed any, so a replay must look past those. */
        member->name.exclusions |=
            (counter->modifiers.flags ^ counter->modifiers.forced) & MODIFIER_EXCLUSIONS;
        if (counter->user_only)
            member->name.exclusions &= (uint16_t)~MODIFIER_USER;
    }
}

void scope_free(struct scope *scope)
{
    VEC_EACH (member, &scope->members)
        event_name_free(&member->name);
    VEC_FREE(&scope->members);
}

static uint16_t exclusions_as_counted(const struct counter *counter, uint16_t as_typed)
{
    const uint16_t levels = counter_levels(counter);
    return levels ? (as_typed & ~MODIFIER_LEVELS) | levels : as_typed;
}

/* `strictly` is as a live run looks; otherwise any counter will do that did count the event. */
static bool is_event(const struct scope *scope, const struct scope_member *member,
                     struct event_name wanted, bool strictly)
{
    const struct counter *counter = &scope->counters->items[member->counter];
    const uint16_t typed = member->name.exclusions;
    return (strictly ? typed : exclusions_as_counted(counter, typed)) == wanted.exclusions &&
           text_equal(member->name.event, wanted.event) &&
           text_equal(member->name.pmu, wanted.pmu) && !counter->filter &&
           (!strictly || counter_can_host(counter));
}

static uint32_t find_exactly(const struct scope *scope, struct event_name wanted, size_t first,
                             bool strictly)
{
    for (size_t i = 0; i < scope->members.length; i++) {
        const struct scope_member *member =
            &scope->members.items[(first + i) % scope->members.length];
        if (is_event(scope, member, wanted, strictly))
            return member->counter;
    }
    return NO_INDEX;
}

static uint32_t find_on_pmu(const struct scope *scope, struct event_name wanted, const char *pmu,
                            size_t first, bool strictly)
{
    const struct event_name on_pmu = {(char *)pmu, wanted.event, wanted.exclusions};
    const uint32_t found =
        pmu && !wanted.pmu ? find_exactly(scope, on_pmu, first, strictly) : NO_INDEX;
    return found != NO_INDEX ? found : find_exactly(scope, wanted, first, strictly);
}

uint32_t scope_find(const struct scope *scope, const char *event, const char *pmu, size_t first)
{
    AUTO(event_name_free) struct event_name wanted = event_name_parse(event);
    uint32_t found = find_on_pmu(scope, wanted, pmu, first, true);
    if (found == NO_INDEX && scope->is_recorded)
        found = find_on_pmu(scope, wanted, pmu, first, false);
    if (found != NO_INDEX || !scope->is_recorded || wanted.exclusions)
        return found;
    wanted.exclusions = MODIFIER_USER;
    return find_on_pmu(scope, wanted, pmu, first, false);
}

void scope_list_pmus(const struct scope *scope, string_list *pmus)
{
    VEC_EACH (member, &scope->members)
        if (member->name.pmu && !string_list_has(pmus, member->name.pmu))
            string_list_add(pmus, member->name.pmu);
}
