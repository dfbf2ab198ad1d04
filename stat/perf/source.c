#include "stat/perf/source.h"

#include <sys/ioctl.h>

#include "stat/perf/perf.h"

static bool is_launched(const struct perf_state *state)
{
    return state->config->target.kind == TARGET_COMMAND;
}

static int take_new_counters(struct perf_state *state, struct error *err)
{
    TRY(perf_plan_groups(state, err));
    TRY(perf_probe_groups(state, err));
    if (!state->config->options.in_passes)
        return 0;
    perf_plan_passes(state);
    TRY(perf_plan_groups(state, err));
    return perf_probe_groups(state, err);
}

static int open_pass_on_cpus(struct perf_state *state, struct error *err)
{
    perf_close_handles(&state->open);
    state->open_pass = state->config->pass;
    return perf_open_on_cpus(state, err);
}

static int perf_open(struct source *source, struct error *err)
{
    struct perf_stat_config *config = source->config;
    struct perf_state *state = source->state = xcalloc(1, sizeof(*state));
    state->config = config;
    perf_raise_descriptor_limit();
    TRY(take_new_counters(state, err));
    config->lent_events = config->options.counts_by_task ? state : NULL;
    if (config->lent_events && !config->options.may_keep_sums)
        return 0;
    /* Otherwise the command inherits them from the launcher, and its exec switches them on. */
    source->needs_held_child = is_launched(state) && !config_covers_command(config);
    if (config->options.rows_by == SCOPE_THREAD && config->options.inherit &&
        state->groups.length && !config->lent_events)
        note_add(&config->notes, NOTE_INFO, 0, "%s", INHERITED_COUNTS_NOTE);
    if (is_launched(state))
        return 0;
    if (config->target.kind == TARGET_CPUS) {
        TRY(open_pass_on_cpus(state, err));
        if (config->followed_cgroups)
            perf_cgroups_start(state);
        return 0;
    }
    TRY(perf_open_on_threads(state, err));
    perf_open_hangup_watches(source);
    return 0;
}

static void close_warm_fds(struct perf_state *state)
{
    VEC_EACH (fd, &state->warm_fds)
        close_fd(fd);
}

static void perf_close(struct source *source)
{
    struct perf_state *state = source->state;
    perf_close_hangup_watches(source);
    perf_cgroups_free(state);
    perf_close_handles(&state->open);
    close_warm_fds(state);
    VEC_EACH (cgroup, &state->cgroups)
        close_fd(&cgroup->fd);
    VEC_EACH (group, &state->groups)
        VEC_FREE(&group->members);
    VEC_FREE(&state->warm_fds);
    VEC_FREE(&state->cgroups);
    VEC_FREE(&state->groups);
    VEC_FREE(&state->read_buffer);
    free(state);
}

static bool has_member(const struct perf_group *group, uint32_t counter)
{
    VEC_EACH (member, &group->members)
        if (*member == counter)
            return true;
    return counter == NO_INDEX;
}

static int switch_handles(struct perf_state *state, uint32_t counter, bool on, struct error *err)
{
    VEC_EACH (handle, &state->open.handles) {
        const struct perf_group *group = &state->groups.items[handle->group];
        if (!has_member(group, counter))
            continue;
        const int fd = state->open.slots.items[handle->first_slot].fd;
        if (ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) < 0)
            return error_system(err, errno, "cannot %s %s", on ? "enable" : "disable",
                                perf_member(state, group, 0)->name);
        handle->is_on = on;
    }
    return 0;
}

static int perf_enable(struct source *source, uint32_t counter, bool on, struct error *err)
{
    struct perf_state *state = source->state;
    TRY(switch_handles(state, counter, on, err));
    /* A thread that was being born during the first pass may have copied the old state. */
    return source->config->target.kind == TARGET_CPUS ? 0 : switch_handles(state, counter, on, err);
}

/* Counters that outlast a run start the next from their present totals. */
static int restart(struct perf_state *state, struct error *err)
{
    AUTO(round_free) struct round discarded = {0};
    TRY(switch_handles(state, NO_INDEX, false, err));
    return perf_read_handles(state, &discarded, err);
}

/* A command gets new counters for each run, so nothing that an earlier one left behind counts. */
static int perf_attach(struct source *source, pid_t pid, struct error *err)
{
    struct perf_state *state = source->state;
    if (source->config->lent_events)
        return 0;
    if (source->config->pass > source->config->passes)
        TRY(take_new_counters(state, err));
    if (is_launched(state))
        TRY(perf_open_on_process(state, pid, err));
    else if (state->open_pass != source->config->pass)
        TRY(open_pass_on_cpus(state, err));
    else if (state->has_run)
        TRY(restart(state, err));
    /* They slow cstat's own context switches, of which a tracer has many. */
    if (!state->open.handles.length && !source->config->options.in_passes)
        close_warm_fds(state);
    state->has_run = true;
    return 0;
}

static void perf_detach(struct source *source)
{
    struct perf_state *state = source->state;
    if (is_launched(state))
        perf_close_handles(&state->open);
}

static int perf_read(struct source *source, struct round *round, struct error *err)
{
    struct perf_state *state = source->state;
    struct perf_stat_config *config = source->config;
    const size_t first = round->readings.length;
    if (config->lent_events)
        return 0;
    if (is_launched(state))
        VEC_EACH (handle, &state->open.handles)
            handle->scope = config_main_scope(config);
    TRY(perf_read_handles(state, round, err));
    perf_mark_silent_events(state, round, first);
    perf_mend_hybrid(state, round, first);
    perf_check_detached(state, round, first);
    perf_mark_detached_tasks(state, round, first);
    if (!is_launched(state) && config_names_threads(config))
        perf_drop_ended_threads(state, round, first);
    if (state->cgroup_slots)
        perf_cgroups_follow(state, round);
    return 0;
}

const struct source_ops perf_source = {
    .name = "perf_event",
    .open = perf_open,
    .close = perf_close,
    .attach = perf_attach,
    .detach = perf_detach,
    .enable = perf_enable,
    .read = perf_read,
    .on_readable = perf_check_hangup_watches,
};
