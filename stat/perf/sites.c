/* sites.c - open the groups on a process, on each CPU or on each thread. */
#include <dirent.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "stat/perf/perf.h"
#include "stat/perf/source.h"
#include "util/clock.h"

/* How long attaching may start over in search of a moment in which no thread is born. */
#define ATTACH_PATIENCE_NS (200 * NS_PER_MS)
#define GROUP_ATTEMPTS 20
#define SPARE_DESCRIPTORS 16

static void close_slots_from(struct perf_handles *open, size_t first)
{
    while (open->slots.length > first)
        close(open->slots.items[--open->slots.length].fd);
}

void perf_close_handles(struct perf_handles *open)
{
    close_slots_from(open, 0);
    VEC_EACH (sentinel, &open->sentinels)
        close_fd(&sentinel->fd);
    VEC_FREE(&open->sentinels);
    VEC_FREE(&open->slots);
    VEC_FREE(&open->handles);
}

static size_t instances_of(const struct perf_state *state, const struct perf_group *group)
{
    if (!group->members.length || !perf_is_in_pass(state, group))
        return 0;
    return perf_member(state, group, 0)->instances.length + 1;
}

static size_t members_in_all(const struct perf_state *state)
{
    size_t members = 0;
    VEC_EACH (group, &state->groups)
        members += group->members.length * instances_of(state, group);
    return members;
}

static size_t count_open_descriptors(void)
{
    size_t count = 0;
    AUTO_CLOSEDIR DIR *dir = opendir("/proc/self/fd");
    while (dir && readdir(dir))
        count++;
    return count;
}

/* Counting the open descriptors would slow a short run, so it is skipped when few are needed. */
static int check_room(size_t descriptors, struct error *err)
{
    struct rlimit limit;
    if (descriptors <= SPARE_DESCRIPTORS || getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return 0;
    const size_t needed = count_open_descriptors() + descriptors + SPARE_DESCRIPTORS;
    if (needed <= limit.rlim_max)
        return 0;
    error_format(err, EMFILE, false,
                 "these events need %zu file descriptors, and the hard limit is %llu", needed,
                 (unsigned long long)limit.rlim_max);
    return error_hint(err, "count fewer events, or raise the limit: ulimit -Hn %zu", needed);
}

static int set_filter(int fd, const struct counter *counter, struct error *err)
{
    if (counter->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, counter->filter) < 0)
        return error_system(err, errno, "the kernel refuses the filter '%s' for %s",
                            counter->filter, counter->name);
    return 0;
}

/* The whole group opens, or none of it. */
static int open_group(struct perf_state *state, const struct perf_group *group,
                      struct perf_site site, struct error *err)
{
    struct perf_handles *open = &state->open;
    const size_t first = open->slots.length;
    int leader_fd = -1;
    for (size_t i = 0; i < group->members.length; i++) {
        const struct counter *counter = perf_member(state, group, i);
        const int fd = perf_open_member(state, group, i, site, leader_fd);
        leader_fd = i ? leader_fd : fd;
        if (fd >= 0)
            *VEC_PUSH(&open->slots) = (struct perf_slot){.fd = fd};
        const int result = fd < 0 ? perf_refuse_target(state->config, counter, site, -fd, err)
                                  : set_filter(fd, counter, err);
        if (result < 0) {
            close_slots_from(open, first);
            return result;
        }
    }
    if (site.use != SITE_OF_TARGET && group->members.length > 1)
        ioctl(leader_fd, PERF_EVENT_IOC_ENABLE, 0);
    if (group->members.length)
        *VEC_PUSH(&open->handles) = (struct perf_handle){
            .group = (uint32_t)(group - state->groups.items),
            .first_slot = (uint32_t)first,
            .scope = NO_INDEX,
            .site = site,
        };
    return 0;
}

/* A thread that forks or exits while its group is half open makes the next member fail. */
static bool may_be_race(int result)
{
    return result == -EINVAL || result == -ENODEV;
}

/* The term `cpu` limits a task's counter to some CPUs, each of which needs its own. */
static int open_on_chosen_cpus(struct perf_state *state, const struct perf_group *group,
                               struct perf_site site, struct error *err)
{
    const struct event_encoding *encoding = &perf_member(state, group, 0)->encoding;
    for (int32_t i = 0; i < MAX(encoding->cpu_count, 1); i++) {
        int result = -EINVAL;
        site.cpu = encoding->cpu_count ? encoding->first_cpu + i : ANY_CPU;
        for (int attempt = 0; may_be_race(result) && attempt < GROUP_ATTEMPTS; attempt++)
            result = open_group(state, group, site, err);
        TRY(result);
    }
    return 0;
}

static int open_on_task(struct perf_state *state, pid_t tid, struct error *err)
{
    VEC_EACH (group, &state->groups) {
        struct perf_site site = {.pid = tid, .cpu = ANY_CPU};
        /* A later source may have taken a counter that is alone in its group. */
        if (group->members.length == 1 && perf_member(state, group, 0)->source != &perf_source)
            continue;
        for (; site.instance < instances_of(state, group); site.instance++)
            TRY(open_on_chosen_cpus(state, group, site, err));
    }
    return 0;
}

