#include "util/file.h"

#include <sys/stat.h>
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
