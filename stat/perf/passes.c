/* passes.c - share the groups out among passes, in each of which they all fit their PMUs. */
#include "stat/events/events.h"
#include "stat/perf/fit.h"
#include "stat/perf/perf.h"
#include "util/text.h"

static uint32_t pass_of(const struct perf_state *state, const struct perf_group *group)
{
    return group->members.length ? perf_member(state, group, 0)->pass : 0;
}

bool perf_is_in_pass(const struct perf_state *state, const struct perf_group *group)
{
    return !pass_of(state, group) || pass_of(state, group) == state->config->pass;
}

static void set_pass(const struct perf_state *state, const struct perf_group *group, uint32_t pass)
{
    for (size_t i = 0; i < group->members.length; i++)
        perf_member(state, group, i)->pass = pass;
}

/* A CPU runs one task at a time, so the events of two cgroups meet only if one holds the other. */
static bool may_meet(const char *first, const char *second)
{
    if (!first || !second)
        return true;
    first += strspn(first, "/");
    second += strspn(second, "/");
    return text_starts_with(first, second) || text_starts_with(second, first);
}

/* Whether the groups of a pass fit, as far as they meet the events of `cgroup`. */
static bool pass_fits(const struct perf_state *state, uint32_t pass, const char *cgroup,
                      bool with_witness)
{
    AUTO(perf_demand_free) struct perf_demand demand = {.with_witness = with_witness};
    VEC_EACH (group, &state->groups)
        if (pass_of(state, group) == pass && may_meet(cgroup, perf_member(state, group, 0)->cgroup))
            for (size_t i = 0; i < group->members.length; i++)
                perf_demand_add(&demand, perf_member(state, group, i));
    return perf_fits(&demand);
}

static bool competes(const struct perf_state *state, const struct perf_group *group)
{
    for (size_t i = 0; i < group->members.length; i++)
        if (perf_competes(perf_member(state, group, i)))
            return true;
    return false;
}

/* Put each new group in the first new pass that has room for it. Returns the last pass. */
static uint32_t pack(const struct perf_state *state, bool with_witness)
{
    const uint32_t first = state->config->passes + 1;
    const struct perf_group *const new_groups = state->groups.items + state->first_new_group;
    const size_t count = state->groups.length - state->first_new_group;
    uint32_t last = first - 1;
    for (size_t i = 0; i < count; i++)
        set_pass(state, &new_groups[i], competes(state, &new_groups[i]) ? 0 : first);
    for (size_t i = 0; i < count; i++) {
        const struct perf_group *group = &new_groups[i];
        for (uint32_t pass = first; competes(state, group); pass++) {
            set_pass(state, group, pass);
            if (pass > last)
                last = pass;
            else if (!pass_fits(state, pass, perf_member(state, group, 0)->cgroup, with_witness))
                continue;
            break;
        }
    }
    return last < first ? first : last;
}

static void add_witness(struct perf_stat_config *config, uint32_t pass)
{
    const size_t first = config->counters.length;
    events_add_one(config, "instructions:u", &(struct error){0});
    for (size_t i = first; i < config->counters.length; i++) {
        config->counters.items[i].hidden = true;
        config->counters.items[i].pass = pass;
    }
}

/* Where there are several passes, each counts instructions too, which show whether they did the
 * same work. */
void perf_plan_passes(struct perf_state *state)
{
    struct perf_stat_config *config = state->config;
    const uint32_t first = config->passes + 1;
    __attribute__((unused)) AUTO_CLOSE int held = perf_hold_pmu();
    uint32_t last = pack(state, false);
    const bool has_witness = (last > 1 || config->options.drilldown) &&
                             !perf_try_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
    if (has_witness && last > first) {
        const uint32_t without = last - config->passes;
        last = pack(state, true);
        if (!perf_witness_is_affordable(without, last - config->passes))
            last = pack(state, false);
    }
    for (uint32_t pass = first; has_witness && pass <= last; pass++)
        if (pass_fits(state, pass, NULL, true))
            add_witness(config, pass);
    config->passes = last;
}
