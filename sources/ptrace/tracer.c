#include "sources/ptrace/tracer.h"

#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "sources/ptrace/internal.h"
#include "util/clock.h"

#define SYSCALL_STOP (SIGTRAP | 0x80)
/* A thread in an uninterruptible sleep is let go when it wakes, or when cstat exits. */
#define RELEASE_PATIENCE_NS NS_PER_SECOND
#define FILTER_WARNING                                                                             \
    "processes of the command live on with its seccomp filter, which from now on makes the "       \
    "chosen syscalls fail with ENOSYS"

static pid_t event_message(const struct tracee *tracee)
{
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, tracee->tid, NULL, &message);
    return (pid_t)message;
}

/* A thread that execs takes the place of its leader, whose death is not reported. */
static struct tracee *on_exec(struct tracer *tracer, struct tracee *leader)
{
    struct tracee *tracee = tracees_find(tracer, event_message(leader));
    if (!tracee)
        tracee = leader;
    if (tracee != leader) {
        tracee_on_death(leader, &tracer->observers);
        tracees_replace(tracer, leader, tracee);
    }
    tracees_identify(tracer, tracee);
    if (tracee->is_armed)
        tracee_begin_exec(tracee, tracer->attached_at_ns);
    tracee->is_armed = false;
    tracee->handlers = 0;
    if (tracer->stops_at_calls)
        distortion_check_privilege(tracer->config, tracee->tid);
    return tracee;
}

static void tell_of_life(const struct tracer *tracer, const struct traced_life *life)
{
    VEC_EACH (observer, &tracer->observers.all)
        if (observer->on_life)
            observer->on_life(observer->context, life);
}

/* Without syscalls to follow, nothing more is wanted of a thread once it exits. */
static void follow_life(struct tracer *tracer, struct tracee *tracee, int event, pid_t former_tid)
{
    struct traced_life life = {event == PTRACE_EVENT_EXIT ? LIFE_EXIT : LIFE_STOP, tracee->tid,
                               tracee->pid, former_tid};
    if (tracee->is_armed || tracee->is_released)
        return;
    if (event == PTRACE_EVENT_EXEC && !tracer->stops_at_calls)
        life.reason = aside_reason(tracer, tracee->tid);
    if (life.reason)
        life.event = LIFE_LET_GO;
    tell_of_life(tracer, &life);
    tracee->is_released = life.event != LIFE_STOP && !tracer->stops_at_calls;
    if (tracee->is_released && tracee->tid == tracer->command)
        job_control_hold(false);
}

static void stay_stopped(struct tracer *tracer, struct tracee *tracee, int signal_number)
{
    tracee_on_signal(tracee, &tracer->observers, signal_number);
    ptrace(PTRACE_LISTEN, tracee->tid, NULL, NULL);
    if (tracee->pid == tracer->command) {
        job_control_hold(false);
        job_control_hold(true);
    }
}

static bool is_birth(int event)
{
    return event == PTRACE_EVENT_CLONE || event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK;
}

