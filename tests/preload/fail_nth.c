/* fail_nth.c - a preloaded library that fails the Nth allocation or write of one process.
 * FAIL_ALLOCATION=N or FAIL_WRITE=N chooses; the file "failed" shows that the Nth call came. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static long allocations_left, writes_left;

static long take_setting(const char *name)
{
    const char *text = getenv(name);
    const long number = text ? strtol(text, NULL, 10) : 0;
    unsetenv(name);
    return number;
}

__attribute__((constructor)) static void start(void)
{
    unsetenv("LD_PRELOAD");
    allocations_left = take_setting("FAIL_ALLOCATION");
    writes_left = take_setting("FAIL_WRITE");
}

static bool fails_now(long *left, int code)
{
    if (--*left != 0)
        return false;
    close(creat("failed", 0644));
    errno = code;
    return true;
}

void *malloc(size_t size)
{
    return fails_now(&allocations_left, ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails_now(&allocations_left, ENOMEM) ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails_now(&allocations_left, ENOMEM) ? NULL : __libc_realloc(ptr, size);
}

ssize_t write(int fd, const void *buf, size_t n)
{
    return fails_now(&writes_left, EIO) ? -1 : syscall(SYS_write, fd, buf, n);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    return fails_now(&writes_left, EIO) ? -1 : syscall(SYS_pwrite64, fd, buf, n, offset);
}
