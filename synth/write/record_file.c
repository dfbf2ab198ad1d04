#include "synth/write/record_file.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>

#include "synth/perf_format.h"
#include "util/file.h"
#include "util/text.h"

/* Above the numbers that --log-fd and --control might name without their being open. */
#define PRIVATE_FD 200

static bool stdout_is_a_pipe_of_its_own(void)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && (S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode)) &&
           !file_is_open_as(&out, STDERR_FILENO);
}

int record_file_report_failure(const struct record_file *out_file, int code, struct error *err)
{
    return error_system(err, code, "cannot write the recording to %s", out_file->name);
}

static int check_stream(const struct record_file *out_file, struct error *err)
{
    struct stat stream;
    if (out_file->fd < 0 || fstat(out_file->fd, &stream) < 0)
        return record_file_report_failure(out_file, errno, err);
    if ((fcntl(out_file->fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return record_file_report_failure(out_file, EBADF, err);
    if (isatty(out_file->fd))
        error_format(err, EINVAL, false, "a recording is binary, and %s is a terminal",
                     out_file->name);
    else if (!S_ISCHR(stream.st_mode) && file_is_open_as(&stream, STDERR_FILENO))
        error_format(err, EINVAL, false, "stderr goes to %s too, and would spoil the recording",
                     out_file->name);
    else
        return 0;
    return error_hint(err, "name a file with -o, or pipe stdout alone into cstat report");
}

static int open_stdout(struct record_file *out_file, struct error *err)
{
    out_file->is_stdout = true;
    out_file->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, PRIVATE_FD);
    if (out_file->fd < 0)
        out_file->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    TRY(check_stream(out_file, err));
    return dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ? record_file_report_failure(out_file, errno, err)
                                                  : 0;
}

/* An empty file, as mktemp makes, is used as it is, and does not replace the last .old. */
static bool has_content(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && file.st_size > 0;
}

static int check_file(const struct record_file *out_file, bool exists, struct error *err)
{
    AUTO_FREE char *copy = xstrdup(out_file->path);
    AUTO_FREE char *old = xasprintf("%s.old", out_file->path);
    const bool moves = has_content(out_file->path);
    struct stat in_the_way;
    if (faccessat(AT_FDCWD, exists && !moves ? out_file->path : dirname(copy), W_OK, AT_EACCESS) <
        0)
        return record_file_report_failure(out_file, errno, err);
    if (moves && lstat(old, &in_the_way) == 0 && S_ISDIR(in_the_way.st_mode))
        return error_system(err, EISDIR, "cannot keep %s as '%s'", out_file->name, old);
    return 0;
}

int record_file_open(struct record_file *out_file, const char *path, struct error *err)
{
    if (!path)
        path = stdout_is_a_pipe_of_its_own() ? "-" : DEFAULT_RECORDING;
    const bool is_dash = text_equal(path, "-");
    *out_file = (struct record_file){.name = is_dash ? xstrdup("stdout") : xasprintf("'%s'", path),
                                     .fd = -1};
    if (is_dash)
        return open_stdout(out_file, err);
    struct stat file;
    const bool exists = stat(path, &file) == 0;
    if (!exists && (errno != ENOENT || !*path || text_ends_with(path, "/")))
        return record_file_report_failure(out_file, errno, err);
    if (exists && !S_ISCHR(file.st_mode) && file_is_open_as(&file, STDOUT_FILENO))
        return open_stdout(out_file, err);
    if (exists && (!S_ISREG(file.st_mode) || file_is_open_as(&file, STDERR_FILENO))) {
        out_file->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return check_stream(out_file, err);
    }
    /* Through a symbolic link, it is the file that moves aside and not the link. */
    out_file->path = exists ? realpath(path, NULL) : NULL;
    if (!out_file->path)
        out_file->path = xstrdup(path);
    return check_file(out_file, exists, err);
}

int record_file_start(struct record_file *out_file, struct error *err)
{
    if (!out_file->path)
        return 0;
    AUTO_FREE char *old = xasprintf("%s.old", out_file->path);
    if (has_content(out_file->path) && rename(out_file->path, old) < 0)
        return error_system(err, errno, "cannot keep %s as '%s'", out_file->name, old);
    out_file->fd = open(out_file->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return out_file->fd < 0 ? record_file_report_failure(out_file, errno, err) : 0;
}

int record_file_close(struct record_file *out_file, struct error *err)
{
    const int fd = out_file->fd;
    out_file->fd = -1;
    return close(fd) < 0 ? record_file_report_failure(out_file, errno, err) : 0;
}

void record_file_free(struct record_file *out_file)
{
    close_fd(&out_file->fd);
    free(out_file->name);
    free(out_file->path);
}
