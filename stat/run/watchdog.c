/* watchdog.c - keep signals and --timeout working while a reader does not take cstat's output.
 *
 * The run loop takes signals through a descriptor, so a write that blocks would hold them all up.
 * A timer's handler therefore stands in for the loop, but only while that is stuck in a write, when
 * it touches none of the state that the handler does. */
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>

#include "stat/run/internal.h"
#include "util/clock.h"
#include "util/file.h"

#define WATCHDOG_SIGNAL SIGRTMIN
#define TICK_NS (100 * NS_PER_MS)
/* After a signal, an output that takes nothing for this many ticks is given up. */
#define PATIENCE_TICKS 20

static struct watchdog {
    struct runner *runner; /* NULL while there is no timer */
    timer_t timer;
    struct workload *volatile workload; /* NULL after the runs */
    volatile uint64_t timeout_ns;
    volatile uint32_t waits; /* of the loop */
    uint32_t seen_waits, stuck_ticks;
    sig_atomic_t seen_steps;
} watchdog;

/* The descriptor that cstat waits to write to, or -1. Messages go to stderr through stdio. */
static int stuck_descriptor(void)
{
    struct pollfd output = {.fd = file_writing.fd >= 0 ? file_writing.fd : STDERR_FILENO,
                            .events = POLLOUT};
    const bool has_waited = watchdog.seen_waits != watchdog.waits;
    watchdog.seen_waits = watchdog.waits;
    return !has_waited && poll(&output, 1, 0) == 0 ? output.fd : -1;
}

/* From here on the output fails as a closed pipe does, and the others are finished as usual. */
static void give_up_on(int fd)
{
    int ends[2];
    if (pipe(ends) < 0)
        return;
    dup2(ends[1], fd);
    close(ends[0]);
    close(ends[1]);
}

static bool has_exited(const struct workload *workload)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)workload->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           info.si_pid && info.si_code != CLD_TRAPPED;
}

/* The tracer is stuck too, so a command that is to end would wait at its next stop. */
static void release_from_ptrace(const struct workload *workload)
{
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)workload->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 ||
        info.si_code != CLD_TRAPPED)
        return;
    const bool is_signal = info.si_status < NSIG && info.si_status != SIGTRAP;
    ptrace(PTRACE_DETACH, workload->pid, NULL, is_signal ? (long)info.si_status : 0L);
}

static void look_after(struct workload *workload, struct arrived_signals arrived)
{
    const uint64_t now = clock_now_ns();
    if (has_exited(workload)) {
        workload->ended_unseen = true;
        return;
    }
    workload->exit.was_interrupted |= arrived.interrupt != 0;
    if (arrived.forward)
        workload_signal(workload, arrived.interrupt);
    if (now >= watchdog.timeout_ns && !workload->was_ended && workload_signal(workload, SIGTERM)) {
        workload->was_ended = workload->exit.timed_out = true;
        workload->kill_at_ns = now + WORKLOAD_GRACE_NS;
    }
    workload_kill_if_due(workload, now);
    workload->was_held_up |= workload->runner->sources.waiter != NULL;
    if (workload->was_ended || workload->exit.was_interrupted)
        release_from_ptrace(workload);
}

static void stand_in(int fd)
{
    struct runner *runner = watchdog.runner;
    struct workload *workload = watchdog.workload;
    const struct arrived_signals arrived = runner_take_signals(runner);
    if (arrived.interrupt)
        runner->outcome.interrupt = arrived.interrupt;
    if (arrived.child || arrived.interrupt)
        raise(SIGCHLD); /* so that the loop does not sleep through what was taken */
    if (workload && workload->is_alive && workload->pid)
        look_after(workload, arrived);
    const bool has_moved = watchdog.seen_steps != file_writing.steps;
    watchdog.seen_steps = file_writing.steps;
    watchdog.stuck_ticks = runner->outcome.interrupt && !has_moved ? watchdog.stuck_ticks + 1 : 0;
    if (watchdog.stuck_ticks >= PATIENCE_TICKS)
        give_up_on(fd);
}

static void on_tick(int signal_number)
{
    const int saved = errno, fd = stuck_descriptor();
    if (fd >= 0)
        stand_in(fd);
    errno = saved;
}

static void set_ticking(bool on)
{
    const struct timespec tick = {.tv_nsec = on ? TICK_NS : 0};
    if (watchdog.runner)
        timer_settime(watchdog.timer, 0, &(struct itimerspec){tick, tick}, NULL);
}

void watchdog_open(struct runner *runner)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = WATCHDOG_SIGNAL};
    sigset_t own;
    watchdog_close(watchdog.runner);
    sigemptyset(&own);
    sigaddset(&own, WATCHDOG_SIGNAL);
    sigaction(WATCHDOG_SIGNAL, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART},
              NULL);
    sigprocmask(SIG_UNBLOCK, &own, NULL);
    if (timer_create(CLOCK_MONOTONIC, &event, &watchdog.timer) == 0)
        watchdog.runner = runner;
}

void watchdog_close(const struct runner *runner)
{
    if (!runner || runner != watchdog.runner)
        return;
    timer_delete(watchdog.timer);
    watchdog = (struct watchdog){0};
}

void watchdog_start(struct workload *workload)
{
    watchdog.timeout_ns = UINT64_MAX;
    watchdog.workload = workload;
    watchdog.waits++;
    set_ticking(true);
}

void watchdog_stop(void)
{
    set_ticking(false);
    watchdog.workload = NULL;
}

void watchdog_set_timeout(uint64_t timeout_ns)
{
    watchdog.timeout_ns = timeout_ns;
}

/* A tick stays pending meanwhile, so the timer does not wake a cstat that has nothing to do. */
int watchdog_poll(struct pollfd *polled, size_t count, const struct timespec *timeout)
{
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    sigaddset(&mask, WATCHDOG_SIGNAL);
    watchdog.waits++;
    const int ready = ppoll(polled, count, timeout, &mask);
    watchdog.waits++;
    return ready;
}
