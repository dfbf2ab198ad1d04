#include "stat/run/signals.h"

#include <sys/signalfd.h>

#include "stat/run/launcher.h"

/* These count even if ignored at the start, as SIGINT is in a script's background job. */
static const int always_taken[] = {SIGINT, SIGTERM, SIGALRM, SIGCHLD, LAUNCHER_EXIT_SIGNAL};
/* These do not: nohup must keep working. */
static const int taken_unless_ignored[] = {SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU};
static const int user_signals[] = {SIGUSR1, SIGUSR2};

int signals_open(bool relays, struct error *err)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < ARRAY_SIZE(always_taken); i++)
        sigaddset(&set, always_taken[i]);
    for (size_t i = 0; i < ARRAY_SIZE(taken_unless_ignored); i++) {
        struct sigaction action;
        if (sigaction(taken_unless_ignored[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, taken_unless_ignored[i]);
    }
    for (size_t i = 0; relays && i < ARRAY_SIZE(user_signals); i++)
        sigaddset(&set, user_signals[i]);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, the kernel throws exit statuses away */
    sigprocmask(SIG_BLOCK, &set, NULL);
    const int fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    return fd < 0 ? error_system(err, errno, "cannot make a descriptor for signals") : fd;
}

struct arrived_signals signals_take(int fd, bool relays)
{
    struct arrived_signals arrived = {0};
    struct signalfd_siginfo infos[ARRAY_SIZE(always_taken) + ARRAY_SIZE(taken_unless_ignored)];
    const ssize_t size = read(fd, infos, sizeof(infos));
    for (ssize_t i = 0; i < size / (ssize_t)sizeof(infos[0]); i++) {
        const int number = (int)infos[i].ssi_signo;
        if (number == SIGCHLD || number == LAUNCHER_EXIT_SIGNAL) {
            arrived.child = true;
            continue;
        }
        if (relays && (number == SIGUSR1 || number == SIGUSR2)) {
            arrived.for_command[number == SIGUSR2] = number;
            continue;
        }
        const bool from_keyboard =
            infos[i].ssi_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
        arrived.interrupt = number;
        arrived.forward = !from_keyboard;
    }
    return arrived;
}

void signals_die_by(int signal_number)
{
    if (signal_number == SIGQUIT || signal_number == SIGXCPU)
        return; /* a core dump of cstat would help no one */
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal_number);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}
