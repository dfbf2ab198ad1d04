#include "metrics/inputs.h"

#include "util/text.h"

bool counter_can_host(const struct counter *counter)
{
    return !counter->hidden && !counter->in_summary && !counter->hide_zero;
}

void input_pool_update(struct input_pool *pool)
{
    for (; pool->counters_seen < pool->counters->length; pool->counters_seen++) {
        const struct counter *counter = &pool->counters->items[pool->counters_seen];
        if (!text_equal(counter->cgroup, pool->cgroup))
            continue;
        struct input_pool_member *member = VEC_PUSH(&pool->members);
        member->counter = (uint32_t)pool->counters_seen;
        member->name = event_name_parse(counter->name);
        /* A group's modifiers are not in its members' names. A run binds its metrics before
         * --all-user or the lack of privilege has changed any, so a replay must look past those. */
        member->name.exclusions |=
            (counter->modifiers.flags ^ counter->modifiers.forced) & MODIFIER_EXCLUSIONS;
        if (counter->user_only)
            member->name.exclusions &= (uint16_t)~MODIFIER_USER;
    }
}

void input_pool_free(struct input_pool *pool)
{
    VEC_EACH (member, &pool->members)
        event_name_free(&member->name);
    VEC_FREE(&pool->members);
}

static uint16_t exclusions_as_counted(const struct counter *counter, uint16_t as_typed)
{
    const uint16_t levels = counter_levels(counter);
    return levels ? (as_typed & ~MODIFIER_LEVELS) | levels : as_typed;
}

/* `strictly` is as a live run looks; otherwise any counter will do that did count the event. */
static bool is_event(const struct input_pool *pool, const struct input_pool_member *member,
                     struct event_name wanted, bool strictly)
{
    const struct counter *counter = &pool->counters->items[member->counter];
    const uint16_t typed = member->name.exclusions;
    return (strictly ? typed : exclusions_as_counted(counter, typed)) == wanted.exclusions &&
           text_equal(member->name.event, wanted.event) &&
           text_equal(member->name.pmu, wanted.pmu) && !counter->filter &&
           (!strictly || counter_can_host(counter));
}

static uint32_t find_exactly(const struct input_pool *pool, struct event_name wanted, size_t first,
                             bool strictly)
{
    for (size_t i = 0; i < pool->members.length; i++) {
        const struct input_pool_member *member =
            &pool->members.items[(first + i) % pool->members.length];
        if (is_event(pool, member, wanted, strictly))
            return member->counter;
    }
    return NO_INDEX;
}

static uint32_t find_on_pmu(const struct input_pool *pool, struct event_name wanted,
                            const char *pmu, size_t first, bool strictly)
{
    const struct event_name on_pmu = {(char *)pmu, wanted.event, wanted.exclusions};
    const uint32_t found =
        pmu && !wanted.pmu ? find_exactly(pool, on_pmu, first, strictly) : NO_INDEX;
    return found != NO_INDEX ? found : find_exactly(pool, wanted, first, strictly);
}

uint32_t input_pool_find(const struct input_pool *pool, const char *event, const char *pmu,
                         size_t first)
{
    AUTO(event_name_free) struct event_name wanted = event_name_parse(event);
    uint32_t found = find_on_pmu(pool, wanted, pmu, first, true);
    if (found == NO_INDEX && pool->is_recorded)
        found = find_on_pmu(pool, wanted, pmu, first, false);
    if (found != NO_INDEX || !pool->is_recorded || wanted.exclusions)
        return found;
    wanted.exclusions = MODIFIER_USER;
    return find_on_pmu(pool, wanted, pmu, first, false);
}

void input_pool_list_pmus(const struct input_pool *pool, string_list *pmus)
{
    VEC_EACH (member, &pool->members)
        if (member->name.pmu && !string_list_has(pmus, member->name.pmu))
            string_list_add(pmus, member->name.pmu);
}
