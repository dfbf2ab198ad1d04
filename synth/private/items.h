/* items.h - what cstat's private records can hold. docs/recordings.md describes the same.
 *
 * A message is a series of items, and an item a series of fields. Both are tagged, and a reader
 * skips the tags that it does not know. A tag never changes its meaning and is never used again.
 * To record one more member of a struct, add a row to its table in items.c. */
#pragma once

#include "stat/config.h"
#include "stat/round.h"
#include "synth/settings.h"

/* Raised only for a change that an older reader must not skip. */
#define RECORDING_VERSION 2

enum item_tag {
    ITEM_SESSION = 1,
    ITEM_MACHINE = 2,
    ITEM_CPU = 3,
    ITEM_COUNTER = 4,
    ITEM_THREAD = 5, /* of version 1 */
    ITEM_NOTE = 6,
    ITEM_METRICS = 7,
    ITEM_STATS = 8,
    ITEM_READING = 9,
    ITEM_ROUND = 10,
    ITEM_END = 11,
    ITEM_SCOPE = 12,
    ITEM_CONDITION = 13,
    ITEM_RANK = 14,
    ITEM_TAGS
};

struct session_item {
    uint64_t started_at_ns;
    char *cstat_version;
    struct stat_options options;
    char *rows; /* the key of an aggregation mode that is not perf's */
    int32_t syscalls_top;
    struct target target;
};

struct cpu_item {
    int32_t number;
    struct cpu_topology topology;
};

struct counter_item {
    uint32_t index;
    struct counter counter;
    struct pmu pmu;
    uint32_t instances;
};

struct scope_item {
    uint32_t index;
    char *kind;
    struct scope scope;
};

/* The next readings are those of the round's next STAT records. */
struct stats_item {
    uint32_t count;
};

struct reading_item {
    struct reading reading;
    bool has_distribution;
    uint64_t samples, minimum, maximum, squares_low, squares_high;
    int64_t unsampled; /* the value less the sum of the samples, as calls span rounds */
    char *buckets;
};

struct end_item {
    char *failure; /* why the measurement broke off, or NULL */
};

union item {
    struct session_item session;
    struct machine machine;
    struct cpu_item cpu;
    struct counter_item counter;
    struct scope_item scope;
    struct note note;
    struct condition condition;
    struct recorded_settings settings;
    struct stats_item stats;
    struct reading_item reading;
    struct round round;
    struct end_item end;
    struct job_rank rank;
};

enum field_kind {
    FIELD_UNSIGNED, /* also a bool or an enum */
    FIELD_SIGNED,   /* an int32_t */
    FIELD_REAL,     /* a double, finite and not negative */
    FIELD_TEXT,     /* a char *, which may be NULL */
    FIELD_CHARS,    /* an array */
    FIELD_CPUS,     /* a cpu_list */
};

struct field {
    uint8_t tag;
    uint8_t kind;
    uint16_t offset, size;
    uint32_t most; /* the highest valid value; 0 for whatever fits */
    char name[20];
};

struct item_type {
    char name[12];
    const struct field *fields;
    size_t field_count;
};

/* NULL for a tag that this version does not know. */
const struct item_type *item_type_of(uint64_t tag);
const struct field *item_field_of(const struct item_type *type, uint64_t tag);
