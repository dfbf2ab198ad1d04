/* hybrid.c - counters of a CPU whose cores are of several kinds.
 *
 * A task's counter runs only while the task is on its kind of core, and the kernel reports that
 * just as it reports taking turns. Scaling each half up to the whole time would count the task
 * twice, so aggregation leaves them alone. Real turn-taking is corrected here instead, up to the
 * time on that kind of core, which the longest-running group there shows. */
#include <math.h>
#include <sys/param.h>

#include "stat/perf/perf.h"

/* Groups are read one after another, so smaller differences in time mean nothing. */
#define SKEW_SHARE 0.01

/* The general counters of the smallest core in a hybrid CPU. */
#define FEWEST_COUNTERS 6

struct core_kind {
    const struct pmu *pmu;
    double running_ns, shortest_ns; /* of the groups that ran longest and shortest */
    uint32_t groups;
    size_t events;
};

typedef VEC(struct core_kind) core_kind_list;

static const struct event_encoding *encoding_of(const struct perf_state *state,
                                                const struct reading *reading)
{
    return perf_encoding_of(&state->config->counters.items[reading->counter], reading->instance);
}

static struct core_kind *kind_for(core_kind_list *kinds, const struct pmu *pmu)
{
    VEC_EACH (kind, kinds)
        if (kind->pmu == pmu)
            return kind;
    struct core_kind *kind = VEC_PUSH(kinds);
    kind->pmu = pmu;
    kind->shortest_ns = INFINITY;
    return kind;
}

static void note_unknown_time(struct perf_state *state, const struct core_kind *kind)
{
    if (state->config->options.scale &&
        (kind->events > FEWEST_COUNTERS || kind->shortest_ns < kind->running_ns * (1 - SKEW_SHARE)))
        note_add(&state->config->notes, NOTE_WARNING, 0,
                 "if every counter on %s took turns, its counts are low by a common factor; "
                 "count on all kinds of core to have that corrected",
                 kind->pmu->name);
}

/* If the longest groups of all kinds together ran less than the whole time, they were multiplexed.
 */
static void share_out_unseen_time(struct perf_state *state, core_kind_list *kinds,
                                  double enabled_ns)
{
    AUTO(pmu_list_free) pmu_list cores = {0};
    double unseen = enabled_ns, contended = 0;
    VEC_EACH (kind, kinds) {
        unseen -= kind->running_ns;
        contended += kind->groups > 1 ? kind->running_ns : 0;
    }
    if (unseen <= enabled_ns * SKEW_SHARE || contended == 0)
        return;
    pmu_find_cores(&state->config->catalog.pmus, &cores);
    VEC_EACH (kind, kinds) {
        if (kind->groups > 1 && kinds->length == cores.length)
            kind->running_ns *= 1 + unseen / contended;
        else if (kind->groups > 1)
            note_unknown_time(state, kind);
    }
}

static void correct_for_turns(struct reading *reading, double on_kind_ns, bool scale)
{
    const double running_ns = (double)reading->running_ns;
    if (running_ns >= on_kind_ns * (1 - SKEW_SHARE))
        return;
    reading->not_counted |= !reading->running_ns;
    if (scale && reading->running_ns)
        reading->value = (uint64_t)MIN((double)reading->value * on_kind_ns / running_ns, 0x1p63);
}

/* The handles from `first` on that are one task's, and their readings. Returns how many handles. */
static size_t mend_task(struct perf_state *state, size_t first, struct reading **readings)
{
    const struct perf_handle *handles = state->open.handles.items;
    core_kind_list kinds = {0};
    struct reading *reading = *readings;
    uint64_t enabled_ns = 0;
    size_t end = first;
    for (; end < state->open.handles.length && handles[end].site.pid == handles[first].site.pid;
         end++) {
        const struct event_encoding *encoding = encoding_of(state, *readings);
        const size_t members = state->groups.items[handles[end].group].members.length;
        if (encoding->is_hybrid) {
            struct core_kind *kind = kind_for(&kinds, encoding->pmu);
            kind->running_ns = MAX(kind->running_ns, (double)(*readings)->running_ns);
            kind->shortest_ns = MIN(kind->shortest_ns, (double)(*readings)->running_ns);
            kind->groups++;
            kind->events += members;
            enabled_ns = MAX(enabled_ns, (*readings)->enabled_ns);
        }
        *readings += members;
    }
    share_out_unseen_time(state, &kinds, (double)enabled_ns);
    for (; reading < *readings; reading++) {
        const struct event_encoding *encoding = encoding_of(state, reading);
        if (!encoding->is_hybrid)
            continue;
        correct_for_turns(reading, kind_for(&kinds, encoding->pmu)->running_ns,
                          state->config->options.scale);
        /* The halves of a merged counter share one enabled time. */
        if (reading->instance)
            reading->enabled_ns = 0;
    }
    VEC_FREE(&kinds);
    return end - first;
}

void perf_mend_hybrid(struct perf_state *state, struct round *round, size_t first)
{
    if (!state->is_hybrid || first == round->readings.length)
        return;
    struct reading *reading = round->readings.items + first;
    if (state->config->target.kind != TARGET_CPUS) {
        for (size_t handle = 0; handle < state->open.handles.length;)
            handle += mend_task(state, handle, &reading);
        return;
    }
    /* Each CPU has one kind of core, so its reading counts as a member of its own. */
    for (; reading < round->readings.items + round->readings.length; reading++)
        if (encoding_of(state, reading)->is_hybrid)
            reading->instance = 0;
}

static bool opens_on_kind(const struct perf_state *state, const struct perf_group *group,
                          size_t member, uint32_t instance)
{
    const struct target *target = &state->config->target;
    struct perf_site site = {.pid = 0, .cpu = ANY_CPU, .instance = instance};
    for (size_t i = 0; target->kind == TARGET_CPUS; i++) {
        if (i == target->cpus.length)
            return true;
        site = (struct perf_site){.pid = -1, .cpu = target->cpus.items[i], .instance = instance};
        if (perf_group_runs_on(state, group, site))
            break;
    }
    AUTO_CLOSE int fd = perf_open_member(state, group, member, site, -1);
    return fd >= 0;
}

bool perf_opens_on_all_kinds(const struct perf_state *state, const struct perf_group *group,
                             size_t member)
{
    const struct counter *counter = perf_member(state, group, member);
    for (uint32_t i = 1; counter->encoding.is_hybrid && i <= counter->instances.length; i++)
        if (!opens_on_kind(state, group, member, i))
            return false;
    return true;
}
