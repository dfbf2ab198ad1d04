#include "synth/write/outlet.h"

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

int outlet_report_failure(const struct outlet *outlet, int code, struct error *err)
{
    return error_system(err, code, "cannot write the recording to %s", outlet->name);
}

static int check_stream(const struct outlet *outlet, struct error *err)
{
    struct stat stream;
    if (outlet->fd < 0 || fstat(outlet->fd, &stream) < 0)
        return outlet_report_failure(outlet, errno, err);
    if ((fcntl(outlet->fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return outlet_report_failure(outlet, EBADF, err);
    if (isatty(outlet->fd))
        error_format(err, EINVAL, false, "a recording is binary, and %s is a terminal",
                     outlet->name);
    else if (!S_ISCHR(stream.st_mode) && file_is_open_as(&stream, STDERR_FILENO))
        error_format(err, EINVAL, false, "stderr goes to %s too, and would spoil the recording",
                     outlet->name);
    else
        return 0;
    return error_hint(err, "name a file with -o, or pipe stdout alone into cstat report");
}

static int open_stdout(struct outlet *outlet, struct error *err)
{
    outlet->is_stdout = true;
    outlet->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, PRIVATE_FD);
    if (outlet->fd < 0)
        outlet->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    TRY(check_stream(outlet, err));
    return dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ? outlet_report_failure(outlet, errno, err) : 0;
}

/* An empty file, as mktemp makes, is used as it is, and does not replace the last .old. */
static bool has_content(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && file.st_size > 0;
}

static int check_file(const struct outlet *outlet, bool exists, struct error *err)
{
    AUTO_FREE char *copy = xstrdup(outlet->path);
    AUTO_FREE char *old = xasprintf("%s.old", outlet->path);
    const bool moves = has_content(outlet->path);
    struct stat in_the_way;
    if (faccessat(AT_FDCWD, exists && !moves ? outlet->path : dirname(copy), W_OK, AT_EACCESS) < 0)
        return outlet_report_failure(outlet, errno, err);
    if (moves && lstat(old, &in_the_way) == 0 && S_ISDIR(in_the_way.st_mode))
        return error_system(err, EISDIR, "cannot keep %s as '%s'", outlet->name, old);
    return 0;
}

int outlet_open(struct outlet *outlet, const char *path, struct error *err)
{
    if (!path)
        path = stdout_is_a_pipe_of_its_own() ? "-" : DEFAULT_RECORDING;
    const bool is_dash = text_equal(path, "-");
    *outlet =
        (struct outlet){.name = is_dash ? xstrdup("stdout") : xasprintf("'%s'", path), .fd = -1};
    if (is_dash)
        return open_stdout(outlet, err);
    struct stat file;
    const bool exists = stat(path, &file) == 0;
    if (!exists && (errno != ENOENT || !*path || text_ends_with(path, "/")))
        return outlet_report_failure(outlet, errno, err);
    if (exists && !S_ISCHR(file.st_mode) && file_is_open_as(&file, STDOUT_FILENO))
        return open_stdout(outlet, err);
    if (exists && (!S_ISREG(file.st_mode) || file_is_open_as(&file, STDERR_FILENO))) {
        outlet->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return check_stream(outlet, err);
    }
    /* Through a symbolic link, it is the file that moves aside and not the link. */
    outlet->path = exists ? realpath(path, NULL) : NULL;
    if (!outlet->path)
        outlet->path = xstrdup(path);
    return check_file(outlet, exists, err);
}

int outlet_start(struct outlet *outlet, struct error *err)
{
    if (!outlet->path)
        return 0;
    AUTO_FREE char *old = xasprintf("%s.old", outlet->path);
    if (has_content(outlet->path) && rename(outlet->path, old) < 0)
        return error_system(err, errno, "cannot keep %s as '%s'", outlet->name, old);
    outlet->fd = open(outlet->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return outlet->fd < 0 ? outlet_report_failure(outlet, errno, err) : 0;
}

int outlet_close(struct outlet *outlet, struct error *err)
{
    const int fd = outlet->fd;
    outlet->fd = -1;
    return close(fd) < 0 ? outlet_report_failure(outlet, errno, err) : 0;
}

void outlet_free(struct outlet *outlet)
{
    close_fd(&outlet->fd);
    free(outlet->name);
    free(outlet->path);
}
