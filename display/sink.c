#include "display/sink.h"

#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/stat.h>

#include "util/file.h"

static ssize_t hold_bytes(void *cookie, const char *bytes, size_t length)
{
    buffer_append(cookie, bytes, length);
    return (ssize_t)length;
}

/* With "-o /dev/stdout >file", a second offset into the file would overwrite the command's text. */
static void share_standard_stream(struct sink *sink, const struct stat *file)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && sink->owns_fd; fd++) {
        struct stat stream;
        if (fstat(fd, &stream) < 0 || stream.st_dev != file->st_dev ||
            stream.st_ino != file->st_ino)
            continue;
        close(sink->fd);
        sink->fd = fd;
        sink->owns_fd = sink->truncates = false;
    }
}

static int open_file(struct sink *sink, const struct destination *destination, struct error *err)
{
    const int flags =
        O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (destination->append ? O_APPEND : 0);
    sink->path = xstrdup(destination->path);
    sink->fd = open(sink->path, flags | O_EXCL, 0666);
    sink->was_created = sink->fd >= 0;
    if (sink->fd < 0 && errno == EEXIST)
        sink->fd = open(sink->path, flags, 0666);
    struct stat status;
    sink->owns_fd = sink->fd >= 0;
    if (sink->fd < 0 || fstat(sink->fd, &status) < 0)
        return error_system(err, errno, "cannot write to '%s'", sink->path);
    sink->truncates = !destination->append && S_ISREG(status.st_mode);
    if (S_ISREG(status.st_mode))
        share_standard_stream(sink, &status);
    return 0;
}

int sink_open(struct sink *sink, const struct destination *destination, struct error *err)
{
    *sink = (struct sink){.fd = destination->fd};
    if (destination->path)
        TRY(open_file(sink, destination, err));
    sink->stream = fopencookie(&sink->held, "w", (cookie_io_functions_t){.write = hold_bytes});
    if (!sink->stream)
        out_of_memory();
    __fsetlocking(sink->stream, FSETLOCKING_BYCALLER);
    return 0;
}

void sink_start(struct sink *sink)
{
    if (!sink->has_started && sink->truncates && ftruncate(sink->fd, 0) < 0)
        sink->error = errno;
    sink->has_started = true;
    sink_flush(sink);
}

void sink_flush(struct sink *sink)
{
    if (!sink->has_started)
        return;
    fflush(sink->stream);
    if (!sink->error)
        sink->error = -file_write_all(sink->fd, sink->held.data, sink->held.length);
    sink->held.length = 0;
}

void sink_close(struct sink *sink)
{
    if (sink->stream) {
        sink_flush(sink);
        fclose(sink->stream);
        sink->stream = NULL;
    }
    if (sink->owns_fd && close(sink->fd) < 0 && !sink->error)
        sink->error = errno;
    if (sink->was_created && !sink->has_started)
        unlink(sink->path);
    sink->owns_fd = sink->was_created = false;
}

int sink_report_failure(const struct sink *sink, struct error *err)
{
    if (sink->path)
        return error_system(err, sink->error, "cannot write to '%s'", sink->path);
    return error_system(err, sink->error, "cannot write the results to descriptor %d", sink->fd);
}

void sink_free(struct sink *sink)
{
    sink_close(sink);
    buffer_free(&sink->held);
    free(sink->path);
}
