/* signals.h - take the signals that end or concern a run through a descriptor. */
#pragma once

#include "util/error.h"

struct arrived_signals {
    bool child;         /* a child has changed state */
    int interrupt;      /* the signal that asks cstat to stop, or 0 */
    int for_command[2]; /* SIGUSR1 and SIGUSR2, or 0 */
    bool forward;       /* the command has not had it from the terminal */
};

/* Block the signals and return their descriptor. Start the launcher first. If cstat `relays`,
 * SIGUSR1 and SIGUSR2 are for the command alone; otherwise they interrupt, as the others do. */
int signals_open(bool relays, struct error *err);

/* Take what has arrived, without waiting. */
struct arrived_signals signals_take(int fd, bool relays);

/* End cstat by a signal, so that a calling shell stops its loop too. */
void signals_die_by(int signal_number);
