/* job_control.c - Ctrl-Z reaches cstat too, but a traced command gets its signal only through
 * cstat. So cstat holds its own back until the command has stopped. */
#include <signal.h>

#include "sources/ptrace/internal.h"

static sigset_t terminal_stops(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTSTP);
    return set;
}

void job_control_hold(bool hold)
{
    const sigset_t set = terminal_stops();
    sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

/* One that the command has not acted on does not stop cstat either. */
void job_control_drop(void)
{
    const sigset_t set = terminal_stops();
    sigtimedwait(&set, NULL, &(struct timespec){0});
    job_control_hold(false);
}
