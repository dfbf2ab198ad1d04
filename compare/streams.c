#include "compare/streams.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "measure/measure.h"
#include "util/file.h"
#include "util/text.h"

#define MOST_COPIED_BYTES ((size_t)1 << 30)
#define LAST_LINES 10
#define LAST_BYTES 4096

static int copy_to_memory(int from, const char *name, struct streams *streams, struct error *err)
{
    char block[16384];
    streams->stdin_copy = memfd_create("stdin", MFD_CLOEXEC);
    int result = streams->stdin_copy < 0 ? -errno : 0;
    for (size_t copied = 0; result == 0;) {
        const ssize_t length = TEMP_FAILURE_RETRY(read(from, block, sizeof(block)));
        if (length == 0)
            break;
        result = length < 0 ? -errno : file_write_all(streams->stdin_copy, block, (size_t)length);
        copied += (size_t)MAX(length, 0);
        if (copied > MOST_COPIED_BYTES)
            return error_set(err, EFBIG, "--stdin: %s gives more than 1 GiB; save it in a file",
                             name);
    }
    streams->stdin_path = xasprintf("/proc/self/fd/%d", streams->stdin_copy);
    return result < 0 ? error_system(err, -result, "--stdin: cannot copy %s", name) : 0;
}

/* Every run opens the path anew, so what cannot be read twice is kept in memory. */
static int open_input(struct streams *streams, const char *path, struct error *err)
{
    if (text_equal(path, "-"))
        return copy_to_memory(STDIN_FILENO, "stdin", streams, err);
    struct stat file;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &file) < 0)
        return error_system(err, errno, "--stdin: cannot open %s", path);
    if (S_ISDIR(file.st_mode))
        return error_system(err, EISDIR, "--stdin: cannot read %s", path);
    if (S_ISFIFO(file.st_mode) || isatty(fd))
        return copy_to_memory(fd, path, streams, err);
    streams->stdin_path = xstrdup(path);
    return 0;
}

enum stdout_kind streams_stdout_kind(const char *output, bool show_output)
{
    if (show_output)
        return STDOUT_SHOWN;
    if (!output || text_equal(output, "null") || text_equal(output, "/dev/null"))
        return STDOUT_NULL;
    return text_equal(output, "pipe") ? STDOUT_PIPE : STDOUT_FILE;
}

int streams_open(struct streams *streams, const char *input, enum stdout_kind kind,
                 struct error *err)
{
    streams->stdout_kind = kind;
    TRY(open_input(streams, input ? input : "/dev/null", err));
    if (kind == STDOUT_SHOWN)
        return 0;
    streams->discard = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (streams->discard < 0)
        return error_system(err, errno, "cannot open /dev/null for the commands' output");
    if (kind == STDOUT_PIPE && pipe2(streams->pipe, O_CLOEXEC) < 0)
        return error_system(err, errno, "cannot make a pipe for the commands' output");
    /* Unlike a pipe, a file does not wake cstat, and so slow the command, for each write. */
    streams->last_errors = memfd_create("stderr", MFD_CLOEXEC);
    if (streams->last_errors < 0 || fcntl(streams->last_errors, F_SETFL, O_APPEND) < 0)
        return error_system(err, errno, "cannot make a file in memory for the commands' stderr");
    return 0;
}

static void *drain(void *argument)
{
    struct streams *streams = argument;
    char block[65536];
    while (streams->is_draining &&
           TEMP_FAILURE_RETRY(read(streams->pipe[0], block, sizeof(block))) > 0)
        continue;
    return NULL;
}

/* A thread reads the pipe, so that the run loop need not. It takes no signal. */
int streams_start(struct streams *streams, struct error *err)
{
    if (streams->stdout_kind != STDOUT_PIPE)
        return 0;
    sigset_t all, original;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &original);
    streams->is_draining = true;
    const int code = pthread_create(&streams->drainer, NULL, drain, streams);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    streams->is_draining = code == 0;
    return code ? error_system(err, code, "cannot start reading the commands' output") : 0;
}

/* A descendant may hold the pipe open, so the thread cannot wait for its end. A byte wakes it. */
static void stop_draining(struct streams *streams)
{
    streams->is_draining = false;
    fcntl(streams->pipe[1], F_SETFL, O_NONBLOCK);
    file_write_all(streams->pipe[1], "", 1);
    pthread_join(streams->drainer, NULL);
}

void streams_close(struct streams *streams)
{
    if (streams->is_draining)
        stop_draining(streams);
    free(streams->stdin_path);
    close_fd(&streams->stdin_copy);
    close_fd(&streams->discard);
    close_fd(&streams->last_errors);
    close_fd(&streams->pipe[0]);
    close_fd(&streams->pipe[1]);
}

struct command streams_command(const struct streams *streams, char *const *argv, bool keeps_errors)
{
    const int out = streams->stdout_kind == STDOUT_PIPE ? streams->pipe[1] : streams->discard;
    return (struct command){
        .argv = argv,
        .stdin_path = streams->stdin_path,
        .stdout_fd = MAX(out, 0),
        .stderr_fd = MAX(keeps_errors ? streams->last_errors : streams->discard, 0),
    };
}

struct command streams_hook(const struct streams *streams, char *const *argv)
{
    return (struct command){.argv = argv, .stdout_fd = MAX(streams->discard, 0), .is_hook = true};
}

const char *streams_describe(const struct streams *streams, int fd)
{
    if (streams->stdout_kind == STDOUT_SHOWN)
        return conditions_name_stream(fd);
    if (fd == STDOUT_FILENO && streams->stdout_kind == STDOUT_FILE)
        return "a file";
    const bool is_pipe = fd == STDOUT_FILENO && streams->stdout_kind == STDOUT_PIPE;
    return conditions_name_stream(is_pipe ? streams->pipe[1] : streams->discard);
}

uint64_t streams_count_errors(const struct streams *streams)
{
    struct stat file;
    return fstat(streams->last_errors, &file) == 0 ? (uint64_t)file.st_size : 0;
}

static off_t start_of_last_bytes(const struct streams *streams)
{
    const off_t size = (off_t)streams_count_errors(streams);
    return MAX(size - LAST_BYTES, 0);
}

int streams_empty_errors(const struct streams *streams, struct error *err)
{
    if (streams->last_errors >= 0 && ftruncate(streams->last_errors, 0) < 0)
        return error_system(err, errno, "cannot discard the command's stderr");
    return 0;
}

void streams_trim_errors(const struct streams *streams)
{
    const off_t unwanted = start_of_last_bytes(streams);
    if (unwanted)
        fallocate(streams->last_errors, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, unwanted);
}

void streams_print_last_errors(const struct streams *streams)
{
    char text[LAST_BYTES + 1] = "";
    const ssize_t length =
        pread(streams->last_errors, text, LAST_BYTES, start_of_last_bytes(streams));
    for (ssize_t i = 0; i < length; i++)
        text[i] = text[i] ? text[i] : ' ';
    if (length > 0 && text[length - 1] == '\n')
        text[length - 1] = '\0';
    if (!*text)
        return;
    AUTO(string_list_free) string_list lines = {0};
    text_split(text, '\n', &lines);
    fputs("  its stderr ended with:\n", stderr);
    for (size_t i = lines.length - MIN(lines.length, LAST_LINES); i < lines.length; i++) {
        AUTO_FREE char *line = text_printable(lines.items[i]);
        fprintf(stderr, "  | %s\n", line);
    }
}
