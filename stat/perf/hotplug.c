/* hotplug.c - notice CPUs that go offline or come online during a run.
 * The counters of a CPU that goes offline stop for good, and claim to have run all the time. */
#include <sys/syscall.h>

#include "pmu-events/pmu.h"
#include "stat/perf/perf.h"
#include "util/clock.h"

/* CPUs are read one after another, so their times differ a little from the round's. */
#define READ_SKEW_NS (2 * NS_PER_MS)

bool perf_needs_sentinels(const struct perf_state *state)
{
    return state->cgroups.length || state->config->options.control;
}

void perf_open_sentinels(struct perf_state *state)
{
    struct perf_event_attr always_on = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
    };
    VEC_EACH (cpu, &state->config->target.cpus) {
        const long fd =
            syscall(SYS_perf_event_open, &always_on, -1, *cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (fd >= 0)
            *VEC_PUSH(&state->open.sentinels) = (struct perf_sentinel){.cpu = *cpu, .fd = (int)fd};
    }
}

static void note_offline(struct perf_state *state, int32_t cpu, const struct round *round)
{
    note_add(&state->config->notes, NOTE_LOST, round->time_ns,
             "CPU %d went offline; nothing after that is counted on it", cpu);
}

bool perf_fell_behind(uint64_t enabled_ns, const struct round *round)
{
    return enabled_ns + READ_SKEW_NS < round->elapsed_ns;
}

void perf_stop_handle(struct perf_state *state, struct perf_handle *handle,
                      const struct round *round)
{
    handle->is_stopped = true;
    note_offline(state, handle->site.cpu, round);
}

/* The kernel moves uncore counters to another CPU of their package. */
static void stop_cpu(struct perf_state *state, int32_t cpu, const struct round *round)
{
    VEC_EACH (handle, &state->open.handles) {
        if (handle->site.cpu != cpu)
            continue;
        const struct pmu *pmu =
            perf_member(state, &state->groups.items[handle->group], 0)->encoding.pmu;
        if (!(pmu && pmu->is_uncore))
            perf_stop_handle(state, handle, round);
    }
}

static uint64_t read_enabled_ns(const struct perf_sentinel *sentinel)
{
    struct {
        uint64_t value, enabled_ns;
    } totals = {0};
    return read(sentinel->fd, &totals, sizeof(totals)) > 0 ? totals.enabled_ns : 0;
}

static void check_sentinel(struct perf_state *state, struct perf_sentinel *sentinel,
                           const struct round *round)
{
    const uint64_t before = sentinel->enabled_ns;
    sentinel->enabled_ns = read_enabled_ns(sentinel);
    if (!perf_fell_behind(sentinel->enabled_ns - before, round) ||
        read_enabled_ns(sentinel) != sentinel->enabled_ns)
        return;
    stop_cpu(state, sentinel->cpu, round);
    close_fd(&sentinel->fd);
}

static void compare_with_sysfs(struct perf_state *state, const struct round *round)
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

void perf_check_cpus(struct perf_state *state, const struct round *round)
{
    VEC_EACH (sentinel, &state->open.sentinels)
        if (sentinel->fd >= 0)
            check_sentinel(state, sentinel, round);
    if (round->ends_run)
        compare_with_sysfs(state, round);
}
