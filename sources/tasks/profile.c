#include "sources/tasks/profile.h"

#include <sys/param.h>

#include "util/text.h"

#define MOST_STEPS 2048

const char *profile_blocker_name(uint32_t blocker, char spare[SYSCALL_NAME_SIZE])
{
    if (blocker == BLOCKER_NO_SYSCALL || blocker == BLOCKER_OTHER)
        return blocker == BLOCKER_OTHER ? "(other syscalls)" : "(no syscall)";
    return syscall_label((enum syscall_abi)(blocker >> 16), (int32_t)(blocker & 0xffff), spare);
}

void profile_free(struct profile *profile)
{
    VEC_FREE(&profile->steps);
    VEC_FREE(&profile->threads);
    VEC_FREE(&profile->in_step);
}

/* Threads that were running before it keep their places, and what was last reported of them. */
void profile_begin_run(struct profile *profile, uint64_t now, bool of_command)
{
    const struct profile old = *profile;
    *profile = (struct profile){.sees_blockers = old.sees_blockers,
                                .origin_ns = now,
                                .now_ns = now,
                                .steps = old.steps,
                                .threads = old.threads,
                                .in_step = old.in_step,
                                .steps_per_entry = 1};
    profile->steps.length = profile->in_step.length = 0;
    if (of_command)
        profile->threads.length = 0;
    VEC_EACH (thread, &profile->threads) {
        const struct profile_thread kept = *thread;
        *thread = (struct profile_thread){0};
        memcpy(thread->reported, kept.reported, sizeof(kept.reported));
    }
}

static uint64_t since_start(const struct profile *profile, uint64_t ns)
{
    return ns > profile->origin_ns ? ns - profile->origin_ns : 0;
}

static void describe(const struct profile *profile, struct profile_thread *thread,
                     const struct task_report *report)
{
    uint64_t longest = 0;
    thread->tid = report->tid;
    thread->pid = report->pid;
    thread->process = report->process;
    memcpy(thread->comm, report->comm, TASK_NAME_SIZE);
    memcpy(thread->process_comm, report->process_comm, TASK_NAME_SIZE);
    thread->start_ns = since_start(profile, report->start_ns);
    thread->end_ns = since_start(profile, report->until_ns);
    thread->has_ended = report->state == TASK_ENDED;
    thread->blocker = BLOCKER_NO_SYSCALL;
    for (size_t i = 0; i < report->blockers_used; i++) {
        thread->blocker = report->blocked_ns[i] > longest ? report->blockers[i] : thread->blocker;
        longest = MAX(longest, report->blocked_ns[i]);
    }
}

void profile_take(struct profile *profile, uint32_t *index, const struct task_report *report,
                  bool is_on)
{
    if (*index == NO_INDEX) {
        *index = (uint32_t)profile->threads.length;
        VEC_PUSH(&profile->threads);
    }
    struct profile_thread *thread = &profile->threads.items[*index];
    uint64_t change[TASK_FIGURES];
    for (size_t i = 0; i < TASK_FIGURES; i++) {
        change[i] = report->figures[i] - MIN(report->figures[i], thread->reported[i]);
        thread->reported[i] += change[i];
    }
    if (!profile->sees_blockers)
        change[FIGURE_WAIT_IO] = report->was_uninterruptible ? change[FIGURE_BLOCKED] : 0;
    describe(profile, thread, report);
    for (size_t i = 0; is_on && i < TASK_FIGURES; i++)
        thread->step[i] += change[i];
    if (!thread->is_in_step)
        *VEC_PUSH(&profile->in_step) = *index;
    thread->is_in_step = true;
}

/* How likely it is that this thread's wait was for the world outside, rather than for another
 * thread of the target. */
static int independence(const struct profile_thread *thread)
{
    static const char *const passive[] = {"wait4", "waitid",      "waitpid",
                                          "futex", "futex_waitv", "vfork",
                                          "clone", "clone3",      "rt_sigsuspend"};
    char spare[SYSCALL_NAME_SIZE];
    const char *name = profile_blocker_name(thread->blocker, spare);
    for (size_t i = 0; i < ARRAY_SIZE(passive); i++)
        if (text_equal(name, passive[i]))
            return -1;
    return text_ends_with(name, "nanosleep");
}

