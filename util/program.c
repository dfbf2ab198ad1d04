#include "util/file.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "util/text.h"

char *program_find(const char *name)
{
    if (strchr(name, '/'))
        return xstrdup(name);
    const char *path = getenv("PATH");
    AUTO(string_list_free) string_list directories = {0};
    text_split(path ? path : "/bin:/usr/bin", ':', &directories);
    VEC_EACH (directory, &directories) {
        struct stat status;
        char *candidate = xasprintf("%s/%s", **directory ? *directory : ".", name);
        if (access(candidate, X_OK) == 0 && stat(candidate, &status) == 0 &&
            S_ISREG(status.st_mode))
            return candidate;
        free(candidate);
    }
    return NULL;
}

bool program_can_run(const char *name)
{
    AUTO_FREE char *path = program_find(name);
    struct stat file;
    return path && access(path, X_OK) == 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

bool program_capture(const char *const *argv, const struct buffer *input, struct buffer *output)
{
    int ends[2], status = 0;
    AUTO_CLOSE int input_fd = memfd_create("input", MFD_CLOEXEC);
    if (input_fd < 0 || (input && file_write_all(input_fd, input->data, input->length) < 0) ||
        lseek(input_fd, 0, SEEK_SET) < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return false;
    AUTO_CLOSE int from_program = ends[0];
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const int failed = posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char bytes[4096];
    for (ssize_t size; (size = read(from_program, bytes, sizeof(bytes))) > 0;)
        buffer_append(output, bytes, (size_t)size);
    if (!failed)
        waitpid(pid, &status, 0);
    return !failed && status == 0;
}

static bool has_capabilities(const char *path)
{
    return getxattr(path, "security.capability", NULL, 0) > 0;
}

bool program_has_privilege(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID) || has_capabilities(path));
}

bool program_adds_privilege(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && ((file.st_mode & S_ISUID && file.st_uid != geteuid()) ||
                                      (file.st_mode & S_ISGID && file.st_gid != getegid()) ||
                                      (geteuid() != 0 && has_capabilities(path)));
}
