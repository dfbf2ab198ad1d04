#include "cli/doctor/download.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "pmu-events/table_file.h"
#include "util/buffer.h"
#include "util/helper.h"
#include "util/text.h"

/* A signal that the caller ignores, as nohup does, must stay without effect. */
static sigset_t ending_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, numbers[i]);
    }
    return signals;
}

void download_hold_signals(sigset_t *old)
{
    const sigset_t signals = ending_signals();
    sigprocmask(SIG_BLOCK, &signals, old);
    signal(SIGCHLD, SIG_DFL);
}

/* Returns false if a signal came before the end. It is left pending. */
static bool read_to_end(int fd, struct buffer *said)
{
    const sigset_t signals = ending_signals();
    AUTO_CLOSE int signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
    for (;;) {
        struct pollfd waits[] = {{fd, POLLIN}, {signal_fd, POLLIN}};
        char chunk[512];
        if (TEMP_FAILURE_RETRY(poll(waits, ARRAY_SIZE(waits), -1)) > 0 && waits[1].revents)
            return false;
        const ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)));
        if (got <= 0)
            return true;
        buffer_append(said, chunk, (size_t)got);
    }
}

/* Returns 1 if the program succeeded, and 0 if it failed. */
static int run(const char *const *argv, const char *package, const char *input, struct buffer *said,
               struct error *err)
{
    int ends[2], status = -1;
    pid_t child = 0;
    AUTO_CLOSE int input_fd = open(input, O_RDONLY | O_CLOEXEC);
    if (input_fd < 0)
        return error_system(err, errno, "cannot read %s", input);
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_system(err, errno, "cannot make a pipe");
    AUTO_CLOSE int output = ends[0];
    const int code =
        -helper_spawn(argv, environ, (const int[]){input_fd, ends[1], ends[1]}, &child);
    close(ends[1]);
    if (code) {
        error_format(err, code, true, "cannot run %s", argv[0]);
        return code == ENOENT ? error_hint(err, "install the package %s", package) : -code;
    }
    const bool has_ended = read_to_end(output, said);
    if (!has_ended)
        kill(child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return has_ended ? status == 0 : error_set(err, EINTR, "interrupted");
}

static int first_line_length(const char *text)
{
    return (int)strcspn(text, "\n");
}

int download_file(const char *url, const char *path, struct error *err)
{
    AUTO_BUFFER struct buffer said = {0};
    AUTO_FREE char *limit = xasprintf("%u", TABLE_SIZE_LIMIT);
    // clang-format off
    const char *const argv[] = {
        "curl", "--fail", "--silent", "--show-error", "--location", "--globoff",
        "--proto", "=https,http,file", "--max-filesize", limit,
        "--connect-timeout", "30", "--speed-limit", "100", "--speed-time", "30",
        "--output", path, "--url", url, NULL};
    // clang-format on
    const int succeeded = run(argv, "curl", "/dev/null", &said, err);
    if (succeeded)
        return succeeded;
    error_format(err, EIO, false, "cannot fetch %s: %.*s", url,
                 first_line_length(buffer_text(&said)), buffer_text(&said));
    return error_hint(err, "nothing was installed; CSTAT_TABLES_URL names a mirror");
}

int download_has_sum(const char *path, const char *sum, struct error *err)
{
    AUTO_BUFFER struct buffer said = {0};
    const int succeeded =
        run((const char *const[]){"sha256sum", NULL}, "coreutils", path, &said, err);
    TRY(succeeded);
    if (!succeeded)
        return error_set(err, EIO, "cannot check %s: %.*s", path,
                         first_line_length(buffer_text(&said)), buffer_text(&said));
    return text_starts_with(buffer_text(&said), sum);
}
