#include "sources/simulation/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/statvfs.h>

#include "sources/simulation/gdbserver.h"
#include "sources/simulation/valgrind.h"
#include "util/text.h"

#define FULL_BELOW_BYTES ((uint64_t)64 * 1024)
#define OPEN_DIRECTORIES 4

static int refuse(const char *parent, struct error *err)
{
    error_format(err, errno, true, "cannot make a directory for valgrind's files in %s", parent);
    return error_hint(err, "set TMPDIR to a directory that has room");
}

int scratch_make(char **path, struct error *err)
{
    const char *given = text_from_environment("TMPDIR", "/tmp");
    /* The command may change its directory. */
    AUTO_FREE char *parent = realpath(given, NULL);
    AUTO_FREE char *pattern = parent ? xasprintf("%s/cstat-XXXXXX", parent) : NULL;
    if (!pattern || !mkdtemp(pattern))
        return refuse(given, err);
    *path = xstrdup(pattern);
    AUTO_FREE char *pipes = xasprintf("%s/" VALGRIND_PIPES, *path);
    return mkdir(pipes, S_IRWXU) < 0 ? refuse(given, err) : 0;
}

bool scratch_is_full(const char *path)
{
    struct statvfs system;
    return statvfs(path, &system) == 0 && system.f_blocks &&
           ((uint64_t)system.f_bavail * system.f_frsize < FULL_BELOW_BYTES ||
            (system.f_files && !system.f_favail));
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *where)
{
    if (S_ISFIFO(file->st_mode))
        gdbserver_dismiss(path);
    remove(path);
    return 0;
}

void scratch_remove(char **path)
{
    if (!*path)
        return;
    /* Under another name, no process that lives on can add a file meanwhile. */
    AUTO_FREE char *hidden = xasprintf("%s-ended", *path);
    nftw(rename(*path, hidden) == 0 ? hidden : *path, remove_entry, OPEN_DIRECTORIES,
         FTW_DEPTH | FTW_PHYS);
    free(*path);
    *path = NULL;
}
