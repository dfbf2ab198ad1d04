#include "synth/read/container.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "util/clock.h"
#include "util/file.h"
#include "util/text.h"

#define WINDOW_SIZE (128U << 10) /* twice the largest record */
#define SHORT_READ (4U << 10)    /* after a rest, since the next will throw the remainder away */
#define PART_LIMIT (16U << 20)   /* of the features that are looked at, and of an event's ids */
#define ATTR_SIZE_LIMIT 4096
#define TYPE_LIMIT 0xffff

int container_damaged(const struct container *container, uint64_t offset, const char *what,
                      struct error *err)
{
    return error_set(err, EBADMSG, "%s is damaged at offset %" PRIu64 ": %s", container->name,
                     offset, what);
}

int container_cut_short(const struct container *container, struct error *err)
{
    const uint64_t end =
        MAX(container->file_size, container->offset + container->end - container->start);
    return error_set(err, ENODATA, "the recording in %s is cut short at offset %" PRIu64,
                     container->name, end);
}

static int cannot_read(const struct container *container, struct error *err)
{
    return error_system(err, errno, "cannot read %s", container->name);
}

static void sum_up_to(struct container *container, size_t position)
{
    checksum_add(container->checksum, container->window + container->summed,
                 position - container->summed);
    container->summed = position;
}

void container_rest(struct container *container, bool keeps_fd)
{
    if (!container->path || !container->window)
        return;
    sum_up_to(container, container->start);
    container->start = container->end = container->summed = 0;
    container->has_rested = true;
    free(container->window);
    container->window = NULL;
    buffer_free(&container->part);
    buffer_free(&container->id_part);
    if (!keeps_fd)
        close_fd(&container->fd);
}

static int wake(struct container *container, struct error *err)
{
    if (container->window)
        return 0;
    container->window = xreallocarray(NULL, WINDOW_SIZE, 1);
    if (container->fd < 0) {
        struct stat file;
        container->fd = open(container->path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
        if (container->fd < 0 || fstat(container->fd, &file) < 0)
            return cannot_read(container, err);
        if (file.st_ino != container->inode)
            return error_set(err, ESTALE, "%s was replaced while it was read", container->name);
    }
    return lseek(container->fd, (off_t)container->offset, SEEK_SET) < 0
               ? cannot_read(container, err)
               : 0;
}

/* A FIFO that has yet to get its writer reads as ended, but does not poll so. */
static bool would_wait(const struct container *container)
{
    return container->never_waits && !container->can_seek &&
           poll(&(struct pollfd){.fd = container->fd, .events = POLLIN}, 1, 0) <= 0;
}

/* Returns whether `size` bytes are in the window. It never waits for more than that. */
static int fill(struct container *container, size_t size, struct error *err)
{
    while (container->end - container->start < size) {
        sum_up_to(container, container->start);
        container->end -= container->start;
        memmove(container->window, container->window + container->start, container->end);
        container->start = container->summed = 0;
        if (would_wait(container))
            return -EAGAIN;
        const size_t room = container->has_rested ? MAX(size, SHORT_READ) : WINDOW_SIZE;
        const ssize_t got =
            read(container->fd, container->window + container->end, room - container->end);
        if (got == 0)
            return false;
        if (got > 0)
            container->end += (size_t)got;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = container->fd, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return cannot_read(container, err);
    }
    return true;
}

static int require(struct container *container, size_t size, struct error *err)
{
    const int filled = fill(container, size, err);
    return filled ? filled : container_cut_short(container, err);
}

static struct cursor peek(const struct container *container, size_t size)
{
    return (struct cursor){container->window + container->start, size, container->big_endian};
}

static struct cursor consume(struct container *container, size_t size)
{
    const struct cursor bytes = peek(container, size);
    container->start += size;
    container->offset += size;
    return bytes;
}

static struct section take_section(struct cursor *cursor)
{
    const uint64_t offset = cursor_u64(cursor);
    return (struct section){offset, cursor_u64(cursor)};
}

static bool lies_in_file(const struct container *container, struct section section)
{
    return section.offset <= container->file_size &&
           section.size <= container->file_size - section.offset;
}

static int read_section(const struct container *container, struct section section,
                        struct buffer *storage, struct cursor *bytes, struct error *err)
{
    if (section.size > storage->capacity) {
        storage->data = xreallocarray(storage->data, section.size, 1);
        storage->capacity = section.size;
    }
    const ssize_t got = pread(container->fd, storage->data, section.size, (off_t)section.offset);
    if (got != (ssize_t)section.size)
        return got < 0 ? cannot_read(container, err) : container_cut_short(container, err);
    *bytes = (struct cursor){(uint8_t *)storage->data, section.size, container->big_endian};
    return 0;
}

/* A file is not read from front to back, so one that comes through a pipe needs a copy. */
static int copy_to_temporary_file(struct container *container, struct error *err)
{
    const char *directory = text_from_environment("TMPDIR", P_tmpdir);
    AUTO_FREE char *path = xasprintf("%s/cstat-XXXXXX", directory);
    AUTO_CLOSE int copy = mkostemp(path, O_CLOEXEC);
    container->never_waits = false;
    int written = copy < 0 || unlink(path) < 0 ? -errno : 0, filled = 1;
    while (!written && (filled = fill(container, 1, err)) > 0) {
        const struct cursor bytes = consume(container, container->end - container->start);
        written = file_write_all(copy, bytes.at, bytes.left);
    }
    if (written < 0)
        return error_system(err, -written, "cannot copy %s to %s", container->name, directory);
    container->file_size = container->offset;
    return filled < 0 || dup3(copy, container->fd, O_CLOEXEC) >= 0 ? filled
                                                                   : cannot_read(container, err);
}

static int check_file_header(const struct container *container, struct error *err)
{
    const uint64_t entry_size = container->attr_entry_size;
    if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || entry_size > ATTR_SIZE_LIMIT)
        return container_damaged(container, 16, "no attr has such a size", err);
    if (container->attrs.size % entry_size)
        return container_damaged(container, 32, "the attr table has an impossible size", err);
    if (container->data.offset < FILE_HEADER_SIZE || container->data.offset > INT64_MAX ||
        container->data.size > INT64_MAX)
        return container_damaged(container, 40, "the data has an impossible place", err);
    if (lies_in_file(container, container->attrs) && container->data.offset <= container->file_size)
        return 0;
    container_cut_short(container, err);
    return error_hint(err, "its header, at offsets 24 to 55, names parts beyond that");
}

