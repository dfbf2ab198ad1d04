#include "util/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "util/alloc.h"
#include "util/file.h"

int helper_spawn(const char *const *words, char *const *environment, const int streams[3],
                 pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (streams[fd] == HELPER_NO_STREAM)
            posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    }
    const int failure =
        posix_spawnp(pid, words[0], &actions, &attributes, (char *const *)words, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (failure)
        *pid = 0;
    return -failure;
}

bool helper_capture(const char *const *words, const struct buffer *input, struct buffer *output)
{
    int ends[2], status = -1;
    AUTO_CLOSE int input_fd = memfd_create("input", MFD_CLOEXEC);
    if (input_fd < 0 || (input && file_write_all(input_fd, input->data, input->length) < 0) ||
        lseek(input_fd, 0, SEEK_SET) < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return false;
    AUTO_CLOSE int ours = ends[0];
    pid_t pid = 0;
    helper_spawn(words, environ, (const int[]){input_fd, ends[1], STDERR_FILENO}, &pid);
    close(ends[1]);
    char bytes[4096];
    for (ssize_t size; (size = read(ours, bytes, sizeof(bytes))) > 0;)
        buffer_append(output, bytes, (size_t)size);
    /* If the caller ignores SIGCHLD, the kernel keeps no status. */
    return pid && (waitpid(pid, &status, 0) < 0 || status == 0);
}

int helper_start(struct helper *helper, const char *const *words)
{
    char locale[] = "LC_ALL=C";
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -errno;
    AUTO_CLOSE int theirs = ends[1];
    *helper = (struct helper){.output = fdopen(ends[0], "r")};
    if (!helper->output)
        out_of_memory();
    return helper_spawn(words, (char *const[]){locale, NULL},
                        (const int[]){HELPER_NO_STREAM, theirs, HELPER_NO_STREAM}, &helper->pid);
}

char *helper_read_line(struct helper *helper)
{
    const ssize_t length = getline(&helper->line, &helper->capacity, helper->output);
    if (length <= 0)
        return NULL;
    if (helper->line[length - 1] == '\n')
        helper->line[length - 1] = '\0';
    return helper->line;
}

void helper_stop(struct helper *helper)
{
    if (helper->pid) {
        kill(helper->pid, SIGKILL);
        waitpid(helper->pid, NULL, 0);
    }
    if (helper->output)
        fclose(helper->output);
    free(helper->line);
    *helper = (struct helper){0};
}
