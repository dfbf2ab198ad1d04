#include "sources/simulation/gdbserver.h"

#include <fcntl.h>
#include <string.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* GDB has its own numbers for signals, and all are below this. */
#define GDB_SIGNALS 152
#define MONITOR_ZERO "qRcmd,7a65726f"

enum step { STEP_ZERO, STEP_PASS_SIGNALS, STEP_RUN };

/* A forked process speaks first, and repeats itself until it is acknowledged. Others ignore the
 * '+' in front. A failed write needs no care: the process has gone, and the next read says so. */
static void send_packet(int fd, const char *text)
{
    uint8_t checksum = 0;
    for (const char *at = text; *at; at++)
        checksum += (uint8_t)*at;
    AUTO_FREE char *packet = xasprintf("+$%s#%02x", text, checksum);
    file_write_all(fd, packet, strlen(packet));
}

/* Opened for reading too, the FIFO neither waits for the process nor raises SIGPIPE. */
static int open_for_writing(const char *path)
{
    return open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

int gdbserver_connect(struct gdbserver *server, const char *from_path, const char *to_path)
{
    *server = (struct gdbserver){.from = open(from_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    server->to = server->from < 0 ? -1 : open_for_writing(to_path);
    if (server->to < 0)
        return -errno;
    send_packet(server->to, MONITOR_ZERO);
    return 0;
}

static void pass_all_signals(const struct gdbserver *server)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_append_text(&text, "QPassSignals:");
    for (unsigned number = 1; number < GDB_SIGNALS; number++)
        buffer_printf(&text, "%x;", number);
    send_packet(server->to, buffer_text(&text));
}

/* 'T' is a stop, 'O' output, and 'W' and 'X' are the end. */
static void take_packet(struct gdbserver *server, const char *packet)
{
    const bool is_ok = text_equal(packet, "OK");
    const bool is_reply = is_ok || !*packet || !strchr("TOWX", *packet);
    server->has_answered = true;
    file_write_all(server->to, "+", 1);
    if (server->step == STEP_RUN && *packet == 'T') {
        AUTO_FREE char *deliver = xasprintf("C%.2s", packet + 1);
        send_packet(server->to, deliver);
    } else if (server->step == STEP_ZERO && is_reply) {
        server->is_zeroed = is_ok;
        server->step = STEP_PASS_SIGNALS;
        pass_all_signals(server);
    } else if (server->step == STEP_PASS_SIGNALS && is_reply) {
        server->step = STEP_RUN;
        send_packet(server->to, "c");
    }
}

/* A packet is $TEXT#XX. */
static void take_packets(struct gdbserver *server)
{
    struct buffer *input = &server->input;
    const char *rest = buffer_text(input);
    for (const char *start, *end;
         (start = strchr(rest, '$')) && (end = strchr(start, '#')) && end[1] && end[2];) {
        AUTO_FREE char *packet = xstrndup(start + 1, (size_t)(end - start - 1));
        take_packet(server, packet);
        rest = end + 3;
    }
    AUTO_FREE char *kept = xstrdup(rest);
    input->length = 0;
    buffer_append_text(input, kept);
}

bool gdbserver_serve(struct gdbserver *server)
{
    char bytes[4096];
    ssize_t length = 0;
    while ((length = read(server->from, bytes, sizeof(bytes))) > 0) {
        buffer_append(&server->input, bytes, (size_t)length);
        take_packets(server);
    }
    return length < 0 && errno == EAGAIN;
}

void gdbserver_close(struct gdbserver *server)
{
    close_fd(&server->from);
    close_fd(&server->to);
    buffer_free(&server->input);
}

void gdbserver_dismiss(const char *to_path)
{
    AUTO_CLOSE int fd = open_for_writing(to_path);
    if (fd >= 0)
        send_packet(fd, "k");
}
