/* read.c - turn the kernel's running totals into one round's readings. */
#include <signal.h>

#include "stat/perf/fit.h"
#include "stat/perf/perf.h"
#include "util/clock.h"

#define READ_ATTEMPTS 1000
/* Groups rotate once a tick, so less time than this is about one turn. */
#define SHORTEST_TURNS_NS (5 * NS_PER_MS)

/* A lone counter reads as {value, enabled, running}, a group as {n, enabled, running, values}. */
enum { WORD_ENABLED = 1, WORD_RUNNING = 2, WORDS_BEFORE_GROUP = 3 };

/* Returns the bytes read; 0 from a pinned counter that lost its place on the PMU. */
static ssize_t read_words(int fd, uint64_t *words, size_t count)
{
    for (int attempt = 1;; attempt++) {
        const ssize_t size = read(fd, words, count * sizeof(*words));
        /* ECHILD: a task is half way through inheriting or dropping the group. */
        if (size >= 0 || (errno != ECHILD && errno != EINTR) || attempt == READ_ATTEMPTS)
            return size;
        usleep(100);
    }
}

/* The kernel dissolves the groups of a CPU that goes offline. A leader then reads as a group
 * of one. */
static ssize_t read_former_members(const struct perf_slot *slots, size_t members, uint64_t *values)
{
    ssize_t size = 1;
    for (size_t i = 1; i < members && size > 0; i++) {
        uint64_t words[WORDS_BEFORE_GROUP] = {0};
        size = read_words(slots[i].fd, words, ARRAY_SIZE(words));
        values[i] = words[0];
    }
    return size;
}

/* Fills the read buffer. Returns 0 if there was nothing to read, and -1 on an error. */
static ssize_t read_totals(struct perf_state *state, const struct perf_handle *handle)
{
    const size_t members = state->groups.items[handle->group].members.length;
    const size_t count = WORDS_BEFORE_GROUP + (members > 1 ? members : 0);
    const struct perf_slot *slots = &state->open.slots.items[handle->first_slot];
    VEC_RESIZE(&state->read_buffer, count);
    uint64_t *words = state->read_buffer.items;
    const ssize_t size = read_words(slots[0].fd, words, count);
    if (size > 0 && (size_t)size < count * sizeof(*words))
        return read_former_members(slots, members, words + WORDS_BEFORE_GROUP);
    return size;
}

static bool has_stopped(struct perf_state *state, const struct perf_handle *handle)
{
    return read_totals(state, handle) > 0 &&
           state->read_buffer.items[WORD_ENABLED] == handle->enabled_ns;
}

static void note_unpinned(struct perf_state *state, const struct perf_group *group,
                          const struct round *round)
{
    note_add(&state->config->notes, NOTE_LOST, round->time_ns,
             "%s is pinned but found no room on the PMU; sums leave out the CPUs or threads "
             "where that happened",
             perf_member(state, group, 0)->name);
}

static bool should_keep_time(const struct perf_state *state, const struct perf_handle *handle)
{
    return handle->site.pid < 0 && handle->is_on && !handle->is_stopped &&
           state->groups.items[handle->group].cgroup_fd < 0;
}

bool perf_group_is_software(const struct perf_state *state, const struct perf_group *group)
{
    for (size_t i = 0; i < group->members.length; i++) {
        const uint32_t type = perf_member(state, group, i)->encoding.type;
        if (type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT)
            return false;
    }
    return true;
}

/* The kernel keeps a cgroup's times loosely, and they would scale counts that missed nothing. */
static bool never_waits_in_cgroup(const struct perf_state *state, const struct perf_group *group)
{
    return group->cgroup_fd >= 0 && perf_group_is_software(state, group);
}

