/* pending.c - read a member's next round, and put it into the job's terms. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "synth/job/internal.h"
#include "util/clock.h"

/* With more inputs than this, each gives up its buffers between rounds. */
#define FEW_INPUTS 32

static uint64_t interval_ns(const struct job *job)
{
    return (uint64_t)job->config->options.interval_ms * NS_PER_MS;
}

/* Any CPU of a package reads its counter, so the first stands for them all. */
static int32_t first_cpu_of_package(const struct machine *machine, int32_t cpu)
{
    for (int32_t first = 0; first < cpu; first++)
        if (machine_cpus_share(machine, LEVEL_DIE, first, cpu))
            return first;
    return cpu;
}

static struct reading translate(const struct job *job, const struct member *member,
                                struct reading reading)
{
    const struct input *input = member->input;
    const struct counter *own = &input->config.counters.items[reading.counter];
    reading.counter = input->counters.items[reading.counter];
    reading.scope = reading.scope == NO_INDEX ? member->scope : input->scopes.items[reading.scope];
    /* The unit of an energy counter differs from one CPU model to the next. */
    const double scale = job->config->counters.items[reading.counter].encoding.scale;
    if (own->encoding.scale != scale && scale > 0)
        reading.value = (uint64_t)fmin((double)reading.value * own->encoding.scale / scale, 0x1p63);
    if (own->encoding.per_package && member->leader)
        reading.cpu = first_cpu_of_package(&input->config.machine, reading.cpu);
    return reading;
}

/* Add it to an earlier one if that loses nothing. Returns false if it must be appended. */
static bool add_to_earlier(const struct job *job, struct member *member, const struct round *round,
                           const struct reading *reading)
{
    struct input *input = member->input;
    if (reading->not_counted || reading->running_ns != reading->enabled_ns)
        return false;
    const uint32_t key[] = {reading->counter, (uint32_t)reading->cpu, reading->scope,
                            reading->instance, reading->distribution != NO_INDEX};
    const uint32_t number = key_index_add(&input->keys, key, sizeof(key));
    if (number == input->key_readings.length) {
        *VEC_PUSH(&input->key_readings) = (uint32_t)member->pending.readings.length;
        return false;
    }
    struct reading *sum = &member->pending.readings.items[input->key_readings.items[number]];
    sum->value = job->config->counters.items[reading->counter].fold == FOLD_SUM
                     ? sum->value + reading->value
                     : MAX(sum->value, reading->value);
    sum->running_ns = sum->enabled_ns += reading->enabled_ns;
    if (reading->distribution != NO_INDEX)
        distribution_merge(&member->pending.distributions.items[sum->distribution],
                           &round->distributions.items[reading->distribution]);
    return true;
}

static void add_readings(const struct job *job, struct member *member, const struct round *round)
{
    /* No row stands for a CPU of several hosts, so a fleet of large ones need not fill memory. */
    const bool sums_cpus = job->facts.has_several_hosts && member->is_alone_on_host;
    const bool sums_intervals = member->interval_ms && !interval_ns(job);
    VEC_EACH (own, &round->readings) {
        const struct counter *counter = &member->input->config.counters.items[own->counter];
        if (!count_has_value(counter->status) && !own->not_counted)
            continue;
        struct reading reading = translate(job, member, *own);
        if (sums_cpus && counter->fold != FOLD_LEVEL)
            reading.cpu = ANY_CPU;
        if ((sums_cpus || sums_intervals) && add_to_earlier(job, member, round, &reading))
            continue;
        if (own->distribution != NO_INDEX)
            round_attach_distribution(&member->pending, &reading,
                                      &round->distributions.items[own->distribution]);
        *VEC_PUSH(&member->pending.readings) = reading;
    }
}

/* A command that only times a count of CPUs or processes is ended without loss. */
static void remark_on_exit(struct job *job, struct member *member, const struct run_exit *exit)
{
    const bool is_counted = member->input->config.target.kind == TARGET_COMMAND;
    if (exit->signal)
        job_fault(job, member, "killed by signal %d (%s), so the counts end there", exit->signal,
                  strsignal(exit->signal));
    else if (is_counted && (exit->timed_out || exit->was_interrupted))
        job_fault(job, member, "cut short by %s", exit->timed_out ? "--timeout" : "a signal");
    else if (exit->status)
        job_remark(job, member, NOTE_WARNING, "the command exited with status %d", exit->status);
}

/* --control may have cut an interval into several rounds, which make one again here. One that
 * spans several intervals belongs to the last. */
static void take_round(struct job *job, struct member *member, const struct round *round)
{
    struct round *pending = &member->pending;
    const uint64_t length = interval_ns(job);
    const uint64_t start_ns = round->time_ns - MIN(round->elapsed_ns, round->time_ns);
    member_adopt_changes(job, member);
    if (length && !round->hidden)
        member->turn.interval =
            MAX((int64_t)(start_ns / length), (int64_t)(round->time_ns / length) - 1) +
            member->shift;
    else if (length && member->progress == PENDING_NONE)
        member->turn.interval = HIDDEN_INTERVAL;
    add_readings(job, member, round);
    pending->elapsed_ns += round->elapsed_ns;
    pending->paused_ns += round->paused_ns;
    pending->time_ns = round->time_ns;
    pending->ends_run = round->ends_run;
    pending->has_usage = round->has_usage;
    pending->usage = round->usage;
    pending->has_exit = round->has_exit;
    pending->exit = round->exit;
    if (round->has_exit)
        remark_on_exit(job, member, &round->exit);
    const bool ends_interval = length && round->time_ns / length > start_ns / length;
    member->progress = round->ends_run || ends_interval ? PENDING_WHOLE : PENDING_PART;
}

/* Returns whether there may be more to read at once. */
static bool read_round(struct job *job, struct member *member)
{
    struct input *input = member->input;
    const struct round *round = input->first;
    struct error err;
    const int result = round ? 1 : recording_next(input->recording, &round, &err);
    input->first = NULL;
    if (result > 0)
        take_round(job, member, round);
    if (result > 0 || result == -EAGAIN)
        return result > 0;
    member_adopt_changes(job, member);
    if (result < 0)
        job_fault(job, member, "%s", err.what);
    if (member->progress == PENDING_PART)
        member->progress = PENDING_WHOLE;
    member_close(member);
    return false;
}

/* Only the end can follow the last run. A file is read to there at once, which frees its memory and
 * tells of any damage before the title is shown. */
static bool is_at_last_round(const struct member *member)
{
    return !member->is_pipe && member->pending.ends_run &&
           member->turn.run + 1 == (uint32_t)member->repeat;
}

void member_advance(struct job *job, struct member *member)
{
    if (!member->input || member->progress == PENDING_WHOLE)
        return;
    while (member->progress != PENDING_WHOLE && read_round(job, member))
        continue;
    if (member->input && is_at_last_round(member))
        read_round(job, member);
    member->arrived_ns = job->waited_ns;
    struct input *input = member->input;
    if (!input || member->progress != PENDING_WHOLE)
        return;
    key_index_free(&input->keys);
    VEC_FREE(&input->key_readings);
    if (job->all.length > FEW_INPUTS)
        recording_rest(input->recording,
                       (size_t)(member - job->all.items) < job->descriptor_budget);
}
