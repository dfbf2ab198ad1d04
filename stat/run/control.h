/* control.h - the channel of --control: lines come in and acknowledgements go out. */
#pragma once

#include "util/buffer.h"
#include "util/error.h"

struct control {
    int input, ack; /* -1 if absent; the input also once it has ended */
    struct buffer pending;
};

#define CONTROL_NONE ((struct control){.input = -1, .ack = -1})

/* `spec` is "fd:CTL[,ACK]" or "fifo:CTL[,ACK]". */
int control_open(struct control *control, const char *spec, struct error *err);
void control_close(struct control *control);

/* Read once from a readable input, and append the commands that are now whole. */
void control_receive(struct control *control, string_list *commands);
void control_acknowledge(const struct control *control);
