/* cgroups.c - under -I, count the cgroups of --for-each-cgroup as they come and go.
 *
 * Each cgroup has a slot: a copy of all counters, with its groups. That of a removed cgroup lies
 * dormant until another takes it, so memory goes with the most cgroups at one time. */
#include <fcntl.h>
#include <sys/stat.h>

#include "stat/perf/perf.h"
#include "util/text.h"

/* As many as a recording can hold. */
#define MOST_COUNTERS 65536
/* New cgroups must leave some for the outputs, and for finding out that others have gone. */
#define SPARE_DESCRIPTORS 4

struct slot {
    VEC(uint32_t) counters, groups;
    int fd; /* of the cgroup; -1 while there is none */
    uint64_t inode;
    bool was_read; /* in the latest round, whose rows still need its name */
};

struct cgroup_slots {
    VEC(struct slot) all;
    bool has_told_of_failure;
};

static struct counter *counter_at(const struct perf_state *state, const struct slot *slot, size_t i)
{
    return &state->config->counters.items[slot->counters.items[i]];
}

static const char *name_of(const struct perf_state *state, const struct slot *slot)
{
    return counter_at(state, slot, 0)->cgroup;
}

static void set_descriptor(struct perf_state *state, struct slot *slot, int fd)
{
    struct stat status = {0};
    if (fd >= 0)
        fstat(fd, &status);
    slot->fd = fd;
    slot->inode = status.st_ino;
    VEC_EACH (group, &slot->groups)
        state->groups.items[*group].cgroup_fd = fd;
}

/* Close the handles of the groups that have lost their cgroup, and move the others up. */
static void close_orphaned_handles(struct perf_state *state)
{
    struct perf_handles *open = &state->open;
    size_t handles = 0;
    uint32_t slots = 0;
    VEC_EACH (handle, &open->handles) {
        const struct perf_group *group = &state->groups.items[handle->group];
        const struct perf_slot *own = &open->slots.items[handle->first_slot];
        handle->first_slot = slots;
        for (size_t i = 0; i < group->members.length; i++) {
            if (group->cgroup_fd < 0)
                close(own[i].fd);
            else
                open->slots.items[slots++] = own[i];
        }
        if (group->cgroup_fd >= 0)
            open->handles.items[handles++] = *handle;
    }
    open->handles.length = handles;
    open->slots.length = slots;
}

static void vacate(struct perf_state *state, struct slot *slot)
{
    close_fd(&slot->fd);
    set_descriptor(state, slot, -1);
}

void perf_cgroups_start(struct perf_state *state)
{
    const counter_list *counters = &state->config->counters;
    struct cgroup_slots *slots = state->cgroup_slots = xcalloc(1, sizeof(*slots));
    AUTO(key_index_free) struct key_index names = {0};
    for (uint32_t i = 0; i < counters->length; i++) {
        const uint32_t number = key_index_add_name(&names, counters->items[i].cgroup);
        if (number == slots->all.length)
            VEC_PUSH(&slots->all)->fd = -1;
        *VEC_PUSH(&slots->all.items[number].counters) = i;
    }
    for (uint32_t i = 0; i < state->groups.length; i++) {
        const struct perf_group *group = &state->groups.items[i];
        if (!group->members.length)
            continue;
        const uint32_t number = key_index_add_name(&names, perf_member(state, group, 0)->cgroup);
        *VEC_PUSH(&slots->all.items[number].groups) = i;
    }
    /* The slots keep the descriptors from here on. */
    VEC_EACH (cgroup, &state->cgroups)
        close_fd(&cgroup->fd);
    VEC_EACH (slot, &slots->all) {
        const bool is_model = counter_at(state, slot, 0)->is_dormant;
        const int fd = is_model ? -1 : cgroup_open(name_of(state, slot), &(struct error){0});
        set_descriptor(state, slot, fd < 0 ? -1 : fd);
    }
    close_orphaned_handles(state);
}

void perf_cgroups_free(struct perf_state *state)
{
    if (!state->cgroup_slots)
        return;
    VEC_EACH (slot, &state->cgroup_slots->all) {
        close_fd(&slot->fd);
        VEC_FREE(&slot->counters);
        VEC_FREE(&slot->groups);
    }
    VEC_FREE(&state->cgroup_slots->all);
    free(state->cgroup_slots);
}

static uint32_t counterpart(const struct slot *model, const struct slot *slot, uint32_t counter)
{
    size_t i = 0;
    while (model->counters.items[i] != counter)
        i++;
    return slot->counters.items[i];
}

/* Copy the first slot, with all that probing has found out about its counters. */
static struct slot *add_slot(struct perf_state *state)
{
    counter_list *counters = &state->config->counters;
    struct slot *slot = VEC_PUSH(&state->cgroup_slots->all);
    const struct slot *model = state->cgroup_slots->all.items;
    const uint32_t groups = counter_new_group(counters);
    slot->fd = -1;
    VEC_EACH (index, &model->counters) {
        const struct counter original = counters->items[*index];
        *VEC_PUSH(&slot->counters) = (uint32_t)counters->length;
        struct counter *copy = counter_add_copy(counters, &original);
        copy->group += copy->group ? groups : 0;
        copy->is_dormant = true;
    }
    VEC_EACH (index, &model->groups) {
        struct perf_group copy = {.cgroup_fd = -1};
        VEC_EACH (member, &state->groups.items[*index].members)
            *VEC_PUSH(&copy.members) = counterpart(model, slot, *member);
        *VEC_PUSH(&slot->groups) = (uint32_t)state->groups.length;
        *VEC_PUSH(&state->groups) = copy;
    }
    return slot;
}

