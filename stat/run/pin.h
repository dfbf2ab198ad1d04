/* pin.h - keep the counted commands on the CPUs of --pin.
 * It is the launcher that is pinned, so a command starts there and no move is counted. */
#pragma once

#include <sched.h>
#include <sys/types.h>

#include "util/error.h"

/* All zeros pins nothing. */
struct pin {
    pid_t launcher;
    cpu_set_t *chosen, *original;
    bool is_on;
};

/* Pin the launcher. Fails unless the kernel grants every CPU of the list. */
int pin_open(struct pin *pin, pid_t launcher, const char *list, struct error *err);
/* Hooks run with the pin off. */
int pin_switch(struct pin *pin, bool on, struct error *err);
void pin_close(struct pin *pin);
