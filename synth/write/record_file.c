#include "synth/write/record_file.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "synth/perf_format.h"
#include "util/file.h"
#include "util/text.h"

/* Above the numbers that --log-fd and --control might name without their being open. */
#define PRIVATE_FD 200
#define SUFFIX ".data"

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

int record_file_refuse_sharing(const struct record_file *out_file, const char *who,
                               struct error *err)
{
    error_format(err, EBUSY, false, "cannot record to %s: %s", out_file->name, who);
    return error_hint(err, "--output-dir DIR gives each process a recording of its own");
}

int record_file_lock(const struct record_file *out_file, struct error *err)
{
    const int fd = out_file->fd >= 0 ? out_file->fd : out_file->lock_fd;
    return fd < 0 || file_try_lock(fd, out_file->path)
               ? 0
               : record_file_refuse_sharing(out_file, "another cstat is writing it", err);
}

/* A file that cannot be opened is either moved aside, or refused when the recording starts. */
static int reserve_path(struct record_file *out_file, bool exists, struct error *err)
{
    struct stat link;
    const bool is_new = !exists && lstat(out_file->path, &link) < 0;
    AUTO_CLOSE int fd = open(out_file->path, O_WRONLY | O_CLOEXEC | (is_new ? O_CREAT : 0), 0600);
    if (fd < 0)
        return 0;
    out_file->lock_fd = fcntl(fd, F_DUPFD_CLOEXEC, PRIVATE_FD);
    if (out_file->lock_fd < 0)
        out_file->lock_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    close_fd(&fd);
    TRY(record_file_lock(out_file, err));
    out_file->was_created = is_new;
    return 0;
}

int record_file_open(struct record_file *out_file, const char *path, struct error *err)
{
    if (!path)
        path = stdout_is_a_pipe_of_its_own() ? "-" : DEFAULT_RECORDING;
    const bool is_dash = text_equal(path, "-");
    *out_file = (struct record_file){
        .name = is_dash ? xstrdup("stdout") : xasprintf("'%s'", path), .fd = -1, .lock_fd = -1};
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
    TRY(check_file(out_file, exists, err));
    return reserve_path(out_file, exists, err);
}

/* All ranks try this at once. */
static int make_directories(const char *directory)
{
    AUTO_FREE char *path = xasprintf("%s/", directory);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        const int code = mkdir(path, 0777) < 0 ? errno : 0;
        if (code && code != EEXIST && access(path, F_OK) < 0)
            return -code;
        *slash = '/';
    }
    return faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS) < 0 ? -errno : 0;
}

int record_file_open_in(struct record_file *out_file, const char *directory,
                        const struct job_rank *rank, struct error *err)
{
    struct utsname system = {0};
    uname(&system);
    for (char *slash = strchr(system.nodename, '/'); slash; slash = strchr(slash, '/'))
        *slash = '_';
    AUTO_FREE char *who = rank->is_known ? xasprintf("rank%d", rank->rank) : xstrdup("host");
    *out_file = (struct record_file){
        .name = xasprintf("a file in '%s'", directory),
        .path = xasprintf("%s/%s-%s-XXXXXX" SUFFIX, directory, who, system.nodename),
        .fd = -1,
        .lock_fd = -1,
        .is_template = true,
    };
    const int result = *directory ? make_directories(directory) : -ENOENT;
    return result < 0 ? record_file_report_failure(out_file, -result, err) : 0;
}

int record_file_start(struct record_file *out_file, struct error *err)
{
    if (!out_file->path)
        return 0;
    if (out_file->is_template) {
        out_file->fd = mkostemps(out_file->path, strlen(SUFFIX), O_CLOEXEC);
        return out_file->fd < 0 ? record_file_report_failure(out_file, errno, err) : 0;
    }
    AUTO_FREE char *old = xasprintf("%s.old", out_file->path);
    const bool moves = has_content(out_file->path);
    if (moves && rename(out_file->path, old) < 0)
        return error_system(err, errno, "cannot keep %s as '%s'", out_file->name, old);
    out_file->was_created = false;
    if (!moves && out_file->lock_fd >= 0) {
        out_file->fd = out_file->lock_fd;
        out_file->lock_fd = -1;
        return 0;
    }
    out_file->fd = open(out_file->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return out_file->fd < 0 ? record_file_report_failure(out_file, errno, err)
                            : record_file_lock(out_file, err);
}

int record_file_close(struct record_file *out_file, struct error *err)
{
    const int fd = out_file->fd;
    out_file->fd = -1;
    return close(fd) < 0 ? record_file_report_failure(out_file, errno, err) : 0;
}

void record_file_free(struct record_file *out_file)
{
    if (out_file->was_created)
        unlink(out_file->path);
    close_fd(&out_file->fd);
    close_fd(&out_file->lock_fd);
    free(out_file->name);
    free(out_file->path);
}
