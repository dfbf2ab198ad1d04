/* probe.c - find out once what the kernel will count, and settle for the best that it allows. */
#include "pmu-events/pmu.h"
#include "stat/config.h"
#include "stat/perf/fit.h"
#include "stat/perf/perf.h"
#include "stat/perf/source.h"
#include "util/text.h"

typedef VEC(int) fd_list;

static void close_all(fd_list *fds)
{
    VEC_EACH (fd, fds)
        close_fd(fd);
    VEC_FREE(fds);
}

static bool is_unsupported(int code)
{
    return code == ENOENT || code == EINVAL || code == EOPNOTSUPP || code == ENXIO ||
           code == ENODEV || code == ENOSYS || code == E2BIG;
}

/* These happen in the kernel, so that a user-only count of them would be a false 0. */
static bool is_kernel_only(const struct event_encoding *encoding)
{
    return encoding->type == PERF_TYPE_TRACEPOINT ||
           encoding_is(encoding, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           encoding_is(encoding, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS) ||
           encoding_is(encoding, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES);
}

static void mark_user_only(struct perf_stat_config *config, struct counter *counter)
{
    /* The clocks run on in the kernel whatever they are told. */
    if (encoding_is_clock(&counter->encoding))
        return;
    const char *slash = strrchr(counter->name, '/');
    const bool has_modifiers = slash || counter->modifiers.flags;
    AUTO_FREE char *name = counter->name;
    counter->name = xasprintf("%s%s", name, has_modifiers && strpbrk(name, "/:") ? "u" : ":u");
    AUTO_FREE char *cause = perf_explain_denial(EACCES, PARANOID_FOR_KERNEL);
    note_add(&config->notes, NOTE_INFO, 0, "events marked u leave out the kernel: %s", cause);
}

static bool hand_to_accounting(struct perf_stat_config *config, struct counter *counter)
{
    bool is_taken = false;
    VEC_EACH (offer, &config->sources)
        if (!is_taken && offer->ops->take_over && !config->options.in_regions &&
            (config_counts_whole_runs(config) ||
             (config->options.counts_by_task && !config->options.may_keep_sums)))
            is_taken = offer->ops->take_over(counter);
    if (!is_taken)
        return false;
    const bool is_blind = perf_try_access(ACCESS_USER_SPACE) != 0;
    note_add(&config->notes, NOTE_INFO, 0,
             "%scontext switches and page faults come from the kernel's resource accounting, "
             "which needs no privilege%s",
             is_blind ? "CPU time, " : "",
             is_blind ? " and leaves out the children that no one waits for" : "");
    return true;
}

static int open_alone(const struct perf_state *state, const struct perf_group *group, size_t member,
                      struct perf_site site)
{
    struct counter *counter = perf_member(state, group, member);
    int fd = perf_open_member(state, group, member, site, -1);
    if ((fd == -EINVAL || fd == -EOPNOTSUPP) && encoding_is_core_event(&counter->encoding)) {
        counter->source_key |= PERF_KEY_NO_GUEST_FILTER;
        fd = perf_open_member(state, group, member, site, -1);
        if (fd < 0)
            counter->source_key &= ~(uint64_t)PERF_KEY_NO_GUEST_FILTER;
    }
    return fd;
}

/* Open a member under its leader, or as the leader. */
static int try_open(const struct perf_state *state, const struct perf_group *group, size_t member,
                    struct perf_site site, int leader_fd)
{
    if (leader_fd < 0)
        return open_alone(state, group, member, site);
    perf_member(state, group, member)->source_key |= perf_member(state, group, 0)->source_key;
    return perf_open_member(state, group, member, site, leader_fd);
}

/* The same, but if the kernel's side is forbidden, for user space only. */
static int open_as_allowed(const struct perf_state *state, const struct perf_group *group,
                           size_t member, struct perf_site site, int leader_fd)
{
    struct counter *counter = perf_member(state, group, member);
    const int fd = try_open(state, group, member, site, leader_fd);
    if (fd >= 0 || !perf_is_denial(-fd) || site.pid < 0)
        return fd;
    /* A clock for user space runs in the kernel too, and sees children that the accounting loses.
     */
    const bool can_stay = encoding_is_clock(&counter->encoding) &&
                          !(counter->modifiers.flags & MODIFIER_LEVELS) &&
                          perf_try_access(ACCESS_USER_SPACE) == 0;
    if (!can_stay && hand_to_accounting(state->config, counter))
        return fd;
    if (counter->user_only || counter->modifiers.flags & MODIFIER_LEVELS ||
        is_kernel_only(&counter->encoding))
        return fd;
    counter->user_only = true;
    const int user_fd = try_open(state, group, member, site, leader_fd);
    counter->user_only = user_fd >= 0;
    if (user_fd >= 0)
        mark_user_only(state->config, counter);
    /* A PMU that cannot leave the kernel out says EINVAL, but privilege is what is missing. */
    const bool cannot_exclude = user_fd == -EINVAL && !encoding_is_core_event(&counter->encoding);
    return cannot_exclude ? fd : user_fd;
}

/* Give a counter that would not open its status; or fail, if nothing at all can be counted. */
static int give_up(struct perf_state *state, struct counter *counter, struct perf_site site,
                   int code, struct error *err)
{
    struct perf_stat_config *config = state->config;
    if (counter->source != &perf_source)
        return 0;
    const bool denied = perf_is_denial(code);
    const bool all_denied = denied && perf_try_access(ACCESS_USER_SPACE);
    if (denied ? site.pid < 0 || (all_denied && config->target.kind != TARGET_COMMAND)
               : !is_unsupported(code))
        return perf_refuse_target(config, counter, site, code, err);
    AUTO_FREE char *cause = denied ? perf_explain_denial(code, all_denied ? PARANOID_FOR_OWN_TASKS
                                                                          : PARANOID_FOR_KERNEL)
                                   : perf_explain_unsupported(config, counter, code);
    const char *lead =
        all_denied ? "perf_event_open is refused: " : "events in the kernel cannot be seen: ";
    counter_set_status(counter, COUNT_NOT_SUPPORTED, "%s%s", denied ? lead : "", cause);
    return 0;
}

static void drop_member(struct perf_group *group, size_t member)
{
    group->members.length--;
    memmove(&group->members.items[member], &group->members.items[member + 1],
            (group->members.length - member) * sizeof(uint32_t));
}

static void give_up_group(const struct perf_state *state, struct perf_group *group,
                          enum count_status status, const char *reason)
{
    for (size_t i = 0; i < group->members.length; i++)
        counter_set_status(perf_member(state, group, i), status, "%s", reason);
    group->members.length = 0;
}

/* The members of a weak group take turns on the PMU; those of another are not counted at all. */
static void break_up(struct perf_state *state, size_t index, const struct counter *misfit)
{
    struct perf_group *group = &state->groups.items[index];
    if (misfit->group && !(misfit->modifiers.flags & MODIFIER_WEAK)) {
        AUTO_FREE char *reason = xasprintf(
            "the group of %s does not fit the PMU: %s is one too many; split the group, or add :W "
            "to let its events take turns",
            perf_member(state, group, 0)->name, misfit->name);
        give_up_group(state, group, COUNT_NOT_COUNTED, reason);
        return;
    }
    for (size_t i = 1; i < group->members.length;) {
        if (perf_member(state, group, i)->encoding.needs_slots) {
            i++;
            continue;
        }
        struct perf_group single = {.cgroup_fd = group->cgroup_fd};
        *VEC_PUSH(&single.members) = group->members.items[i];
        drop_member(group, i);
        *VEC_PUSH(&state->groups) = single;
        group = &state->groups.items[index];
    }
}

/* The kernel would open a weak group that needs the watchdog's counter, and never run it. */
static void yield_to_watchdog(struct perf_state *state, size_t index)
{
    AUTO(perf_demand_free) struct perf_demand demand = {0};
    const struct perf_group *group = &state->groups.items[index];
    const struct counter *last = perf_member(state, group, group->members.length - 1);
    if (group->members.length < 2 || !(last->modifiers.flags & MODIFIER_WEAK) ||
        !perf_watchdog_is_on())
        return;
    for (size_t i = 0; i < group->members.length; i++)
        perf_demand_add(&demand, perf_member(state, group, i));
    if (!perf_fits(&demand))
        break_up(state, index, last);
}

static void keep_warm(struct perf_state *state, const struct perf_group *group, int *fd)
{
    const uint32_t type = perf_member(state, group, 0)->encoding.type;
    const bool is_free = type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT;
    if (is_free && group->members.length == 1 && state->config->target.kind == TARGET_COMMAND) {
        *VEC_PUSH(&state->warm_fds) = *fd;
        *fd = -1;
    }
}

/* Returns 1 if the group was broken up and what is left of it must be tried again. */
static int probe_members(struct perf_state *state, size_t index, struct perf_site site,
                         struct error *err)
{
    AUTO(close_all) fd_list fds = {0};
    struct perf_group *group = &state->groups.items[index];
    while (fds.length < group->members.length) {
        const size_t member = fds.length;
        struct counter *counter = perf_member(state, group, member);
        int fd = open_as_allowed(state, group, member, site, member ? fds.items[0] : -1);
        if (fd >= 0 && !perf_opens_on_all_kinds(state, group, member)) {
            close(fd);
            counter_set_status(counter, COUNT_NOT_SUPPORTED,
                               "not every kind of core has %s: leave out --hybrid-merge",
                               counter->name);
            drop_member(group, member);
            continue;
        }
        if (fd >= 0) {
            *VEC_PUSH(&fds) = fd;
            continue;
        }
        if (member && counter->source == &perf_source && !counter->encoding.needs_slots)
            fd = open_as_allowed(state, group, member, site, -1);
        if (fd >= 0) {
            close(fd);
            break_up(state, index, counter);
            return 1;
        }
        TRY(give_up(state, counter, site, -fd, err));
        drop_member(group, member);
    }
    if (fds.length)
        keep_warm(state, group, &fds.items[0]);
    return 0;
}

/* Tasks are probed on cstat itself, since any of the target's may exit meanwhile. */
static bool find_site(const struct perf_state *state, struct perf_group *group,
                      struct perf_site *site)
{
    const struct target *target = &state->config->target;
    const struct counter *leader = perf_member(state, group, 0);
    const struct pmu *pmu = leader->encoding.pmu;
    *site = (struct perf_site){.pid = target->kind == TARGET_CPUS ? -1 : 0, .cpu = ANY_CPU};
    if (target->kind != TARGET_CPUS && !(pmu && pmu->is_uncore))
        return true;
    if (target->kind != TARGET_CPUS) {
        give_up_group(state, group, COUNT_NOT_SUPPORTED,
                      "uncore events count for whole CPUs, never for a task; add -a");
        return false;
    }
    for (; site->instance <= leader->instances.length; site->instance++) {
        VEC_EACH (cpu, &target->cpus) {
            site->cpu = *cpu;
            if (perf_group_runs_on(state, group, *site))
                return true;
        }
    }
    give_up_group(state, group, COUNT_NOT_COUNTED,
                  "an event's PMU counts on none of the chosen CPUs");
    return false;
}

static int open_cgroup(struct perf_state *state, struct perf_group *group, struct error *err)
{
    const char *name = perf_member(state, group, 0)->cgroup;
    VEC_EACH (cgroup, &state->cgroups)
        if (text_equal(cgroup->name, name))
            group->cgroup_fd = cgroup->fd;
    if (!name || group->cgroup_fd >= 0)
        return 0;
    const int fd = cgroup_open(name, err);
    TRY(fd);
    *VEC_PUSH(&state->cgroups) = (struct perf_cgroup){.name = name, .fd = fd};
    group->cgroup_fd = fd;
    return 0;
}

static void note_idle_modifiers(struct perf_stat_config *config, const struct counter *counter)
{
    const uint16_t both = MODIFIER_USER | MODIFIER_KERNEL;
    const uint16_t levels = counter->modifiers.flags & MODIFIER_LEVELS;
    if (!levels || (levels & both) == both || !count_has_value(counter->status))
        return;
    if (encoding_is_clock(&counter->encoding))
        note_add(&config->notes, NOTE_WARNING, 0,
                 "the clocks run in user space and the kernel alike, whatever they are told; "
                 "user_time and system_time tell the two apart");
    else if (!(levels & MODIFIER_KERNEL) && counter->encoding.type == PERF_TYPE_SOFTWARE &&
             is_kernel_only(&counter->encoding))
        note_add(&config->notes, NOTE_WARNING, 0,
                 "switches and migrations happen in the kernel, so their user-only count is "
                 "always 0");
}

int perf_probe_groups(struct perf_state *state, struct error *err)
{
    state->is_probing = true;
    for (size_t i = state->first_new_group; i < state->groups.length;) {
        struct perf_group *group = &state->groups.items[i];
        struct perf_site site;
        int again = 0;
        if (group->members.length && find_site(state, group, &site)) {
            TRY(open_cgroup(state, group, err));
            yield_to_watchdog(state, i);
            again = probe_members(state, i, site, err);
            TRY(again);
        }
        i += !again;
    }
    state->is_probing = false;
    VEC_EACH (counter, &state->config->counters)
        note_idle_modifiers(state->config, counter);
    return 0;
}