int perf_open_on_process(struct perf_state *state, pid_t pid, struct error *err)
{
    if (!state->has_run)
        TRY(check_room(members_in_all(state), err));
    return open_on_task(state, pid, err);
}

/* With `err` it opens the groups; either way it adds up their descriptors. */
static int visit_cpus(struct perf_state *state, size_t *descriptors, struct error *err)
{
    VEC_EACH (cpu, &state->config->target.cpus) {
        VEC_EACH (group, &state->groups) {
            for (uint32_t instance = 0; instance < instances_of(state, group); instance++) {
                const struct perf_site site = {.pid = -1, .cpu = *cpu, .instance = instance};
                if (!perf_group_runs_on(state, group, site))
                    continue;
                *descriptors += group->members.length;
                if (err)
                    TRY(open_group(state, group, site, err));
            }
        }
    }
    return 0;
}

int perf_open_on_cpus(struct perf_state *state, struct error *err)
{
    const bool needs_sentinels = perf_needs_sentinels(state);
    size_t descriptors = needs_sentinels ? state->config->target.cpus.length : 0;
    visit_cpus(state, &descriptors, NULL);
    TRY(check_room(descriptors, err));
    if (needs_sentinels)
        perf_open_sentinels(state);
    return visit_cpus(state, &descriptors, err);
}

/* A CPU that has gone offline has been reported already. */
int perf_start_group_on_cpus(struct perf_state *state, uint32_t index, struct error *err)
{
    const struct perf_group *group = &state->groups.items[index];
    VEC_EACH (cpu, &state->config->target.cpus) {
        for (uint32_t instance = 0; instance < instances_of(state, group); instance++) {
            const struct perf_site site = {.pid = -1, .cpu = *cpu, .instance = instance};
            const int result = perf_group_runs_on(state, group, site)
                                   ? open_group(state, group, site, err)
                                   : -ENODEV;
            if (result == -ENODEV)
                continue;
            TRY(result);
            struct perf_handle *handle = &state->open.handles.items[state->open.handles.length - 1];
            if (ioctl(state->open.slots.items[handle->first_slot].fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
                return error_system(err, errno, "cannot enable %s",
                                    perf_member(state, group, 0)->name);
            handle->is_on = true;
        }
    }
    return 0;
}

/* A thread that is gone before counting begins has nothing to count. */
static int open_on_each(struct perf_state *state, const pid_list *tids, struct error *err)
{
    struct perf_handles *open = &state->open;
    const size_t hangup_watches = state->config->target.ids.length;
    TRY(check_room(tids->length * members_in_all(state) + hangup_watches, err));
    VEC_EACH (tid, tids) {
        const size_t handles = open->handles.length, slots = open->slots.length;
        const int result = open_on_task(state, *tid, err);
        if (result != -ESRCH && result != -ENOENT) {
            TRY(result);
            continue;
        }
        close_slots_from(open, slots);
        open->handles.length = handles;
    }
    return 0;
}

static void list_newcomers(const struct target *target, const pid_list *known, pid_list *newcomers)
{
    AUTO(pid_list_free) pid_list now = {0};
    target_list_threads(target, &now);
    newcomers->length = 0;
    VEC_EACH (tid, &now)
        if (!pid_list_has(known, *tid))
            *VEC_PUSH(newcomers) = *tid;
}

/* A thread born while the others are being attached has inherited the counters if its creator had
 * them by then. The kernel does not say which, and opening them again could count it twice. So
 * the only exact attach is one after which there is no newcomer. */
int perf_open_on_threads(struct perf_state *state, struct error *err)
{
    struct perf_stat_config *config = state->config;
    AUTO(pid_list_free) pid_list tids = {0};
    AUTO(pid_list_free) pid_list newcomers = {0};
    const uint64_t deadline = clock_now_ns() + ATTACH_PATIENCE_NS;
    do {
        perf_close_handles(&state->open);
        target_list_threads(&config->target, &tids);
        TRY(open_on_each(state, &tids, err));
        list_newcomers(&config->target, &tids, &newcomers);
    } while (newcomers.length && config->options.inherit && clock_now_ns() < deadline);

    if (!config->options.inherit)
        TRY(open_on_each(state, &newcomers, err));
    else if (newcomers.length)
        note_add(&config->notes, NOTE_LOST, 0,
                 "%zu threads were born while cstat attached; they are missing from the counts "
                 "unless their creator was attached by then",
                 newcomers.length);
    const char *comm = config_names_threads(config) ? NULL : "";
    VEC_EACH (handle, &state->open.handles)
        handle->scope = scope_of_thread(&config->scopes, handle->site.pid, 0, comm);
    return 0;
}

int perf_lend_group(struct perf_state *state, const struct perf_group *group, struct perf_site site,
                    struct perf_handles *handles, struct error *err)
{
    const struct perf_handles own = state->open;
    int result = 0;
    state->open = *handles;
    for (; result == 0 && site.instance < instances_of(state, group); site.instance++) {
        if (site.pid >= 0)
            result = open_on_chosen_cpus(state, group, site, err);
        else if (perf_group_runs_on(state, group, site))
            result = open_group(state, group, site, err);
    }
    *handles = state->open;
    state->open = own;
    return result;
}
