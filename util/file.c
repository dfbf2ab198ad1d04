#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

#include "util/number.h"
#include "util/text.h"

#define TEXT_LIMIT (16U << 20)

/* Declares `path`, made from the `format` and the variable arguments of the calling function. */
#define PATH_FROM_ARGUMENTS(format)                                                                \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    AUTO_FREE char *path = xvasprintf(format, args);                                               \
    va_end(args)

const char *sysfs_root(void)
{
    return text_from_environment("SYSFS_PATH", "/sys");
}

int file_read_all(const char *path, size_t limit, struct buffer *content)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    for (;;) {
        char chunk[4096];
        const ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)));
        if (got <= 0)
            return got < 0 ? -errno : 0;
        if (content->length + (size_t)got > limit)
            return -EFBIG;
        buffer_append(content, chunk, (size_t)got);
    }
}

volatile struct file_writing file_writing = {.fd = -1};

static int write_all(int fd, const void *bytes, size_t length)
{
    const char *next = bytes;
    while (length) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(fd, next, length));
        if (written < 0 && errno == EAGAIN) {
            /* Whoever shares the descriptor made it non-blocking. */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
            continue;
        }
        if (written <= 0)
            return written < 0 ? -errno : -EIO;
        next += written;
        length -= (size_t)written;
        file_writing.steps = (file_writing.steps + 1) & INT16_MAX;
    }
    return 0;
}

bool file_try_lock(int fd, const char *path)
{
    struct stat named;
    if (fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0)
        return errno != EAGAIN && errno != EACCES;
    return stat(path, &named) == 0 && file_is_open_as(&named, fd);
}

int file_write_all(int fd, const void *bytes, size_t length)
{
    file_writing.fd = fd;
    const int result = write_all(fd, bytes, length);
    file_writing.fd = -1;
    return result;
}

bool file_is_open_as(const struct stat *file, int fd)
{
    struct stat opened;
    return fstat(fd, &opened) == 0 && file_is_same(file, &opened);
}

bool file_exists(const char *format, ...)
{
    PATH_FROM_ARGUMENTS(format);
    return access(path, F_OK) == 0;
}

static char *read_text(const char *path)
{
    AUTO_BUFFER struct buffer content = {0};
    if (file_read_all(path, TEXT_LIMIT, &content) < 0)
        return NULL;
    if (content.length && content.data[content.length - 1] == '\n')
        content.length--;
    return buffer_release(&content);
}

char *file_read_text(const char *format, ...)
{
    PATH_FROM_ARGUMENTS(format);
    return read_text(path);
}

int64_t file_read_number(int64_t fallback, const char *format, ...)
{
    PATH_FROM_ARGUMENTS(format);
    AUTO_FREE char *text = read_text(path);
    int64_t value = 0;
    return text && number_parse_i64(text_trim(text), &value) ? value : fallback;
}

static int compare_versions(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

int file_list_directory(string_list *names, const char *format, ...)
{
    PATH_FROM_ARGUMENTS(format);
    AUTO_CLOSEDIR DIR *dir = opendir(path);
    if (!dir)
        return -errno;
    for (const struct dirent *entry = readdir(dir); entry; entry = readdir(dir))
        if (entry->d_name[0] != '.')
            string_list_add(names, entry->d_name);
    if (names->length)
        qsort(names->items, names->length, sizeof(char *), compare_versions);
    return 0;
}

char *file_find_field(const char *text, const char *key)
{
    for (const char *line = text; line && *line;) {
        const char *end = strchrnul(line, '\n');
        if (text_starts_with(line, key)) {
            line += strlen(key);
            line += strspn(line, " \t:");
            AUTO_FREE char *rest = xstrndup(line, (size_t)(end - line));
            return xstrdup(text_trim(rest));
        }
        line = *end ? end + 1 : end;
    }
    return NULL;
}