/* A child may have come, exited and been let go before its parent's stop is seen. */
static bool is_traced(const struct tracer *tracer, pid_t tid)
{
    siginfo_t info;
    return tracer->stops_at_calls ||
           waitid(P_PID, (id_t)tid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

static void on_birth(struct tracer *tracer, const struct tracee *parent)
{
    const pid_t tid = event_message(parent);
    if (!tid || !is_traced(tracer, tid))
        return;
    struct tracee *child = tracees_find_or_add(tracer, tid);
    child->is_released |= parent->is_released;
    waiting_expect(&tracer->waiting, child);
}

/* Under a filter: a chosen call's return, and the sigreturn that may turn its result into EINTR. */
static bool must_step(const struct tracer *tracer, const struct tracee *tracee)
{
    if (tracee->is_armed || !tracer->stops_at_calls)
        return false;
    return !tracer->is_filtered || tracee->in_call || tracee->handlers;
}

static void on_stop(struct tracer *tracer, pid_t tid, int status)
{
    struct tracee *tracee = tracer->last = tracees_find_or_add(tracer, tid);
    const int event = status >> 16, signal_number = WSTOPSIG(status);
    const long delivered = event || signal_number == SYSCALL_STOP ? 0 : signal_number;
    attach_note_first_stop(tracer, tracee);
    if (is_birth(event))
        on_birth(tracer, tracee);
    const pid_t former_tid = event == PTRACE_EVENT_EXEC ? event_message(tracee) : tid;
    if (event == PTRACE_EVENT_EXEC)
        tracee = on_exec(tracer, tracee);
    follow_life(tracer, tracee, event, former_tid);
    if (tracee->is_released) {
        ptrace(PTRACE_DETACH, tid, NULL, delivered);
        tracees_forget(tracer, tracee);
        return;
    }
    if (event == PTRACE_EVENT_STOP && signal_number != SIGTRAP) {
        stay_stopped(tracer, tracee, signal_number);
        return;
    }
    const bool is_at_call =
        signal_number == SYSCALL_STOP || (event == PTRACE_EVENT_SECCOMP && !tracee->is_armed);
    if (is_at_call)
        tracee_on_syscall_stop(tracee, &tracer->observers);
    else if (delivered && !tracer->stops_at_calls)
        aside_check_signal(tracer, tracee, signal_number);
    else if (delivered)
        tracee_on_signal(tracee, &tracer->observers, signal_number);
    if (is_at_call && tracee->in_call && !tracee->call.returned)
        distortion_check_clone(tracer->config, &tracee->call);
    ptrace(must_step(tracer, tracee) ? PTRACE_SYSCALL : PTRACE_CONT, tid, NULL, delivered);
    waiting_expect(&tracer->waiting, tracee);
}

/* A tracee's death is reported to its tracer and then to its parent, which gets its resource usage.
 * Only where cstat is that parent does the total of cstat's children grow. */
static bool was_own_child(struct tracer *tracer)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    const uint64_t before = tracer->reaped_work;
    tracer->reaped_work = (uint64_t)usage.ru_nvcsw + (uint64_t)usage.ru_minflt;
    return tracer->reaped_work != before;
}

static bool take_status(struct tracer *tracer, pid_t pid, int status)
{
    if (WIFSTOPPED(status)) {
        on_stop(tracer, pid, status);
        return true;
    }
    struct tracee *tracee = tracees_find(tracer, pid);
    if (tracee && !tracee->is_released) {
        tracee_on_death(tracee, &tracer->observers);
        tell_of_life(tracer, &(struct traced_life){LIFE_DEATH, pid, tracee->pid, pid});
    }
    if (tracee)
        tracees_forget(tracer, tracee);
    return !was_own_child(tracer);
}

/* Returns false for the exit of a process, which is the run loop's business. A thread's is not,
 * and asking for its resource usage would sum that of all its siblings. */
static bool serve(struct tracer *tracer, const siginfo_t *info)
{
    const pid_t tid = info->si_pid;
    int status = 0;
    if (info->si_code == CLD_TRAPPED && info->si_status == SYSCALL_STOP) {
        on_stop(tracer, tid, SYSCALL_STOP << 8); /* resuming it is enough to take this news */
        return true;
    }
    const struct tracee *tracee = tracees_find(tracer, tid);
    const bool is_thread = tracee && tracee->pid && tracee->pid != tid && tid != tracer->command;
    if (info->si_code != CLD_TRAPPED && !is_thread)
        return false;
    if (waitpid(tid, &status, WNOHANG | __WALL) > 0)
        take_status(tracer, tid, status);
    return true;
}

/* Detaching */

/* Returns whether any tracee that will stop has yet to do so. */
static bool release_stopped(struct tracer *tracer)
{
    AUTO(pid_list_free) pid_list tids = tracees_list(tracer);
    bool remain = false;
    VEC_EACH (tid, &tids) {
        int status = 0;
        const pid_t result = waitpid(*tid, &status, WNOHANG | __WALL);
        struct tracee *tracee = tracees_find(tracer, *tid);
        if (result > 0)
            take_status(tracer, *tid, status);
        else if (result < 0 && tracee)
            tracees_forget(tracer, tracee);
        remain |= result > 0 || (result == 0 && tracee && !tracee->is_exiting);
    }
    return remain;
}

static void release_all(struct tracer *tracer)
{
    AUTO(pid_list_free) pid_list tids = tracees_list(tracer);
    const uint64_t deadline = clock_now_ns() + RELEASE_PATIENCE_NS;
    VEC_EACH (tid, &tids) {
        tracees_find(tracer, *tid)->is_released = true;
        ptrace(PTRACE_INTERRUPT, *tid, NULL, NULL);
    }
    while (release_stopped(tracer) && clock_now_ns() < deadline)
        usleep(200);
}

/* The source */

int tracer_observe(struct perf_stat_config *config, const struct tracer_observer *observer,
                   struct error *err)
{
    if (config->target.kind == TARGET_CPUS || config->target.kind == TARGET_ALL_THREADS)
        return error_set(err, ENOTSUP, "ptrace follows a command, -p or -t, and not whole CPUs");
    if (observer->chosen && (config->target.kind != TARGET_COMMAND || !config->options.inherit))
        return error_set(
            err, ENOTSUP,
            "--syscall-collector seccomp follows a command with all that it starts, and so not %s",
            config->target.kind == TARGET_COMMAND ? "under -i" : "-p or -t");
    if (!config->tracer)
        config->tracer = xcalloc(1, sizeof(struct tracer));
    config->tracer->is_filtered |= observer->chosen != NULL;
    if (observer->chosen)
        filter_choose(&config->tracer->chosen, observer->chosen, observer->needs_names);
    config->tracer->config = config;
    config->tracer->stops_at_calls |= observer->on_entry || observer->on_exit;
    config->tracer->stops_at_exits |= observer->on_life != NULL;
    *VEC_PUSH(&config->tracer->observers.all) = *observer;
    return 0;
}

void tracer_enable(struct perf_stat_config *config, bool on)
{
    config->tracer->observers.enabled = on;
}

void tracer_each_pending(const struct perf_stat_config *config,
                         void (*visit)(void *context, const struct traced_call *call),
                         void *context)
{
    AUTO(pid_list_free) pid_list tids = tracees_list(config->tracer);
    VEC_EACH (tid, &tids) {
        const struct tracee *tracee = tracees_find(config->tracer, *tid);
        if (tracee->in_call && !tracee->is_released)
            visit(context, &tracee->call);
    }
}

void tracer_free(struct perf_stat_config *config)
{
    struct tracer *tracer = config->tracer;
    if (!tracer)
        return;
    waiting_close(&tracer->waiting);
    tdestroy(tracer->tracees, free);
    VEC_FREE(&tracer->observers.all);
    key_index_free(&tracer->programs);
    VEC_FREE(&tracer->verdicts);
    free(tracer);
    config->tracer = NULL;
}

static int tracer_open(struct source *source, struct error *err)
{
    struct perf_stat_config *config = source->config;
    source->state = config->tracer;
    if (!source->state)
        return 0;
    source->needs_held_child = config->target.kind == TARGET_COMMAND;
    source->waits_for_children = true;
    waiting_open(&config->tracer->waiting, config);
    if (config->tracer->stops_at_calls) {
        distortion_mark_counters(config);
        cpu_time_take_over(config->tracer);
    }
    if (config->tracer->is_filtered) {
        filter_compile(&config->tracer->chosen, &source->filter);
        config->options.wait_descendants = true; /* without a tracer, the chosen calls fail */
    }
    return 0;
}

static void tracer_close(struct source *source)
{
    tracer_free(source->config);
}

static int tracer_attach(struct source *source, pid_t pid, struct error *err)
{
    struct tracer *tracer = source->state;
    if (!tracer)
        return 0;
    tracer->is_running = true;
    tracer->ended_cpu_ns = 0;
    tracer->observers.enabled = config_starts_at_exec(source->config);
    was_own_child(tracer);
    if (source->config->target.kind != TARGET_COMMAND)
        return attach_to_target(tracer, err);
    const int code = attach_seize(tracer, pid);
    if (code)
        return attach_explain_refusal(pid, code, err);
    tracees_find_or_add(tracer, pid)->is_armed = true;
    tracer->command = pid;
    tracer->attached_at_ns = clock_now_ns();
    job_control_hold(true);
    return 0;
}

static void tracer_detach(struct source *source)
{
    struct tracer *tracer = source->state;
    if (!tracer)
        return;
    tracer->is_running = tracer->observers.enabled = false;
    /* A run that fails has no last round, and perhaps no output left to carry a note. */
    if (tracer->is_filtered && tracer->tracee_count && !tracer->has_told_of_filter)
        fputs("cstat: " FILTER_WARNING "\n", stderr);
    release_all(tracer);
    if (tracer->command)
        job_control_drop();
    tracer->command = 0;
}

static int tracer_switch(struct source *source, uint32_t counter, bool on, struct error *err)
{
    if (source->state)
        tracer_enable(source->config, on);
    return 0;
}

static int tracer_read(struct source *source, struct round *round, struct error *err)
{
    struct tracer *tracer = source->state;
    if (tracer && tracer->counts_cpu_time)
        cpu_time_read(tracer, round);
    if (tracer && tracer->is_filtered && round->has_exit && tracer->tracee_count) {
        note_alert(&source->config->notes, FILTER_WARNING);
        tracer->has_told_of_filter = true;
    }
    return 0;
}

static pid_t tracer_wait(struct source *source, int *status, struct rusage *usage)
{
    struct tracer *tracer = source->state;
    siginfo_t info;
    bool has_news = waiting_next(tracer, false, &info);
    while (has_news && serve(tracer, &info))
        has_news = waiting_next(tracer, true, &info);
    waiting_pause(&tracer->waiting);
    if (!has_news)
        return 0;
    cpu_time_add_zombie(tracer, info.si_pid);
    return wait4(info.si_pid, status, WNOHANG | __WALL, usage);
}

static bool tracer_on_wait(struct source *source, pid_t pid, int status)
{
    return source->state && take_status(source->state, pid, status);
}

const struct source_ops tracer_source = {
    .name = "ptrace",
    .needs_no_counter = true,
    .open = tracer_open,
    .close = tracer_close,
    .attach = tracer_attach,
    .detach = tracer_detach,
    .enable = tracer_switch,
    .read = tracer_read,
    .wait = tracer_wait,
    .on_wait = tracer_on_wait,
};