/* A pipe's reader ends after its writer, parents wait for their children, and the threads of a pool
 * for their leader. */
static bool is_likelier_sleeper(const struct profile_thread *a, const struct profile_thread *b)
{
    if (independence(a) != independence(b))
        return independence(a) > independence(b);
    if (a->pid != b->pid && a->has_ended && b->has_ended)
        return a->end_ns < b->end_ns;
    if (a->pid != b->pid)
        return a->process > b->process;
    if ((a->step[FIGURE_SLEEPS] > 0) != (b->step[FIGURE_SLEEPS] > 0))
        return a->step[FIGURE_SLEEPS] > 0;
    return a->start_ns < b->start_ns;
}

static bool slept_enough(const struct profile *profile, const struct profile_thread *thread)
{
    return thread->blocked_ns - MIN(thread->blocked_ns, thread->ns[PART_ASLEEP]) >=
           profile->unblamed_ns / 2;
}

/* A sleep of the whole target is that of the thread whose waking ends it. */
static void blame_sleep(struct profile *profile)
{
    struct profile_thread *sleeper = NULL;
    VEC_EACH (index, &profile->in_step) {
        struct profile_thread *thread = &profile->threads.items[*index];
        const bool woke =
            thread->step[FIGURE_RUN] && (thread->step[FIGURE_BLOCKED] || thread->was_blocked);
        if (woke && slept_enough(profile, thread) &&
            (!sleeper || is_likelier_sleeper(thread, sleeper)))
            sleeper = thread;
    }
    if (sleeper) {
        sleeper->ns[PART_ASLEEP] += profile->unblamed_ns;
        profile->unblamed_ns = 0;
    }
}

static void add_step_to_thread(struct profile_thread *thread, const struct profile_step *sums,
                               uint64_t length, bool is_parallel)
{
    const uint64_t *step = thread->step;
    const uint64_t behind =
        MIN(step[FIGURE_BLOCKED] - MIN(step[FIGURE_BLOCKED], step[FIGURE_WAIT_IO]),
            sums->ns[PART_RUNNING] - step[FIGURE_RUN]);
    thread->ns[PART_RUNNING] += step[FIGURE_RUN];
    thread->ns[PART_CPU_WAIT] += step[FIGURE_WAIT_CPU];
    thread->ns[PART_IO] += step[FIGURE_WAIT_IO];
    thread->blocked_ns += step[FIGURE_BLOCKED];
    thread->sleeps += step[FIGURE_SLEEPS];
    thread->alone_ns += is_parallel ? 0 : step[FIGURE_RUN];
    thread->jostled_ns += step[FIGURE_SLEEPS] > 1 ? behind : 0;
    thread->maybe_behind_ns += behind;
    if (step[FIGURE_RUN] >= length / 10) {
        thread->behind_ns += thread->maybe_behind_ns;
        thread->maybe_behind_ns = 0;
    }
}

static void add_steps(struct profile_step *sum, const struct profile_step *later)
{
    sum->end_ns = later->end_ns;
    for (size_t part = 0; part < PART_ASLEEP; part++)
        sum->ns[part] += later->ns[part];
}

static void keep_step(struct profile *profile, const struct profile_step *step)
{
    if (!profile->steps_in_entry && profile->steps.length == MOST_STEPS) {
        struct profile_step *steps = profile->steps.items;
        for (size_t i = 0; i < MOST_STEPS / 2; i++) {
            steps[i] = steps[2 * i];
            add_steps(&steps[i], &steps[2 * i + 1]);
        }
        profile->steps.length /= 2;
        profile->steps_per_entry *= 2;
    }
    if (!profile->steps_in_entry)
        VEC_PUSH(&profile->steps);
    add_steps(&profile->steps.items[profile->steps.length - 1], step);
    profile->steps_in_entry = (profile->steps_in_entry + 1) % profile->steps_per_entry;
}