static int read_handle(struct perf_state *state, struct perf_handle *handle, struct round *round,
                       struct error *err)
{
    const struct perf_group *group = &state->groups.items[handle->group];
    const ssize_t size = handle->is_stopped ? 0 : read_totals(state, handle);
    if (size < 0)
        return error_system(err, errno, "cannot read %s", perf_member(state, group, 0)->name);
    if (!size && !handle->is_stopped)
        note_unpinned(state, group, round);
    const uint64_t *words = state->read_buffer.items;
    const uint64_t enabled = size ? words[WORD_ENABLED] - handle->enabled_ns : 0;
    const uint64_t running = size ? words[WORD_RUNNING] - handle->running_ns : 0;
    handle->enabled_ns += enabled;
    handle->running_ns += running;
    const uint64_t wanted = never_waits_in_cgroup(state, group) ? running : enabled;
    for (size_t i = 0; i < group->members.length; i++) {
        struct perf_slot *slot = &state->open.slots.items[handle->first_slot + i];
        const size_t word = group->members.length > 1 ? WORDS_BEFORE_GROUP + i : 0;
        const uint64_t total = size ? words[word] : slot->value;
        *VEC_PUSH(&round->readings) = (struct reading){
            .counter = group->members.items[i],
            .cpu = handle->site.cpu,
            .scope = handle->scope,
            .distribution = NO_INDEX,
            .instance = handle->site.instance,
            .not_counted = !size,
            .value = total > slot->value ? total - slot->value : 0,
            .enabled_ns = wanted,
            .running_ns = running,
        };
        slot->value = total;
    }
    if (should_keep_time(state, handle) && perf_fell_behind(enabled, round) &&
        has_stopped(state, handle))
        perf_stop_handle(state, handle, round);
    return 0;
}

static void note_starved_groups(struct perf_state *state, const struct round *round)
{
    struct perf_stat_config *config = state->config;
    const bool may_rerun = config->target.command && !config->options.in_passes;
    VEC_EACH (handle, &state->open.handles) {
        if (handle->running_ns == handle->enabled_ns ||
            perf_member(state, &state->groups.items[handle->group], 0)->unscaled)
            continue;
        if (!handle->running_ns) {
            note_add(&config->notes, NOTE_WARNING, round->time_ns,
                     "some events never had a turn on the PMU; count fewer at once%s%s%s",
                     config->metrics && state->groups.items[handle->group].members.length > 1
                         ? ", use --metric-no-group"
                         : "",
                     may_rerun ? ", use --no-multiplex" : "",
                     perf_watchdog_is_on()
                         ? ", or free the watchdog's counter: sysctl kernel.nmi_watchdog=0"
                         : "");
            return;
        }
        if (config->target.kind == TARGET_COMMAND && config->options.scale && may_rerun &&
            handle->running_ns < SHORTEST_TURNS_NS && handle->running_ns < handle->enabled_ns / 2)
            note_add(&config->notes, NOTE_WARNING, round->time_ns,
                     "some events had only a moment on the PMU, so their scaled counts may be far "
                     "off; --no-multiplex counts them exactly");
    }
}

int perf_read_handles(struct perf_state *state, struct round *round, struct error *err)
{
    VEC_EACH (handle, &state->open.handles)
        TRY(read_handle(state, handle, round, err));
    if (round->ends_run)
        note_starved_groups(state, round);
    if (state->config->target.kind == TARGET_CPUS)
        perf_check_cpus(state, round);
    return 0;
}

/* A thread that has ended would get a row of zeros in every later interval. Its counters stay open,
 * as its children still count in them. The first thread stays, so that a total is never absent. */
void perf_drop_ended_threads(const struct perf_state *state, struct round *round, size_t first)
{
    struct reading *readings = round->readings.items;
    size_t kept = first;
    uint32_t asked = NO_INDEX;
    bool has_ended = false;
    for (size_t i = first; i < round->readings.length; i++) {
        const struct reading reading = readings[i];
        const bool is_idle = round->kind == ROUND_INTERVAL && !reading.enabled_ns &&
                             reading.scope != readings[first].scope;
        if (is_idle && reading.scope != asked) {
            asked = reading.scope;
            has_ended = kill(state->config->scopes.all.items[asked].id, 0) < 0 && errno == ESRCH;
        }
        if (!is_idle || !has_ended)
            readings[kept++] = reading;
    }
    round->readings.length = kept;
}

int perf_read_lent(struct perf_state *state, struct perf_handles *handles, struct round *round,
                   struct error *err)
{
    state->open = *handles;
    const int result = perf_read_handles(state, round, err);
    if (result == 0)
        perf_mend_hybrid(state, round, 0);
    state->open = (struct perf_handles){0};
    return result;
}
