/* waiting.c - find the next tracee that has stopped or exited, at the least cost.
 *
 * Going back to the run loop's poll after each stop would double the cost of tracing, so the tracer
 * serves stops in bursts of a few milliseconds. Among few tracees it blocks in waitid(), which a
 * timer interrupts. That call looks at every tracee, so among many it asks only about the one that
 * SIGCHLD names. Those signals merge, so it also asks about the latest few, and about all when
 * nothing else happens. */
#include <sys/wait.h>

#include "sources/ptrace/internal.h"

#include "util/clock.h"

#define TICK_SIGNAL (SIGRTMIN + 1)
#define BURST_NS (2 * NS_PER_MS)
#define FEW_TRACEES 128
/* Roughly what each tracee adds to a look at all of them. */
#define SCAN_NS_PER_TRACEE UINT64_C(100)
#define SCANS_PER_BURST 20
/* If this many looks at all have found a stop that no signal named, there may be a crowd. */
#define FINDS_BEFORE_SWEEP 4

static volatile sig_atomic_t has_ticked;

static void on_tick(int signal_number)
{
    has_ticked = true;
}

void waiting_open(struct waiting *waiting)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = TICK_SIGNAL};
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, TICK_SIGNAL);
    sigaction(TICK_SIGNAL, &(struct sigaction){.sa_handler = on_tick}, NULL);
    sigprocmask(SIG_UNBLOCK, &own, NULL);
    waiting->has_timer = timer_create(CLOCK_MONOTONIC, &event, &waiting->timer) == 0;
}

void waiting_close(struct waiting *waiting)
{
    if (waiting->has_timer)
        timer_delete(waiting->timer);
    VEC_FREE(&waiting->suspects);
}

/* It repeats, as a tick may come just before the wait that it should end. */
static void set_ticking(struct waiting *waiting, bool on)
{
    const struct timespec tick = {.tv_nsec = on ? (long)BURST_NS : 0};
    if (waiting->is_ticking != on)
        timer_settime(waiting->timer, 0, &(struct itimerspec){tick, tick}, NULL);
    waiting->is_ticking = on;
}

/* The news stays where it is. A tracee's stop is reported even without WSTOPPED. */
static bool peek(pid_t tid, int flags, siginfo_t *info)
{
    info->si_pid = 0;
    return waitid(tid ? P_PID : P_ALL, (id_t)tid, info, WEXITED | WNOWAIT | __WALL | flags) == 0 &&
           info->si_pid;
}

static bool await_any(struct waiting *waiting, siginfo_t *info)
{
    if (!waiting->has_timer || has_ticked)
        return false;
    set_ticking(waiting, true);
    return peek(0, 0, info);
}

static bool ask_suspects(struct waiting *waiting, siginfo_t *info)
{
    while (waiting->suspects.length)
        if (peek(waiting->suspects.items[--waiting->suspects.length], WNOHANG, info))
            return true;
    return false;
}

static bool await_named(struct waiting *waiting, uint32_t tracees, siginfo_t *info)
{
    const struct timespec patience = {.tv_nsec = (long)(tracees * SCAN_NS_PER_TRACEE)};
    siginfo_t signal_info;
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    set_ticking(waiting, false);
    while (!ask_suspects(waiting, info)) {
        if (sigtimedwait(&child, &signal_info, &patience) < 0)
            return false;
        for (size_t i = 0; i < ARRAY_SIZE(waiting->latest); i++)
            if (waiting->latest[i] && waiting->latest[i] != signal_info.si_pid)
                *VEC_PUSH(&waiting->suspects) = waiting->latest[i];
        *VEC_PUSH(&waiting->suspects) = signal_info.si_pid;
    }
    return true;
}

static bool look_at_all(struct tracer *tracer, siginfo_t *info)
{
    struct waiting *waiting = &tracer->waiting;
    if (!peek(0, WNOHANG, info))
        return false;
    if (tracer->tracee_count > FEW_TRACEES && ++waiting->finds % FINDS_BEFORE_SWEEP == 0) {
        VEC_FREE(&waiting->suspects);
        waiting->suspects = tracees_list(tracer);
    }
    return true;
}

void waiting_expect(struct waiting *waiting, pid_t tid)
{
    for (size_t i = 0; i < ARRAY_SIZE(waiting->latest); i++)
        if (waiting->latest[i] == tid)
            return;
    waiting->latest[waiting->expected++ % ARRAY_SIZE(waiting->latest)] = tid;
}

static bool continue_burst(struct tracer *tracer, siginfo_t *info)
{
    struct waiting *waiting = &tracer->waiting;
    if (tracer->tracee_count <= FEW_TRACEES)
        return await_any(waiting, info);
    const uint64_t now = clock_now_ns();
    if (!waiting->burst_end_ns)
        waiting->burst_end_ns =
            now + BURST_NS + SCANS_PER_BURST * SCAN_NS_PER_TRACEE * tracer->tracee_count;
    if (now >= waiting->burst_end_ns)
        return false;
    return await_named(waiting, tracer->tracee_count, info) || look_at_all(tracer, info);
}

bool waiting_next(struct tracer *tracer, bool after_stop, siginfo_t *info)
{
    struct waiting *waiting = &tracer->waiting;
    if (after_stop ? continue_burst(tracer, info)
                   : ask_suspects(waiting, info) || look_at_all(tracer, info))
        return true;
    waiting->burst_end_ns = 0;
    has_ticked = false;
    if (after_stop)
        raise(SIGCHLD); /* the run loop is to come back for what the burst has left */
    return false;
}

void waiting_pause(struct waiting *waiting)
{
    set_ticking(waiting, false);
}
