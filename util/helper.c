#include "util/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "util/alloc.h"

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
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const int failure = posix_spawn(&helper->pid, words[0], &actions, NULL, (char *const *)words,
                                    (char *const[]){locale, NULL});
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        helper->pid = 0;
    return -failure;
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
