#include "sources/regions/memory.h"

#include <inttypes.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "sources/regions/layout.h"
#include "util/alloc.h"
#include "util/clock.h"

#define LARGEST_MEMORY (256U << 20) /* only the pages that are used take any */
#define SMALLEST_MEMORY (64U << 10)
#define BYTES_PER_ENTRY 256
#define LOWEST_DESCRIPTOR 100 /* clear of those that scripts name */

int region_memory_offer(struct region_memory *memory, struct error *err)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    const uint32_t size = (uint32_t)MIN(limit.rlim_cur, LARGEST_MEMORY);
    if (size < SMALLEST_MEMORY)
        return error_set(err, EFBIG, "regions need a limit on file sizes (ulimit -f) of 64 KiB");
    AUTO_CLOSE int fd = memfd_create("cstat-regions", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    /* A program that cut it short would end cstat with SIGBUS. */
    if (fd < 0 || ftruncate(fd, size) < 0 ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
        return error_system(err, errno, "cannot make the memory for regions");
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED)
        return error_system(err, errno, "cannot map the memory for regions");
    *memory = (struct region_memory){shared, size, fcntl(fd, F_DUPFD, LOWEST_DESCRIPTOR),
                                     clock_read_ns(CLOCK_REALTIME)};
    if (memory->fd < 0)
        return error_system(err, errno, "cannot pass on the memory for regions");
    /* A marked program of --pre finds no room, and so does nothing. */
    *memory->shared = (marks_memory){
        .token = memory->token, .version = CSTAT_MARKS_VERSION_, .size = size, .is_full = 1};
    AUTO_FREE char *where = xasprintf("%d:%d:%" PRIu64, memory->fd, getpid(), memory->token);
    if (setenv(CSTAT_MARKS_VARIABLE_, where, 1) < 0)
        out_of_memory();
    return 0;
}

void region_memory_withdraw(const struct region_memory *memory)
{
    if (!memory->shared)
        return;
    unsetenv(CSTAT_MARKS_VARIABLE_);
    fcntl(memory->fd, F_SETFD, FD_CLOEXEC);
}

int region_memory_clear(const struct region_memory *memory, marks_memory *head, struct error *err)
{
    head->token = memory->token;
    head->version = CSTAT_MARKS_VERSION_;
    head->run++;
    head->size = memory->size;
    head->directory = sizeof(*head);
    head->capacity = memory->size / BYTES_PER_ENTRY;
    head->used = roundup(head->directory + head->capacity * (uint32_t)sizeof(uint32_t), 64);
    /* First, so that what an earlier run left behind stops writing. */
    __atomic_store_n(&memory->shared->run, head->run, __ATOMIC_SEQ_CST);
    if (fallocate(memory->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, head->directory,
                  memory->size - head->directory) < 0)
        return error_system(err, errno, "cannot clear the memory for regions");
    *memory->shared = *head;
    return 0;
}

void region_memory_free(struct region_memory *memory)
{
    if (!memory->shared)
        return;
    munmap(memory->shared, memory->size);
    close_fd(&memory->fd);
    memory->shared = NULL;
}
