/* records.h - decode the bodies of perf's records. A fault shows as a failure of the cursor. */
#pragma once

#include "stat/target/machine.h"
#include "stat/target/target.h"
#include "synth/cursor.h"
#include "synth/read/container.h"

enum attr_flag {
    ATTR_INHERIT = 1 << 1,
    ATTR_EXCLUDE_USER = 1 << 4,
    ATTR_EXCLUDE_KERNEL = 1 << 5,
    ATTR_EXCLUDE_HV = 1 << 6,
};

struct attr_record {
    uint32_t type, size;
    uint64_t config, sample_period, sample_type, read_format;
    bool is_cstats;
    uint8_t flags; /* the first eight, as enum attr_flag */
};

struct stat_record {
    uint64_t id;
    int32_t cpu;
    uint32_t thread;
    uint64_t value, enabled_ns, running_ns;
};

struct cpu_map {
    cpu_list cpus;
    bool has_any; /* -1, as for a task */
};

struct attr_record records_take_attr(struct cursor *body);
struct stat_record records_take_stat(struct cursor *body);
struct thread records_take_thread(struct cursor *body);
/* The caller frees the list. */
struct cpu_map records_take_cpu_map(struct cursor *body);

/* A string of a feature, for the caller to free; and a list of them, appended. */
char *records_take_string(struct cursor *body);
void records_take_strings(struct cursor *body, string_list *strings);

/* features.c: what the features of perf's files tell about the machine and the measurement. */
struct features {
    struct machine machine; /* a level of the topology that they lack has the id -1 */
    uint32_t cpus_present;
    string_list command_line;
    string_list event_names; /* in the order of the attrs */
};

/* A fault shows as a failure of the record's body. */
void features_take(struct features *features, struct record *record);
void features_free(struct features *features);