static int open_file_form(struct container *container, struct error *err)
{
    TRY(require(container, FILE_HEADER_SIZE, err));
    struct cursor header = peek(container, FILE_HEADER_SIZE);
    cursor_take(&header, STREAM_HEADER_SIZE);
    container->attr_entry_size = cursor_u64(&header);
    container->attrs = take_section(&header);
    container->data = take_section(&header);
    take_section(&header);
    for (size_t i = 0; i < FEATURE_WORDS && container->data.size; i++)
        container->features[i] = cursor_u64(&header);
    if (!container->can_seek)
        TRY(copy_to_temporary_file(container, err));
    TRY(check_file_header(container, err));
    container->feature_entry = container->data.offset + container->data.size;
    free(container->checksum);
    container->checksum = checksum_new();
    container->start = container->end = container->summed = 0;
    container->offset = container->checked = container->data.offset;
    return lseek(container->fd, (off_t)container->offset, SEEK_SET) < 0
               ? cannot_read(container, err)
               : 0;
}

static int check_magic(struct container *container, struct error *err)
{
    TRY(fill(container, sizeof(uint64_t), err));
    const size_t length = MIN(container->end, sizeof(uint64_t));
    const uint64_t little = htole64(PERF_MAGIC), big = htobe64(PERF_MAGIC);
    container->big_endian = memcmp(container->window, &little, length) != 0;
    if (container->big_endian && memcmp(container->window, &big, length) != 0)
        return error_set(err, EBADMSG, "%s is no perf.data: it lacks the magic number at offset 0",
                         container->name);
    if (length)
        return require(container, STREAM_HEADER_SIZE, err);
    container_cut_short(container, err);
    return error_hint(err, "it is empty: what was to write it ended before its first round");
}

static int read_header(struct container *container, struct error *err)
{
    TRY(check_magic(container, err));
    struct cursor start = peek(container, STREAM_HEADER_SIZE);
    const uint64_t header_size = take_section(&start).size;
    container->is_stream = header_size == STREAM_HEADER_SIZE;
    if (container->is_stream)
        consume(container, STREAM_HEADER_SIZE);
    else if (header_size < FILE_HEADER_SIZE || header_size > container->file_size + WINDOW_SIZE)
        return container_damaged(container, 8, "no header has such a size", err);
    else
        TRY(open_file_form(container, err));
    container->has_header = true;
    return 0;
}

