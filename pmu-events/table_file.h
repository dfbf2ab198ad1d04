/* table_file.h - one JSON file in perf's pmu-events schema. */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

#define TABLE_SIZE_LIMIT (32U << 20)

/* An event if it has `event_name`, a metric if it has `metric_name`; some are both. The strings
 * are NULL where a field is absent or empty, and belong to the file. */
struct table_entry {
    const char *file;
    uint32_t line;
    bool is_converted; /* the expression was made from a vendor's formula, and may be long */

    const char *unit;   /* as written; see table_entry_pmu() */
    const char *compat; /* a regex for the PMU's `identifier` */
    const char *standard_name;
    const char *description, *long_description;
    const char *scale_unit;

    const char *metric_name, *expression, *threshold;
    const char *groups; /* separated by ';' */
    const char *constraint, *no_group_in;
    const char *share_of, *advice, *next_step; /* of a topdown node */

    const char *event_name, *event_code, *extension, *config_code, *event_id;
    const char *umask, *counter_mask, *invert, *edge, *any_thread, *equal;
    const char *port_mask, *fc_mask, *node_type, *read_write_mask;
    const char *all_cores, *all_slices, *slice_id, *thread_mask;
    const char *retire_latency; /* the mean, in cycles */
    const char *msr_index, *msr_value, *filter;
    const char *per_package, *deprecated, *errata;
};

struct group_description {
    const char *name, *description;
};

/* An event of a large file, which is parsed only once it is asked for. */
struct indexed_event {
    const char *name, *retire_latency;
    size_t offset;             /* of a place within its object */
    struct table_entry *entry; /* owned; NULL until then */
};

/* An array of entries; or, as metricgroups.json is, one object that describes groups. */
struct table_file {
    VEC(struct table_entry) entries;
    VEC(struct indexed_event) index;
    VEC(struct group_description) groups;
    string_list strings;
    size_t counted_to; /* the vendors' readers have counted the lines before this offset */
    uint32_t lines_counted;
};

/* table_text.c: a file's bytes, which end with a zero and have no other. All zeros is no text. */
struct table_text {
    char *bytes;
    size_t length;
    bool is_mapped;
};
int table_text_read(const char *path, struct table_text *text, struct error *err);
void table_text_free(struct table_text *text);

/* `path` is for messages, and must outlive the file. Free the file after a failure too. */
int table_file_parse(struct table_file *file, const char *path, const char *text, size_t length,
                     struct error *err);
void table_file_free(struct table_file *file);

struct json_t;
/* These return text that the file keeps, without white space at its ends; NULL if none is left. */
const char *table_file_keep(struct table_file *file, char *owned_text);
const char *table_file_keep_value(struct table_file *file, const struct json_t *value);
/* Set the fields that a JSON object has. */
int table_file_fill_entry(struct table_file *file, struct table_entry *entry, struct json_t *object,
                          struct error *err);

/* Give an entry the fields of `standard` that it lacks. */
void table_entry_inherit(struct table_entry *entry, const struct table_entry *standard);

/* The name of the entry's PMU without an instance number, for the caller to free; NULL for the
 * core PMU, whatever its name is. */
char *table_entry_pmu(const struct table_entry *entry);
