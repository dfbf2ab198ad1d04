/* table_text.c - bring a table's file into memory. */
#include <fcntl.h>
#include <sys/mman.h>

#include "pmu-events/table_file.h"
#include "util/file.h"
#include "util/text.h"

#define LEAST_MAPPED (128 << 10)

/* Copying a file of megabytes takes longer than searching it. The rest of the last page is zeros,
 * which end the text unless the file fills that page. */
static bool map(const char *path, struct table_text *text)
{
    struct stat file;
    if (stat(path, &file) < 0 || !S_ISREG(file.st_mode) || file.st_size < LEAST_MAPPED)
        return false;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &file) < 0 || file.st_size > TABLE_SIZE_LIMIT ||
        file.st_size % sysconf(_SC_PAGESIZE) == 0)
        return false;
    char *bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    if (bytes != MAP_FAILED)
        *text = (struct table_text){bytes, (size_t)file.st_size, true};
    return bytes != MAP_FAILED;
}

static int copy(const char *path, struct table_text *text, struct error *err)
{
    AUTO_BUFFER struct buffer content = {0};
    const int result = file_read_all(path, TABLE_SIZE_LIMIT, &content);
    if (result == -EFBIG)
        return error_set(err, EFBIG, "%s is larger than a table may be, %u MiB", path,
                         TABLE_SIZE_LIMIT >> 20);
    /* To callers, ENOENT means an unknown name. */
    if (result < 0)
        return error_set(err, EIO, "cannot read %s: %s", path, strerror(-result));
    text->length = content.length;
    text->bytes = buffer_release(&content);
    return 0;
}

int table_text_read(const char *path, struct table_text *text, struct error *err)
{
    if (!map(path, text))
        TRY(copy(path, text, err));
    if (strlen(text->bytes) == text->length)
        return 0;
    table_text_free(text);
    return error_set(err, EINVAL, "%s is not UTF-8 text: it holds zero bytes", path);
}

void table_text_free(struct table_text *text)
{
    if (text->is_mapped)
        munmap(text->bytes, text->length);
    else
        free(text->bytes);
    *text = (struct table_text){0};
}
