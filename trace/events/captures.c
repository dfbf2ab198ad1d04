#include "trace/events/calls.h"

#include <inttypes.h>
#include <linux/magic.h>
#include <string.h>

#define PIDFS_MAGIC_NUMBER 0x50494446

static void append_reversed_parts(struct buffer *path, const char *parts, size_t length)
{
    if (!length)
        buffer_append(path, "/", 1);
    while (length) {
        const char *before = memrchr(parts, '\0', length - 1);
        const size_t start = before ? (size_t)(before + 1 - parts) : 0;
        buffer_append(path, "/", 1);
        buffer_append(path, parts + start, length - 1 - start);
        length = start;
    }
}

/* As /proc/PID/fd has it. */
static void append_path(struct buffer *path, const struct file_capture *file, const char *parts,
                        size_t length)
{
    const uint32_t magic = file->is_rootless ? file->magic : 0;
    if (magic == PIPEFS_MAGIC || magic == SOCKFS_MAGIC)
        buffer_printf(path, "%s:[%" PRIu64 "]", magic == PIPEFS_MAGIC ? "pipe" : "socket",
                      file->inode);
    else if (magic == ANON_INODE_FS_MAGIC)
        buffer_printf(path, "anon_inode:%.*s", (int)length, parts);
    else if (file->magic == PIDFS_MAGIC_NUMBER)
        buffer_append_text(path, "anon_inode:[pidfd]");
    else if (magic == NSFS_MAGIC)
        buffer_printf(path, "namespace:[%" PRIu64 "]", file->inode);
    else {
        if (file->is_cut)
            buffer_append_text(path, "...");
        append_reversed_parts(path, parts, length);
        if (file->is_deleted || file->is_rootless)
            buffer_append_text(path, " (deleted)");
    }
}

static struct content path_of(struct buffer *path, const struct content *captured)
{
    struct file_capture file;
    if (captured->length < sizeof(file))
        return (struct content){0};
    memcpy(&file, captured->bytes, sizeof(file));
    path->length = 0;
    append_path(path, &file, captured->bytes + sizeof(file), captured->length - sizeof(file));
    return (struct content){path->data, (uint32_t)path->length};
}

void captures_unpack(const struct call_record *record, struct call *call,
                     struct buffer paths[SYSCALL_ARGUMENTS])
{
    const char *at = (const char *)(record + 1), *end = (const char *)record + record->head.size;
    memcpy(call->values, record->values, sizeof(call->values));
    for (struct capture capture; end - at >= (ptrdiff_t)sizeof(capture); at += capture.length) {
        memcpy(&capture, at, sizeof(capture));
        at += sizeof(capture);
        if (capture.argument >= SYSCALL_ARGUMENTS || capture.length > end - at)
            return;
        struct content *content = &call->contents[capture.argument];
        *content = (struct content){at, capture.length};
        if (capture.kind == CAPTURE_FILE)
            *content = path_of(&paths[capture.argument], content);
    }
}
