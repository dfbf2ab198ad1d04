#include "cli/real_perf.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "util/file.h"
#include "util/text.h"

/* Every release has these words, so they also give away a copy of another one. */
#define SIGNATURE "this perf is cstat"

/* A script counts as cstat if it names it. Running either would come back here without end. */
static bool is_cstat(const char *path, const struct stat *file)
{
    struct stat self;
    if (stat("/proc/self/exe", &self) == 0 && file_is_same(&self, file))
        return true;
    const size_t size = (size_t)file->st_size;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return false;
    const char *sought = bytes[0] == '#' ? "cstat" : SIGNATURE;
    const bool found = memmem(bytes, size, sought, strlen(sought)) != NULL;
    munmap(bytes, size);
    return found;
}

void real_perf_exec(char **argv)
{
    AUTO(string_list_free) string_list directories = {0};
    text_split(text_from_environment("PATH", "/usr/bin:/bin"), ':', &directories);
    VEC_EACH (directory, &directories) {
        AUTO_FREE char *path = xasprintf("%s/perf", **directory ? *directory : ".");
        struct stat file;
        if (stat(path, &file) < 0 || !S_ISREG(file.st_mode) || is_cstat(path, &file))
            continue;
        argv[0] = path;
        execv(path, argv);
        argv[0] = (char *)"perf";
    }
}
