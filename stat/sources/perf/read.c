/* read.c - turn the kernel's running totals into one round's readings. */
#include "stat/sources/perf/perf.h"
#include "util/clock.h"
#include "util/file.h"

#define READ_ATTEMPTS 1000
/* CPUs are read one after another, so their times differ a little from the round's. */
#define READ_SKEW_NS (2 * NS_PER_MS)

/* A lone counter reads as {value, enabled, running}, a group as {n, enabled, running, values}. */
enum { WORD_ENABLED = 1, WORD_RUNNING = 2, WORDS_BEFORE_GROUP = 3 };

/* Returns the bytes read; 0 from a pinned counter that lost its place on the PMU. */
static ssize_t read_words(struct perf_state *state, const struct perf_handle *handle)
{
    const size_t members = state->groups.items[handle->group].members.length;
    const size_t words = WORDS_BEFORE_GROUP + (members > 1 ? members : 0);
    const int fd = state->open.slots.items[handle->first_slot].fd;
    VEC_RESIZE(&state->read_buffer, words);
    ssize_t size = -1;
    /* ECHILD: a task is half way through inheriting or dropping the group. */
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        size = read(fd, state->read_buffer.items, words * sizeof(uint64_t));
        if (size >= 0 || (errno != ECHILD && errno != EINTR))
            break;
        usleep(100);
    }
    return size;
}

static void note_offline(struct perf_state *state, int32_t cpu, const struct round *round)
{
    note_add(&state->config->notes, NOTE_LOST, round->time_ns,
             "CPU %d went offline; nothing after that is counted on it", cpu);
}

/* When a CPU goes offline its counters stop for good, and claim to have run all the time. */
static void check_still_running(struct perf_state *state, struct perf_handle *handle,
                                const struct round *round)
{
    if (read_words(state, handle) > 0 &&
        state->read_buffer.items[WORD_ENABLED] == handle->enabled_ns) {
        handle->is_stopped = true;
        note_offline(state, handle->site.cpu, round);
    }
}

static bool should_keep_time(const struct perf_state *state, const struct perf_handle *handle)
{
    return handle->site.pid < 0 && handle->is_on && !handle->is_stopped &&
           state->groups.items[handle->group].cgroup_fd < 0;
}

static int read_handle(struct perf_state *state, struct perf_handle *handle, struct round *round,
                       struct error *err)
{
    const struct perf_group *group = &state->groups.items[handle->group];
    const ssize_t size = handle->is_stopped ? 0 : read_words(state, handle);
    if (size < 0)
        return error_system(err, errno, "cannot read %s", perf_member(state, group, 0)->name);
    const uint64_t *words = state->read_buffer.items;
    const uint64_t enabled = size ? words[WORD_ENABLED] - handle->enabled_ns : 0;
    const uint64_t running = size ? words[WORD_RUNNING] - handle->running_ns : 0;
    handle->enabled_ns += enabled;
    handle->running_ns += running;
    for (size_t i = 0; i < group->members.length; i++) {
        struct perf_slot *slot = &state->open.slots.items[handle->first_slot + i];
        const size_t word = group->members.length > 1 ? WORDS_BEFORE_GROUP + i : 0;
        const uint64_t total = size ? words[word] : slot->value;
        *VEC_PUSH(&round->readings) = (struct reading){
            .counter = group->members.items[i],
            .cpu = handle->site.cpu,
            .thread = handle->thread,
            .distribution = NO_INDEX,
            .instance = handle->site.instance,
            .not_counted = !size,
            .value = total > slot->value ? total - slot->value : 0,
            .enabled_ns = enabled,
            .running_ns = running,
        };
        slot->value = total;
    }
    if (should_keep_time(state, handle) && enabled + READ_SKEW_NS < round->elapsed_ns)
        check_still_running(state, handle, round);
    return 0;
}

/* A cgroup's counters keep no wall time, so only sysfs shows that their CPU is gone. */
static void check_cpus_online(struct perf_state *state, const struct round *round)
{
    AUTO(cpu_list_free) cpu_list online = {0};
    const struct target *target = &state->config->target;
    struct error ignored;
    if (machine_read_online(&online, &ignored) < 0)
        return;
    VEC_EACH (cpu, &target->cpus)
        if (!cpu_list_has(&online, *cpu))
            note_offline(state, *cpu, round);
    VEC_EACH (cpu, &online)
        if (target->all_cpus && !cpu_list_has(&target->cpus, *cpu))
            note_add(&state->config->notes, NOTE_LOST, round->time_ns,
                     "CPU %d came online during the run and is not counted", *cpu);
}

static void note_starved_groups(struct perf_state *state, const struct round *round)
{
    VEC_EACH (handle, &state->open.handles) {
        if (!handle->enabled_ns || handle->running_ns)
            continue;
        const bool watchdog = file_read_number(0, "/proc/sys/kernel/nmi_watchdog") > 0;
        note_add(&state->config->notes, NOTE_WARNING, round->time_ns,
                 "some events never had a turn on the PMU; count fewer at once%s",
                 watchdog ? ", or free the watchdog's counter: sysctl kernel.nmi_watchdog=0" : "");
        return;
    }
}

int perf_read_handles(struct perf_state *state, struct round *round, struct error *err)
{
    VEC_EACH (handle, &state->open.handles)
        TRY(read_handle(state, handle, round, err));
    if (round->ends_run)
        note_starved_groups(state, round);
    if (round->ends_run && state->config->target.kind == TARGET_CPUS)
        check_cpus_online(state, round);
    return 0;
}
