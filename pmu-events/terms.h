/* terms.h - the `term=value` lists between an event's slashes, and their effect on its encoding. */
#pragma once

#include "pmu-events/encoding.h"
#include "pmu-events/tables.h"

struct event_term {
    char *key;
    char *value;   /* without its quotes; NULL for a bare word */
    size_t offset; /* of the key in the parsed text */
};

typedef VEC(struct event_term) term_list;

/* After a failure, `*fault` is the offset in the text that is to blame. */
int terms_parse(const char *text, term_list *terms, size_t *fault, struct error *err);
void terms_free(term_list *terms);

/* Apply one term: a common one (config, name, period...), or a format field or named event of the
 * encoding's PMU. As in perf, a repeated field is ORed in. An unknown term is -ENOENT. */
int term_apply(struct event_catalog *catalog, const struct event_term *term,
               struct event_encoding *encoding, struct error *err);

/* Apply an event of the encoding's PMU: one of sysfs, by its exact name; or one of a table. */
int terms_apply_alias(const char *alias, struct event_encoding *encoding, struct error *err);
int terms_apply_entry(const struct table_entry *entry, struct event_encoding *encoding,
                      struct error *err);

/* Make it a generic hardware or cache event of its core PMU. False if `name` is none. */
bool terms_apply_generic(struct event_catalog *catalog, const char *name,
                         struct event_encoding *encoding);
