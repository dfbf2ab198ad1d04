/* tracee.h - turn one thread's syscall stops into calls, as the program would make them untraced.
 */
#pragma once

#include "sources/ptrace/tracer.h"

/* Who is told of calls, and whether at present. */
struct observer_set {
    VEC(struct tracer_observer) all;
    bool enabled;
};

struct tracee {
    pid_t tid; /* first: it is the key */
    pid_t pid;
    uint32_t serial;
    char comm[COMM_SIZE];
    bool is_armed;     /* the command, before its exec */
    bool is_attaching; /* it has yet to stop for the first time */
    bool is_released;  /* to be detached at its next stop */
    bool is_exiting;
    uint8_t chances; /* turns that it has left in the rota of waiting.c */

    bool in_call;
    bool is_suspended; /* the call was interrupted, perhaps only because it is traced */
    bool has_interrupted;
    uint32_t handlers; /* of signals that interrupted a call, which have yet to return */
    uint64_t stack_pointer;
    struct traced_call call;
};

/* Read its process id and name from /proc. */
void tracee_identify(struct tracee *tracee);
/* Before it is seized: take note of the call that it is blocked in. */
void tracee_note_blocked_call(struct tracee *tracee);
/* The command's own execve, which is not seen to begin. */
void tracee_begin_exec(struct tracee *tracee, uint64_t entry_ns);

void tracee_on_syscall_stop(struct tracee *tracee, const struct observer_set *observers);
/* A signal is about to be delivered, or the process stops. */
void tracee_on_signal(struct tracee *tracee, const struct observer_set *observers,
                      int signal_number);
bool tracee_ignores(const struct tracee *tracee, int signal_number);
void tracee_on_death(struct tracee *tracee, const struct observer_set *observers);
