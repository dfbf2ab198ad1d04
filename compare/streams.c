#include "compare/streams.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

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

int streams_open(struct streams *streams, const char *input, bool show_output, struct error *err)
{
    TRY(open_input(streams, input ? input : "/dev/null", err));
    if (show_output)
        return 0;
    streams->discard = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (streams->discard < 0)
        return error_system(err, errno, "cannot open /dev/null for the commands' output");
    /* Unlike a pipe, a file does not wake cstat, and so slow the command, for each write. */
    streams->last_errors = memfd_create("stderr", MFD_CLOEXEC);
    if (streams->last_errors < 0 || fcntl(streams->last_errors, F_SETFL, O_APPEND) < 0)
        return error_system(err, errno, "cannot make a file in memory for the commands' stderr");
    return 0;
}

void streams_close(struct streams *streams)
{
    free(streams->stdin_path);
    close_fd(&streams->stdin_copy);
    close_fd(&streams->discard);
    close_fd(&streams->last_errors);
}

struct command streams_command(const struct streams *streams, char *const *argv)
{
    return (struct command){
        .argv = argv,
        .stdin_path = streams->stdin_path,
        .stdout_fd = MAX(streams->discard, 0),
        .stderr_fd = MAX(streams->last_errors, 0),
    };
}

static off_t start_of_last_bytes(const struct streams *streams)
{
    struct stat file;
    return fstat(streams->last_errors, &file) == 0 ? MAX(file.st_size - LAST_BYTES, 0) : 0;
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
