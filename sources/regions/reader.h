/* reader.h - sum what marked programs have written, by region.
 * Any of them may write anything at any time, so every number is copied before it is checked, and
 * the sizes come from cstat's own copy of the head. */
#pragma once

#include "sources/regions/layout.h"
#include "util/distribution.h"
#include "util/key_index.h"

#define REGION_LIMIT 4096

/* All threads' entries into one path of names. */
struct region {
    const char *path; /* "outer/inner" */
    uint32_t parent;  /* a lower index, or NO_INDEX */

    struct region_sums {
        struct distribution durations;
        bool has_unread; /* `words` lacks some of the entries */
        uint64_t *words;
    } recent; /* of the latest read */

    struct region_totals {
        uint64_t calls, total_ns;
        uint64_t marks_ns;                   /* what its own marks and those inside it have cost */
        uint64_t threads, least_ns, most_ns; /* those that ended it, and their totals */
        bool was_begun, was_left_open;
    } run; /* complete after the read that ends the run */
};

/* What cstat remembers of one of the directory's entries. */
struct region_record {
    uint32_t kind; /* 0 until it has appeared, and NO_INDEX if it is not used */
    uint32_t offset, thread, region, depth;
    uint64_t calls, unread, total_ns;
    double squares;
    uint64_t *words; /* a slot's sums and then its buckets, as last read */
};

/* Start with `head` and `shared`. Regions keep their indexes from run to run. */
struct region_reader {
    const marks_memory *head;
    marks_memory *shared;
    struct key_index paths;
    VEC(struct region) regions;

    VEC(struct region_record) records;
    uint64_t claimed_bytes;
    struct region_faults {
        bool is_damaged, is_full, has_other_version, has_refusals, has_stray;
        int32_t error; /* why some thread's counters could not be read */
        char stray[sizeof(((marks_thread *)0)->stray)];
    } faults; /* complete after the read that ends the run */
};

void region_reader_begin_run(struct region_reader *reader);
void region_reader_read(struct region_reader *reader, bool ends_run);
void region_reader_free(struct region_reader *reader);
