/* waiting.c - find the next tracee that has stopped or exited, at the least cost.
 *
 * Going back to the run loop's poll after each stop would double the cost of tracing, so the tracer
 * serves stops in bursts of a few milliseconds. Asking the kernel for any tracee would always find
 * the newest first, and takes time for each one. So those that stopped lately are asked in turn,
 * and now and then all are. If none has news, the tracer sleeps: among few in waitid(), which a
 * timer interrupts, and among many until a SIGCHLD names one. */
#include <sys/param.h>
#include <sys/wait.h>

#include "sources/ptrace/internal.h"
#include "util/clock.h"

#define TICK_SIGNAL (SIGRTMIN + 1)
/* Setting a timer is costly in a VM, so bursts are short only if the run has deadlines. */
#define SHORT_BURST_NS (2 * NS_PER_MS)
#define LONG_BURST_NS (10 * NS_PER_MS)
#define FEW_TRACEES 128
/* Roughly what each tracee adds to a look at all of them. */
#define SCAN_NS_PER_TRACEE UINT64_C(100)
#define SCANS_PER_BURST 20
/* A tracee leaves the rota after this many turns without news. */
#define CHANCES 8
/* All join the rota after this many stops, and one more for each tracee. */
#define STOPS_BEFORE_SWEEP 32
/* If this many looks at all have found a stop that no signal named, there may be a crowd. */
#define FINDS_BEFORE_SWEEP 4

static volatile sig_atomic_t has_ticked;

static void on_tick(int signal_number)
{
    has_ticked = true;
}

void waiting_open(struct waiting *waiting, const struct perf_stat_config *config)
{
    const bool has_deadlines = !config_counts_whole_runs(config) || config->options.timeout_ms ||
                               config->tracer->stops_at_exits;
    waiting->burst_ns = has_deadlines ? SHORT_BURST_NS : LONG_BURST_NS;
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
    VEC_FREE(&waiting->rota);
}

/* It repeats, as a tick may come just before the wait that it should end. */
static void set_ticking(struct waiting *waiting, bool on)
{
    const struct timespec tick = {.tv_nsec = on ? (long)waiting->burst_ns : 0};
    if (waiting->has_timer && waiting->is_ticking != on)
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

static void add_to_rota(struct waiting *waiting, struct tracee *tracee, uint8_t chances)
{
    if (!tracee->chances)
        *VEC_PUSH(&waiting->rota) = tracee->tid;
    tracee->chances = MAX(tracee->chances, chances);
}

void waiting_expect(struct waiting *waiting, struct tracee *tracee)
{
    add_to_rota(waiting, tracee, CHANCES);
}

static void sweep(struct tracer *tracer)
{
    AUTO(pid_list_free) pid_list tids = tracees_list(tracer);
    VEC_EACH (tid, &tids)
        add_to_rota(&tracer->waiting, tracees_find(tracer, *tid), 1);
    tracer->waiting.stops = 0;
}

static bool ask_in_turn(struct tracer *tracer, siginfo_t *info)
{
    struct waiting *waiting = &tracer->waiting;
    pid_list *rota = &waiting->rota;
    for (size_t left = rota->length; left; left--) {
        const size_t turn = waiting->turn % rota->length;
        waiting->turn = turn + 1;
        if (peek(rota->items[turn], WNOHANG, info))
            return true;
        struct tracee *tracee = tracees_find(tracer, rota->items[turn]);
        if (!tracee || !tracee->chances || !--tracee->chances)
            rota->items[waiting->turn = turn] = rota->items[--rota->length];
    }
    return false;
}

/* These signals merge, so one that is missed costs the wait for a look at all. */
static bool await_named(struct tracer *tracer, siginfo_t *info)
{
    const struct timespec patience = {.tv_nsec = (long)(tracer->tracee_count * SCAN_NS_PER_TRACEE)};
    siginfo_t named;
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    set_ticking(&tracer->waiting, false);
    while (sigtimedwait(&child, &named, &patience) >= 0)
        if (peek(named.si_pid, WNOHANG, info) || ask_in_turn(tracer, info))
            return true;
    return false;
}

static bool look_at_all(struct tracer *tracer, siginfo_t *info)
{
    if (!peek(0, WNOHANG, info))
        return false;
    if (tracer->tracee_count > FEW_TRACEES && ++tracer->waiting.finds % FINDS_BEFORE_SWEEP == 0)
        sweep(tracer);
    return true;
}

static bool burst_is_over(struct tracer *tracer)
{
    struct waiting *waiting = &tracer->waiting;
    if (tracer->tracee_count <= FEW_TRACEES) {
        set_ticking(waiting, true);
        return has_ticked || !waiting->has_timer;
    }
    const uint64_t now = clock_now_ns();
    if (!waiting->burst_end_ns)
        waiting->burst_end_ns =
            now + waiting->burst_ns + SCANS_PER_BURST * SCAN_NS_PER_TRACEE * tracer->tracee_count;
    return now >= waiting->burst_end_ns;
}

static bool continue_burst(struct tracer *tracer, siginfo_t *info)
{
    const uint32_t count = tracer->tracee_count;
    if (burst_is_over(tracer))
        return false;
    if (count > 1 && ++tracer->waiting.stops > STOPS_BEFORE_SWEEP + count)
        sweep(tracer);
    if ((count > 1 || tracer->waiting.rota.length > 1) && ask_in_turn(tracer, info))
        return true;
    return count <= FEW_TRACEES ? peek(0, 0, info)
                                : await_named(tracer, info) || look_at_all(tracer, info);
}

bool waiting_next(struct tracer *tracer, bool after_stop, siginfo_t *info)
{
    if (after_stop ? continue_burst(tracer, info) : look_at_all(tracer, info))
        return true;
    tracer->waiting.burst_end_ns = 0;
    has_ticked = false;
    if (after_stop)
        raise(SIGCHLD); /* the run loop is to come back for what the burst has left */
    return false;
}

void waiting_pause(struct waiting *waiting)
{
    set_ticking(waiting, false);
}
