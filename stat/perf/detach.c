/* detach.c - notice that the kernel took the counters off a command.
 * It does so, and says nothing, when a task executes a setuid or otherwise privileged program.
 * Resource accounting goes on, so the sign is CPU time that the counters never saw. But the
 * counters also leave a task early in its exit, before its memory and files are freed. */
#include <sys/param.h>

#include "stat/perf/perf.h"
#include "stat/perf/source.h"
#include "stat/usage.h"
#include "util/clock.h"
#include "util/file.h"

/* Time is split into user and system by samples, which are at most this far apart. */
#define TICK_NS (10 * NS_PER_MS)

/* Any program faults more often than this; an exec itself has a few that no counter sees. */
#define FEWEST_FAULTS 16

enum faults_seen { FAULTS_UNKNOWN, FAULTS_ALL_SEEN, FAULTS_MISSED };

/* Unlike time, faults do not depend on how long the machine stalls. */
static enum faults_seen compare_faults(const struct perf_state *state, const struct usage *usage)
{
    VEC_EACH (handle, &state->open.handles) {
        const struct counter *leader = perf_member(state, &state->groups.items[handle->group], 0);
        const uint64_t seen = state->open.slots.items[handle->first_slot].value;
        uint64_t accounted = 0;
        if (encoding_is(&leader->encoding, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS) &&
            usage_value_of(leader, usage, &accounted))
            return accounted >= seen + FEWEST_FAULTS ? FAULTS_MISSED : FAULTS_ALL_SEEN;
    }
    return FAULTS_UNKNOWN;
}

/* Accounting also covers the start of an exec, the freeing of memory at an exit, and the edges of
 * each context switch. These bounds are several times what those cost. On a busy host they can
 * stall for milliseconds, so a small gap counts only if faults are missing too. */
static uint64_t expected_gap_ns(const struct usage *usage, enum faults_seen compared)
{
    const uint64_t least = compared == FAULTS_MISSED ? NS_PER_MS : 2 * TICK_NS;
    const uint64_t faults = usage->minor_faults + usage->major_faults;
    return least + (usage->user_ns + usage->system_ns) / 10 + faults * 5 * NS_PER_US +
           usage->context_switches * 20 * NS_PER_US + usage->max_rss_bytes / 4;
}

/* The kernel guards a program that cannot be read in the same way. */
static bool is_privileged_program(const char *program)
{
    AUTO_FREE char *path = program_find(program);
    return path && access(path, X_OK) == 0 &&
           (program_adds_privilege(path) || access(path, R_OK) != 0);
}

/* A task's counters are enabled for as long as it runs. */
static uint64_t seen_cpu_ns(const struct perf_state *state)
{
    uint64_t seen = 0;
    VEC_EACH (handle, &state->open.handles)
        seen = MAX(seen, handle->enabled_ns);
    return seen;
}

static bool counts_on_pmu(const struct perf_state *state)
{
    VEC_EACH (group, &state->groups)
        for (size_t i = 0; i < group->members.length; i++)
            if (encoding_is_core_event(&perf_member(state, group, i)->encoding))
                return true;
    return false;
}

/* An exit spends only system time, and less than the run did. A larger gap means a detach. */
static bool was_detached(const struct perf_state *state, const struct usage *usage, uint64_t seen,
                         uint64_t gap, enum faults_seen faults)
{
    const uint64_t accounted = usage->user_ns + usage->system_ns;
    if (config_covers_command(state->config) &&
        (usage->user_ns > seen + gap + TICK_NS ||
         (accounted > 4 * seen + gap && faults != FAULTS_ALL_SEEN)))
        return true;
    /* A VM may take longer to start its PMU, just before the detach, than the program to run. */
    const bool may_be = seen < accounted / 4 || faults == FAULTS_MISSED ||
                        (faults == FAULTS_UNKNOWN && counts_on_pmu(state));
    return may_be && is_privileged_program(state->config->target.program);
}

static void replace_readings(struct perf_stat_config *config, struct round *round, size_t first)
{
    const bool can_stand_in = config_counts_whole_runs(config);
    note_add(&config->notes, can_stand_in ? NOTE_WARNING : NOTE_LOST, round->time_ns,
             "the kernel detached the counters, as it does from a setuid program; %s",
             can_stand_in ? "CPU time, context switches and page faults come from its resource "
                            "accounting"
                          : "what that program did is missing from the counts");
    for (size_t i = first; i < round->readings.length; i++) {
        struct reading *reading = &round->readings.items[i];
        const struct counter *counter = &config->counters.items[reading->counter];
        reading->not_counted =
            !can_stand_in || !usage_value_of(counter, &round->usage, &reading->value);
        reading->enabled_ns = reading->running_ns =
            reading->not_counted ? 0 : round->usage.user_ns + round->usage.system_ns;
    }
}

void perf_check_detached(struct perf_state *state, struct round *round, size_t first)
{
    struct perf_stat_config *config = state->config;
    const struct usage *usage = &round->usage;
    if (!round->has_usage || !state->open.handles.length)
        return;
    const enum faults_seen faults = compare_faults(state, usage);
    const uint64_t seen = seen_cpu_ns(state), gap = expected_gap_ns(usage, faults);
    perf_check_unwaited(config, round, seen);
    if (was_detached(state, usage, seen, gap, faults))
        replace_readings(config, round, first);
    else if (config_covers_command(config) && usage->user_ns + usage->system_ns > seen + gap)
        note_add(&config->notes, NOTE_LOST, round->time_ns,
                 "the counts lack some of the user and sys time: no counter sees an exiting "
                 "process free its memory and files, or a setuid program");
}