static int open_path(struct container *container, const char *path, int flags, struct error *err)
{
    const bool is_stdin = text_equal(path, "-");
    *container = (struct container){
        .name = is_stdin ? xstrdup("stdin") : xasprintf("'%s'", path),
        .never_waits = flags & O_NONBLOCK,
        .window = xreallocarray(NULL, WINDOW_SIZE, 1),
        .checksum = checksum_new(),
    };
    container->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                             : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | flags);
    struct stat file;
    if (container->fd < 0 || fstat(container->fd, &file) < 0)
        return cannot_read(container, err);
    if (S_ISCHR(file.st_mode) && isatty(container->fd))
        return error_set(err, EINVAL, "%s is a terminal, not a recording", container->name);
    const bool can_seek = S_ISREG(file.st_mode) && lseek(container->fd, 0, SEEK_CUR) == 0;
    container->can_seek = can_seek;
    container->path = can_seek && !is_stdin ? xstrdup(path) : NULL;
    container->inode = file.st_ino;
    container->file_size = can_seek ? (uint64_t)file.st_size : 0;
    container->modified_ns =
        can_seek ? (uint64_t)file.st_mtime * NS_PER_SECOND : clock_read_ns(CLOCK_REALTIME);
    return 0;
}

int container_open(struct container *container, const char *path, struct error *err)
{
    TRY(open_path(container, path, 0, err));
    return read_header(container, err);
}

int container_open_nonblocking(struct container *container, const char *path, struct error *err)
{
    return open_path(container, path, O_NONBLOCK, err);
}

void container_close(struct container *container)
{
    close_fd(&container->fd);
    free(container->name);
    free(container->path);
    free(container->window);
    free(container->checksum);
    buffer_free(&container->part);
    buffer_free(&container->id_part);
}

static int next_attr_entry(struct container *container, struct record *record, struct error *err)
{
    const struct section entry = {container->attrs.offset, container->attr_entry_size};
    struct cursor bytes = {0};
    container->attrs.offset += entry.size;
    container->attrs.size -= entry.size;
    TRY(read_section(container, entry, &container->part, &bytes, err));
    *record = (struct record){entry.offset, entry.size, RECORD_ATTR};
    record->body = cursor_take(&bytes, entry.size - SECTION_SIZE);
    const struct section ids = take_section(&bytes);
    container->id_bytes += ids.size;
    if (!lies_in_file(container, ids) || ids.size > PART_LIMIT ||
        container->id_bytes > container->file_size)
        return container_damaged(container, entry.offset, "an event's ids lie outside the file",
                                 err);
    TRY(read_section(container, ids, &container->id_part, &record->ids, err));
    return 1;
}

/* One that is cut off is passed over for now, so that the rounds are still read. */
static int load_feature(struct container *container, struct record *record, struct error *err)
{
    const struct section entry = {container->feature_entry, SECTION_SIZE};
    struct section body = entry;
    struct cursor bytes = {0};
    container->feature_entry += SECTION_SIZE;
    if (lies_in_file(container, entry)) {
        TRY(read_section(container, entry, &container->part, &bytes, err));
        body = take_section(&bytes);
    }
    if (!lies_in_file(container, body)) {
        if (!container->lost_feature_entry)
            container->lost_feature_entry = entry.offset;
        return 0;
    }
    container->features_end = MAX(container->features_end, body.offset + body.size);
    record->offset = body.offset;
    record->size = body.size;
    if (body.size <= PART_LIMIT)
        TRY(read_section(container, body, &container->part, &record->body, err));
    return 1;
}

static int next_feature(struct container *container, struct record *record, struct error *err)
{
    for (size_t i = 0; i < FEATURE_WORDS; i++) {
        for (uint64_t *word = &container->features[i]; *word;) {
            *record = (struct record){.type = RECORD_FEATURE,
                                      .feature = 64 * i + (size_t)__builtin_ctzll(*word)};
            *word &= *word - 1;
            const int loaded = load_feature(container, record, err);
            if (loaded)
                return loaded;
        }
    }
    return 0;
}

int container_next_payload(struct container *container, struct cursor *piece, struct error *err)
{
    if (!container->payload_left)
        return 0;
    TRY(require(container, 1, err));
    *piece = consume(container, MIN(container->payload_left, container->end - container->start));
    container->payload_left -= piece->left;
    return 1;
}

