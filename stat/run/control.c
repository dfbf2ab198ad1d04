#include "stat/run/control.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>

#include "util/number.h"
#include "util/text.h"

#define COMMAND_LIMIT 1024

static int open_descriptor(const char *text, bool for_writing, struct error *err)
{
    uint64_t number = 0;
    if (!number_parse_u64(text, 10, &number) || number > INT_MAX)
        return error_set(err, EINVAL, "--control: '%s' is not a descriptor", text);
    const int flags = fcntl((int)number, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == (for_writing ? O_RDONLY : O_WRONLY))
        return error_set(err, EBADF, "--control: descriptor %s is not open for %s", text,
                         for_writing ? "writing" : "reading");
    const int copy = fcntl((int)number, F_DUPFD_CLOEXEC, 0);
    return copy < 0 ? error_system(err, errno, "--control: cannot use descriptor %s", text) : copy;
}

/* Opened both ways, so that it neither blocks nor ends when its user closes it. */
static int open_fifo(const char *path, bool for_writing, struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode))
        return error_set(err, EINVAL, "--control: '%s' is not a FIFO", path);
    const int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    return fd < 0 ? error_system(err, errno, "--control: cannot open the FIFO '%s'", path) : fd;
}

int control_open(struct control *control, const char *spec, struct error *err)
{
    AUTO(string_list_free) string_list ends = {0};
    const bool is_fifo = text_starts_with(spec, "fifo:");
    if (is_fifo || text_starts_with(spec, "fd:"))
        text_split(strchr(spec, ':') + 1, ',', &ends);
    if (ends.length < 1 || ends.length > 2)
        return error_set(err, EINVAL, "--control takes fd:CTL[,ACK] or fifo:CTL[,ACK], not '%s'",
                         spec);
    int (*const open_end)(const char *, bool, struct error *) =
        is_fifo ? open_fifo : open_descriptor;
    control->input = open_end(ends.items[0], false, err);
    TRY(control->input);
    if (ends.length == 2 && *ends.items[1]) {
        control->ack = open_end(ends.items[1], true, err);
        TRY(control->ack);
    }
    return 0;
}

void control_close(struct control *control)
{
    close_fd(&control->input);
    close_fd(&control->ack);
    buffer_free(&control->pending);
}

static void finish_command(struct control *control, string_list *commands)
{
    AUTO_FREE char *line = buffer_release(&control->pending);
    const char *command = text_trim(line);
    if (*command)
        string_list_add(commands, command);
}

void control_receive(struct control *control, string_list *commands)
{
    char bytes[COMMAND_LIMIT];
    const ssize_t size = read(control->input, bytes, sizeof(bytes));
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (size <= 0)
        close_fd(&control->input);
    for (ssize_t i = 0; i < size; i++) {
        if (bytes[i] == '\n' || bytes[i] == '\0')
            finish_command(control, commands);
        else if (control->pending.length < COMMAND_LIMIT)
            buffer_append(&control->pending, &bytes[i], 1);
    }
    /* As in perf, a command also ends where the input runs dry: many callers send no newline. */
    if (size < (ssize_t)sizeof(bytes))
        finish_command(control, commands);
}

void control_acknowledge(const struct control *control)
{
    static const char ack[] = "ack\n"; /* callers read perf's five bytes, with the NUL */
    /* A caller that never reads them must not stop cstat once the pipe is full. */
    struct pollfd room = {.fd = control->ack, .events = POLLOUT};
    if (poll(&room, 1, 0) > 0 && write(control->ack, ack, sizeof(ack)) < 0)
        return; /* whoever asked has stopped listening */
}
