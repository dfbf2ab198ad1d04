#include "cli/real_perf.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "util/file.h"
#include "util/text.h"

/* Every release has these words, so they also give away a copy of another one. */
#define SIGNATURE "this perf is cstat"

/* Holds a digest of the arguments, and the files that they were passed to so far. */
#define TRIED_VARIABLE "CSTAT_PERFS_TRIED"

static bool script_names_cstat(const char *bytes, size_t size)
{
    AUTO_FREE char *text = xstrndup(bytes, size);
    AUTO(string_list_free) string_list lines = {0};
    text_split_lines(text, &lines);
    VEC_EACH (line, &lines)
        if (*text_trim(*line) != '#' && strstr(*line, "cstat"))
            return true;
    return false;
}

/* A wrapper may lead back here under any name. A perf that the real one starts has other arguments,
 * and so begins anew. */
static char *list_tried(char *const *argv)
{
    XXH64_hash_t digest = 0;
    while (*++argv)
        digest = XXH64(*argv, strlen(*argv), digest);
    AUTO_FREE char *start = xasprintf("%" PRIx64 ":", (uint64_t)digest);
    const char *tried = text_from_environment(TRIED_VARIABLE, "");
    return xstrdup(text_starts_with(tried, start) ? tried : start);
}

/* Running one would come back here without end. */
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
    const bool found = bytes[0] == '#' ? script_names_cstat(bytes, size)
                                       : memmem(bytes, size, SIGNATURE, strlen(SIGNATURE)) != NULL;
    munmap(bytes, size);
    return found;
}

void real_perf_exec(char **argv)
{
    AUTO(string_list_free) string_list directories = {0};
    AUTO_FREE char *tried = list_tried(argv);
    text_split(text_from_environment("PATH", "/usr/bin:/bin"), ':', &directories);
    VEC_EACH (directory, &directories) {
        AUTO_FREE char *path = xasprintf("%s/perf", **directory ? *directory : ".");
        AUTO_FREE char *entry = xasprintf(":%s:", path);
        struct stat file;
        if (strstr(tried, entry) || stat(path, &file) < 0 || !S_ISREG(file.st_mode) ||
            is_cstat(path, &file))
            continue;
        AUTO_FREE char *longer = xasprintf("%s%s:", tried, path);
        setenv(TRIED_VARIABLE, longer, 1);
        argv[0] = path;
        execv(path, argv);
        argv[0] = (char *)"perf";
    }
}
