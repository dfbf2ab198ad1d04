#include "synth/aux_files.h"

#include <fcntl.h>

#include "util/cpu_list.h"
#include "util/file.h"

#define QUEUE_LIMIT CPU_LIMIT

static int copy_payload(struct aux_files *files, struct container *container, int fd,
                        const char *path, struct error *err)
{
    for (struct cursor piece; container->payload_left;) {
        TRY(container_next_payload(container, &piece, err));
        const int result = file_write_all(fd, piece.at, piece.left);
        if (result < 0)
            return error_system(err, -result, "cannot write to '%s'", path);
        files->bytes += piece.left;
    }
    return 0;
}

static int add_to_queue(struct aux_files *files, struct container *container, uint32_t queue,
                        struct error *err)
{
    if (queue >= files->was_begun.length)
        VEC_RESIZE(&files->was_begun, (size_t)queue + 1);
    const bool is_first = !files->was_begun.items[queue];
    AUTO_FREE char *path = xasprintf("%s/aux.smp.%02x", files->directory, queue);
    const int fd = open(
        path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | (is_first ? O_TRUNC : O_APPEND), 0600);
    if (fd < 0)
        return error_system(err, errno, "cannot write to '%s'", path);
    files->was_begun.items[queue] = true;
    files->file_count += is_first;
    const int result = copy_payload(files, container, fd, path, err);
    if (close(fd) < 0 && result == 0)
        return error_system(err, errno, "cannot write to '%s'", path);
    return result;
}

int aux_files_add(struct aux_files *files, struct container *container, const struct record *record,
                  struct error *err)
{
    if (record->type != RECORD_AUXTRACE)
        return 0;
    struct cursor body = record->body;
    cursor_take(&body, 3 * sizeof(uint64_t)); /* size, offset, reference */
    const uint32_t queue = cursor_u32(&body);
    if (body.failed || queue >= QUEUE_LIMIT)
        return container_damaged(container, record->offset, "AUXTRACE names no valid queue", err);
    return add_to_queue(files, container, queue, err);
}

void aux_files_free(struct aux_files *files)
{
    VEC_FREE(&files->was_begun);
}