/* A total or a recording knows a cgroup by its counters, so there each keeps its own. */
static bool may_reuse_counters(const struct stat_options *options)
{
    return !options->summary && !options->table && options->repeat == 1 && !options->name_threads;
}

/* NULL if there is no room. */
static struct slot *find_free_slot(struct perf_state *state, const char *name)
{
    struct perf_stat_config *config = state->config;
    struct slot *slot = NULL;
    VEC_EACH (other, &state->cgroup_slots->all)
        if (!slot && other->fd < 0 && !other->was_read && may_reuse_counters(&config->options))
            slot = other;
    config->has_reused_counters |= slot != NULL;
    const size_t size = state->cgroup_slots->all.items[0].counters.length;
    if (!slot && config->counters.length + size <= MOST_COUNTERS)
        slot = add_slot(state);
    for (size_t i = 0; slot && i < slot->counters.length; i++) {
        free(counter_at(state, slot, i)->cgroup);
        counter_at(state, slot, i)->cgroup = xstrdup(name);
    }
    return slot;
}

static int occupy(struct perf_state *state, struct slot *slot, struct error *err)
{
    const int fd = cgroup_open(name_of(state, slot), err);
    TRY(fd);
    set_descriptor(state, slot, fd);
    int result = 0;
    for (size_t i = 0; i < slot->groups.length && result == 0; i++)
        result = perf_start_group_on_cpus(state, slot->groups.items[i], err);
    if (result < 0) {
        vacate(state, slot);
        close_orphaned_handles(state);
    }
    return result;
}

/* One that could not be counted is tried again after the next interval, unless it is gone. */
static void take_up(struct perf_state *state, struct slot *slot, const char *name, uint64_t time_ns)
{
    struct error err, ignored;
    slot = slot ? slot : find_free_slot(state, name);
    if (!slot)
        error_format(&err, ENOSPC, false, "there are %d counters already", MOST_COUNTERS);
    else if (occupy(state, slot, &err) == 0)
        return;
    AUTO_CLOSE int fd = cgroup_open(name, &ignored);
    if (fd == -ENOENT || state->cgroup_slots->has_told_of_failure)
        return;
    state->cgroup_slots->has_told_of_failure = true;
    note_add(&state->config->notes, NOTE_LOST, time_ns,
             "some new cgroups have no rows for as long as they cannot be counted, first '%s': %s",
             name, err.what);
}

static void follow(struct perf_state *state, uint64_t time_ns)
{
    AUTO(cgroup_set_free) struct cgroup_set now = {0};
    struct cgroup_slots *slots = state->cgroup_slots;
    struct error err;
    if (cgroup_find(state->config->followed_cgroups, &now, &err) < 0)
        return note_add(&state->config->notes, NOTE_LOST, time_ns, "new cgroups may be missed: %s",
                        err.what);
    const uint32_t count = key_index_count(&now.names);
    AUTO_FREE uint32_t *slot_of = xcalloc(count + 1, sizeof(*slot_of)); /* one more, or 0 */
    VEC_EACH (slot, &slots->all) {
        const char *name = name_of(state, slot);
        const uint32_t found = key_index_find(&now.names, name, strlen(name) + 1);
        if (found != NO_INDEX)
            slot_of[found] = (uint32_t)(slot - slots->all.items) + 1;
        if (found == NO_INDEX || now.inodes.items[found] != slot->inode)
            vacate(state, slot);
        /* One that returns under its old name gets its old slot, so no other may take that. */
        slot->was_read |= found != NO_INDEX;
    }
    close_orphaned_handles(state);
    int spare[SPARE_DESCRIPTORS];
    for (size_t i = 0; i < SPARE_DESCRIPTORS; i++)
        spare[i] = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    for (uint32_t i = 0; i < count; i++) {
        struct slot *slot = slot_of[i] ? &slots->all.items[slot_of[i] - 1] : NULL;
        if (!slot || slot->fd < 0)
            take_up(state, slot, key_index_name(&now.names, i), time_ns);
    }
    for (size_t i = 0; i < SPARE_DESCRIPTORS; i++)
        close_fd(&spare[i]);
}

/* A counter that comes and goes needs a reading to get its row, even if it has no value. */
static void add_valueless_readings(const struct perf_state *state, uint32_t counter,
                                   struct round *round)
{
    VEC_EACH (cpu, &state->config->target.cpus)
        *VEC_PUSH(&round->readings) =
            (struct reading){counter, *cpu, NO_INDEX, NO_INDEX, .not_counted = true};
}

void perf_cgroups_follow(struct perf_state *state, struct round *round)
{
    VEC_EACH (slot, &state->cgroup_slots->all) {
        slot->was_read = slot->fd >= 0;
        for (size_t i = 0; i < slot->counters.length; i++) {
            struct counter *counter = counter_at(state, slot, i);
            counter->is_dormant = !slot->was_read;
            if (slot->was_read && !count_has_value(counter->status))
                add_valueless_readings(state, slot->counters.items[i], round);
        }
    }
    if (!round->ends_run)
        follow(state, round->time_ns);
}
