/* The memory that marked programs write to. Its records start as the input, and are then the
 * input's second half, as if a program had overwritten them between two reads. */
#include <sys/param.h>

#include "sources/regions/reader.h"
#include "tests/fuzz/fuzz.h"

enum { ENTRIES = 16, ROOM = 16384, WORDS = 4 };

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check(const struct region_reader *reader)
{
    for (uint32_t i = 0; i < reader->regions.length; i++) {
        const struct region *region = &reader->regions.items[i];
        const struct distribution *durations = &region->recent.durations;
        require(*region->path && (region->parent == NO_INDEX || region->parent < i));
        require(distribution_percentile(durations, 990) <= durations->maximum);
    }
    require(strlen(reader->faults.stray) < sizeof(reader->faults.stray));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static marks_memory head = {.directory = sizeof(head), .capacity = ENTRIES, .words = WORDS};
    if (!size)
        return 0;
    /* Without buckets the memory ends with the input, so that a read past it is seen. */
    const size_t used = MIN(size - 1, ROOM);
    head.buckets = data[0] % 2 ? BUCKETS : 0;
    head.size = (uint32_t)(sizeof(head) + (head.buckets ? ROOM : MAX(used, ENTRIES * 4)));
    AUTO_FREE marks_memory *shared = xcalloc(1, head.size);
    struct region_reader reader = {.head = &head, .shared = shared};
    shared->entries = data[0] / 2;
    memcpy(shared + 1, data + 1, used);
    region_reader_read(&reader, false);
    check(&reader);
    memcpy(shared + 1, data + 1 + used / 2, used - used / 2);
    region_reader_read(&reader, true);
    check(&reader);
    region_reader_begin_run(&reader);
    memcpy(shared + 1, data + 1, used);
    region_reader_read(&reader, true);
    check(&reader);
    region_reader_free(&reader);
    return 0;
}