/* The target cannot have slept while any one of its threads was alive and not blocked. */
static uint64_t sum_step(const struct profile *profile, uint64_t length, struct profile_step *sums)
{
    uint64_t asleep = length;
    VEC_EACH (index, &profile->in_step) {
        const struct profile_thread *thread = &profile->threads.items[*index];
        sums->ns[PART_RUNNING] += thread->step[FIGURE_RUN];
        sums->ns[PART_CPU_WAIT] += thread->step[FIGURE_WAIT_CPU];
        sums->ns[PART_IO] += thread->step[FIGURE_WAIT_IO];
        const uint64_t from = MAX(thread->start_ns, sums->end_ns - MIN(sums->end_ns, length));
        const uint64_t to = thread->has_ended ? MIN(thread->end_ns, sums->end_ns) : sums->end_ns;
        asleep = MIN(asleep, thread->step[FIGURE_BLOCKED] + length - (to - MIN(to, from)));
    }
    const uint64_t active = sums->ns[PART_RUNNING] + sums->ns[PART_CPU_WAIT] + sums->ns[PART_IO];
    return active ? MIN(asleep, length - MIN(length, active)) : length;
}

static void judge_step(struct profile *profile, uint64_t length)
{
    struct profile_step sums = {.end_ns = since_start(profile, profile->now_ns)};
    const uint64_t asleep = sum_step(profile, length, &sums), busy = length - asleep;
    const uint64_t demand = sums.ns[PART_RUNNING] + sums.ns[PART_CPU_WAIT];
    const uint64_t active = MAX(demand + sums.ns[PART_IO], 1);
    const bool is_parallel = 2 * demand >= 3 * length;
    for (size_t part = 0; part < PART_ASLEEP; part++)
        profile->ns[part] += (uint64_t)((uint128_t)busy * sums.ns[part] / active);
    profile->ns[PART_ASLEEP] += asleep;
    profile->unblamed_ns += asleep;
    profile->elapsed_ns += length;
    *(is_parallel ? &profile->parallel_ns : &profile->serial_ns) += MIN(busy, demand);
    if (is_parallel)
        profile->parallel_until_ns = sums.end_ns;
    VEC_EACH (index, &profile->in_step)
        add_step_to_thread(&profile->threads.items[*index], &sums, length, is_parallel);
    blame_sleep(profile);
    keep_step(profile, &sums);
}

/* The time before a command's exec and after its exit is no sleep of its own. */
static uint64_t time_alive(const struct profile *profile, uint64_t length)
{
    const uint64_t end = since_start(profile, profile->now_ns);
    uint64_t first = end, last = 0;
    VEC_EACH (index, &profile->in_step) {
        const struct profile_thread *thread = &profile->threads.items[*index];
        first = MIN(first, thread->start_ns);
        last = MAX(last, thread->has_ended ? MIN(thread->end_ns, end) : end);
    }
    return last - MIN(last, MAX(first, end - MIN(end, length)));
}

void profile_end_step(struct profile *profile, uint64_t now, bool is_on)
{
    /* cstat may have had to wait for a CPU before it read the threads. */
    VEC_EACH (index, &profile->in_step)
        now = MAX(now, profile->origin_ns + profile->threads.items[*index].end_ns);
    const uint64_t length = now - MIN(now, profile->now_ns);
    profile->now_ns += length;
    if (!is_on && !profile->elapsed_ns)
        profile->origin_ns = profile->now_ns;
    else if (is_on && time_alive(profile, length))
        judge_step(profile, time_alive(profile, length));
    else
        keep_step(profile, &(struct profile_step){since_start(profile, now)});
    VEC_EACH (index, &profile->in_step) {
        struct profile_thread *thread = &profile->threads.items[*index];
        thread->was_blocked = thread->step[FIGURE_BLOCKED] > 0;
        memset(thread->step, 0, sizeof(thread->step));
        thread->is_in_step = false;
    }
    profile->in_step.length = 0;
}

/* No one woke from the last sleep, so it has an owner only if there is no choice. */
void profile_end_run(struct profile *profile)
{
    struct profile_thread *sleeper = NULL;
    size_t sleepers = 0;
    VEC_EACH (thread, &profile->threads) {
        if (!slept_enough(profile, thread))
            continue;
        sleeper = thread;
        sleepers++;
    }
    if (sleepers != 1)
        return;
    sleeper->ns[PART_ASLEEP] += profile->unblamed_ns;
    profile->unblamed_ns = 0;
}
