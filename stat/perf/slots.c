/* slots.c - Intel's topdown pseudo events open only in a group that `slots` leads. */
#include <string.h>

#include "stat/perf/perf.h"

static bool is_topdown(const struct counter *counter)
{
    return counter->encoding.needs_slots || encoding_is_slots(&counter->encoding);
}

/* There is one slots counter, so groups of their own would have to take turns. */
bool perf_shares_slots(const struct counter *leader, const struct counter *counter)
{
    return !leader->group && !counter->group && is_topdown(leader) && is_topdown(counter) &&
           leader->modifiers.flags == counter->modifiers.flags;
}

bool perf_repeats_topdown(const struct counter *member, const struct counter *counter)
{
    return is_topdown(member) && is_topdown(counter) &&
           member->encoding.config[0] == counter->encoding.config[0];
}

static uint32_t add_hidden_slots(counter_list *counters, uint32_t pseudo_event)
{
    const struct counter original = counters->items[pseudo_event];
    struct counter *slots = counter_add_copy(counters, &original);
    free(slots->name);
    slots->name = xstrdup("slots");
    slots->encoding.config[0] = SLOTS_CONFIG;
    slots->encoding.needs_slots = false;
    slots->hidden = true;
    return (uint32_t)counters->length - 1;
}

void perf_lead_with_slots(struct perf_state *state, struct perf_group *group)
{
    size_t slots_at = group->members.length;
    uint32_t pseudo_event = NO_INDEX;
    for (size_t i = 0; i < group->members.length; i++) {
        const struct event_encoding *encoding = &perf_member(state, group, i)->encoding;
        if (encoding->needs_slots)
            pseudo_event = group->members.items[i];
        else if (encoding_is_slots(encoding))
            slots_at = i;
    }
    if (pseudo_event == NO_INDEX)
        return;
    if (slots_at == group->members.length)
        *VEC_PUSH(&group->members) = add_hidden_slots(&state->config->counters, pseudo_event);
    const uint16_t for_leader =
        perf_member(state, group, 0)->modifiers.flags & (MODIFIER_PINNED | MODIFIER_EXCLUSIVE);
    const uint32_t slots = group->members.items[slots_at];
    memmove(&group->members.items[1], &group->members.items[0], slots_at * sizeof(slots));
    group->members.items[0] = slots;
    perf_member(state, group, 0)->modifiers.flags |= for_leader;
}
