/* container.h - the records of any perf.data, file or stream, in either byte order.
 * A file's attr table and features come first, as the records that a stream has for them. */
#pragma once

#include "synth/checksum.h"
#include "synth/cursor.h"
#include "synth/perf_format.h"
#include "util/buffer.h"
#include "util/error.h"

struct record {
    uint64_t offset, size;
    uint32_t type;
    struct cursor body;    /* lasts until the next call on the container */
    struct cursor ids;     /* of RECORD_ATTR, whose body is the attr alone */
    bool ends_in_checksum; /* of RECORD_EVENT_UPDATE: its last word is that of all records so far */
    uint64_t feature;      /* of RECORD_FEATURE, whose body is what follows this number */
};

struct section {
    uint64_t offset, size;
};

struct container {
    char *name; /* for messages */
    char *path; /* of a regular file, which container_rest() may close; else NULL */
    int fd;
    uint64_t inode;
    bool never_waits, can_seek, has_header, has_rested;
    bool is_stream, big_endian;
    uint64_t modified_ns; /* since 1970 */

    /* Of a file. While it is being written, its data has the size 0. */
    uint64_t file_size, attr_entry_size, id_bytes;
    struct section attrs, data;       /* `attrs` is what is left of the table */
    uint64_t features[FEATURE_WORDS]; /* those that are left */
    uint64_t feature_entry;           /* the offset of the next one's section */
    uint64_t lost_feature_entry;      /* that of the first which lies past the end, or 0 */
    uint64_t features_end;
    struct buffer part, id_part;

    /* Bytes that are read ahead. `offset` is that of window[start]. */
    uint8_t *window;
    size_t start, end;
    struct checksum *checksum; /* of the records up to window[summed] */
    size_t summed;
    uint64_t checked; /* the offset up to which a checksum has matched */
    uint64_t offset;
    uint64_t payload_left; /* what follows the latest record without being counted in it */
};

/* `path` is "-" for stdin. Close it even after a failure. */
int container_open(struct container *container, const char *path, struct error *err);
/* The same, but this and later calls never wait for a pipe. They return -EAGAIN instead, and may be
 * repeated once `fd` is readable. */
int container_open_nonblocking(struct container *container, const char *path, struct error *err);
void container_close(struct container *container);

/* Give up a regular file's buffers, and unless `keeps_fd` its descriptor, until the next read. */
void container_rest(struct container *container, bool keeps_fd);

/* Returns 1 and a record, or 0 at the end. */
int container_next(struct container *container, struct record *record, struct error *err);
/* Returns 1 and the next piece of an AUXTRACE record's payload, or 0 after the last. */
int container_next_payload(struct container *container, struct cursor *piece, struct error *err);

/* Each returns the negative errno. `what` completes "is damaged at offset N: ". */
int container_damaged(const struct container *container, uint64_t offset, const char *what,
                      struct error *err);
int container_cut_short(const struct container *container, struct error *err);

/* For cstat's own recordings: fail unless a record, or at the end the file, has its checksum. */
int container_check_record(struct container *container, const struct record *record,
                           struct error *err);
int container_check_frame(struct container *container, struct error *err);

static inline bool container_is_unfinished(const struct container *container)
{
    return !container->is_stream && !container->data.size;
}
