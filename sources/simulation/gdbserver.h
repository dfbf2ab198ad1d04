/* gdbserver.h - talk to the gdbserver of one valgrind process, in GDB's remote protocol.
 *
 * A forked process starts with a copy of its parent's counts. Valgrind holds each new process until
 * a debugger connects, so cstat connects, has the counts zeroed, and lets it go. That needs no
 * symbol, so it works for any way to fork. The connection ends when the process exits or execs. */
#pragma once

#include "util/buffer.h"

struct gdbserver {
    int from, to; /* its FIFOs */
    uint32_t step;
    bool has_answered; /* so it has opened both FIFOs, and their names may go */
    bool is_zeroed;
    struct buffer input;
};

/* Returns 0 or a negative errno. Call gdbserver_close() after either. */
int gdbserver_connect(struct gdbserver *server, const char *from_path, const char *to_path);
/* Answer what it has sent. Returns false once the connection has ended. */
bool gdbserver_serve(struct gdbserver *server);
void gdbserver_close(struct gdbserver *server);

/* End the process that waits for a debugger at this FIFO. */
void gdbserver_dismiss(const char *to_path);