static bool fits_in_data(const struct container *container, uint64_t size)
{
    return !container->data.size ||
           size <= container->data.offset + container->data.size - container->offset;
}

/* Returns false if the record is too short for its type. */
static bool take_apart(struct container *container, struct record *record)
{
    struct cursor rest = record->body;
    if (record->type == RECORD_AUXTRACE) {
        container->payload_left = cursor_u64(&rest);
    } else if (record->type == RECORD_TRACING_DATA) {
        container->payload_left = cursor_u32(&rest);
    } else if (record->type == RECORD_FEATURE) {
        record->feature = cursor_u64(&rest);
        record->body = rest;
    } else if (record->type == RECORD_ATTR) {
        cursor_take(&rest, sizeof(uint32_t)); /* its type */
        const uint32_t attr_size = cursor_u32(&rest);
        rest = record->body;
        record->body = cursor_take(&rest, MAX(attr_size, PERF_ATTR_SIZE_VER0));
        record->ids = rest;
    }
    return !rest.failed;
}

static bool ends_in_checksum(struct container *container)
{
    const size_t last = container->start - sizeof(uint64_t);
    struct cursor word = {container->window + last, sizeof(uint64_t), container->big_endian};
    sum_up_to(container, last);
    return cursor_u64(&word) == checksum_value(container->checksum);
}

static int next_in_data(struct container *container, struct record *record, struct error *err)
{
    TRY(require(container, RECORD_HEADER_SIZE, err));
    struct cursor header = peek(container, RECORD_HEADER_SIZE);
    *record = (struct record){.offset = container->offset, .type = cursor_u32(&header)};
    cursor_take(&header, sizeof(uint16_t)); /* misc */
    record->size = cursor_u16(&header);
    if (record->type > TYPE_LIMIT)
        return container_damaged(container, record->offset, "no record has such a type", err);
    if (record->size >= RECORD_HEADER_SIZE && fits_in_data(container, record->size)) {
        TRY(require(container, record->size, err));
        consume(container, RECORD_HEADER_SIZE);
        record->body = consume(container, record->size - RECORD_HEADER_SIZE);
        record->ends_in_checksum =
            record->type == RECORD_EVENT_UPDATE && ends_in_checksum(container);
        if (take_apart(container, record) && fits_in_data(container, container->payload_left))
            return 1;
    }
    return container_damaged(container, record->offset, "a record has an impossible size", err);
}

static int end_of_file(const struct container *container, struct error *err)
{
    if (!container->lost_feature_entry)
        return 0;
    container_cut_short(container, err);
    return error_hint(err, "the rounds are whole, but not the feature listed at offset %" PRIu64,
                      container->lost_feature_entry);
}

int container_next(struct container *container, struct record *record, struct error *err)
{
    TRY(container->has_header ? wake(container, err) : read_header(container, err));
    if (container->attrs.size)
        return next_attr_entry(container, record, err);
    const int found = next_feature(container, record, err);
    if (found)
        return found;
    for (struct cursor piece; container->payload_left;)
        TRY(container_next_payload(container, &piece, err));
    if (!fits_in_data(container, 1))
        return end_of_file(container, err);
    const int has_more = container->is_stream ? fill(container, 1, err) : 1;
    return has_more > 0 ? next_in_data(container, record, err) : has_more;
}

int container_check_record(struct container *container, const struct record *record,
                           struct error *err)
{
    if (record->ends_in_checksum) {
        container->checked = container->offset;
        return 0;
    }
    AUTO_FREE char *what = xasprintf(
        "the bytes from there to offset %" PRIu64 " fail their checksum", container->offset);
    return container_damaged(container, container->checked, what, err);
}

int container_check_frame(struct container *container, struct error *err)
{
    const uint64_t trailer = container->data.offset + container->data.size;
    const struct section parts[] = {{0, container->data.offset},
                                    {trailer, container->features_end - trailer},
                                    {container->features_end, sizeof(uint64_t)}};
    AUTO_FREE struct checksum *frame = checksum_new();
    struct cursor bytes = {0};
    if (container->is_stream)
        return 0;
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
        if (!lies_in_file(container, parts[i]))
            return container_cut_short(container, err);
        checksum_add(frame, bytes.at, bytes.left);
        TRY(read_section(container, parts[i], &container->part, &bytes, err));
    }
    if (cursor_u64(&bytes) == checksum_value(frame))
        return 0;
    return container_damaged(
        container, trailer, "what follows the rounds, or else the header, fails its checksum", err);
}
