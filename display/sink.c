#include "display/sink.h"

#include <fcntl.h>
#include <string.h>

#include "util/file.h"

/* With "-o /dev/stdout >file", a second offset into the file would overwrite the command's text. */
static void share_standard_stream(struct sink *sink, const struct stat *file)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && sink->owns_fd; fd++) {
        if (!file_is_open_as(file, fd))
            continue;
        close(sink->fd);
        sink->fd = fd;
        sink->owns_fd = sink->truncates = false;
    }
}

/* A hidden name beside the file, which no pattern such as *.prom takes for the real one. */
static char *draft_template(const char *file)
{
    return xasprintf("%.*s/.cstat-XXXXXX", (int)(strrchr(file, '/') - file), file);
}

static int try_draft(const char *file)
{
    AUTO_FREE char *draft = draft_template(file);
    AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
    return fd < 0 || unlink(draft) < 0 ? -errno : 0;
}

static int prepare_replacing(struct sink *sink, bool is_required, struct error *err)
{
    sink->replaced = realpath(sink->path, NULL);
    const int result = sink->replaced ? try_draft(sink->replaced) : -errno;
    sink->truncates = result < 0;
    if (result == 0)
        return 0;
    free(sink->replaced);
    sink->replaced = NULL;
    if (!is_required)
        return 0;
    error_format(err, -result, true, "cannot replace '%s' at each interval", sink->path);
    return error_hint(err, "that takes a new file in the same directory");
}

static int fill_draft(const struct sink *sink, int fd, const struct buffer *content)
{
    if (fchmod(fd, sink->file.st_mode & ACCESSPERMS) < 0 && errno != EPERM)
        return -errno;
    /* Only root may give a file away; for others it becomes their own. */
    if (fchown(fd, sink->file.st_uid, sink->file.st_gid) < 0 && errno != EPERM && errno != EINVAL)
        return -errno;
    return file_write_all(fd, content->data, content->length);
}

static int replace_file(const struct sink *sink, const struct buffer *content)
{
    AUTO_FREE char *draft = draft_template(sink->replaced);
    const int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return -errno;
    int result = fill_draft(sink, fd, content);
    if (close(fd) < 0 && result == 0)
        result = -errno;
    if (result == 0 && rename(draft, sink->replaced) < 0)
        result = -errno;
    if (result < 0)
        unlink(draft);
    return result;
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
    sink->owns_fd = sink->fd >= 0;
    if (sink->fd < 0 || fstat(sink->fd, &sink->file) < 0)
        return error_system(err, errno, "cannot write to '%s'", sink->path);
    sink->truncates = !destination->append && S_ISREG(sink->file.st_mode);
    if (S_ISREG(sink->file.st_mode))
        share_standard_stream(sink, &sink->file);
    if (sink->truncates && !file_try_lock(sink->fd, sink->path)) {
        sink->was_created = false;
        error_format(err, EBUSY, false, "cannot write to '%s': another cstat is writing it",
                     sink->path);
        return error_hint(err,
                          "cstat record --output-dir DIR gives each process a file of its own");
    }
    if (sink->truncates && destination->replace != REPLACE_NEVER)
        return prepare_replacing(sink, destination->replace == REPLACE_OR_FAIL, err);
    return 0;
}

int sink_open(struct sink *sink, const struct destination *destination, struct error *err)
{
    *sink = (struct sink){.fd = destination->fd};
    if (destination->path)
        TRY(open_file(sink, destination, err));
    sink->stream = spool_stream(&sink->spool);
    return 0;
}

bool sink_collides(const struct sink *sink, const struct sink *other)
{
    return sink->owns_fd && other->owns_fd && S_ISREG(sink->file.st_mode) &&
           file_is_same(&sink->file, &other->file);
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
    struct buffer *held = spool_content(&sink->spool);
    if (!sink->error && held->length)
        sink->error = sink->replaced ? -replace_file(sink, held)
                                     : -file_write_all(sink->fd, held->data, held->length);
    held->length = 0;
}

void sink_close(struct sink *sink)
{
    if (sink->stream) {
        sink_flush(sink);
        spool_free(&sink->spool);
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
    free(sink->path);
    free(sink->replaced);
}
